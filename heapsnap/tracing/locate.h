/* Takes a trace's frames back to the original source, through the scripts' source maps. */
#ifndef HF_HEAPSNAP_TRACING_LOCATE_H
#define HF_HEAPSNAP_TRACING_LOCATE_H

#include "heapsnap/tracing/catches.h"
#include "sourcemap/finder.h"

typedef struct {
    const hf_catches *catches;
    const hf_files *files;
    hf_map_finder *finder;
    hf_mapped_script **mapped; /* per script */
    hf_bits *looked_up;
    bool shows_literals; /* in the lines that it quotes */
} hf_locator;

/* The arguments must outlive the result, which the caller clears. */
hf_locator hf_locator_new(const hf_catches *catches, const hf_files *files, hf_map_finder *finder);
void hf_locator_clear(hf_locator *locator);

/* Its texts last as long as the locator. */
typedef struct {
    hf_text path;
    uint32_t line;
    hf_frame_kind kind; /* app, package or runtime code; what a bundler added is the runtime's */
} hf_original_line;

hf_original_line hf_locate(hf_locator *locator, hf_caught_frame frame);

/* The same, with the function's name and the text of the line. The caller clears it. */
hf_call hf_describe_call(hf_locator *locator, hf_caught_frame frame);

#endif
