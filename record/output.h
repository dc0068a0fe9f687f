/* Where a recording and its rendering go, settled before anything is recorded. */
#ifndef HF_RECORD_OUTPUT_H
#define HF_RECORD_OUTPUT_H

#include "cli/command.h"

typedef enum {
    HF_RENDER_PAGE,
    HF_RENDER_FLAMEGRAPH,
    HF_RENDER_TABLES,  /* a series' verdict, or else the overview */
    HF_RENDER_NOTHING, /* -o names the recording itself */
} hf_rendering;

typedef struct {
    hf_rendering rendering;
    const char *format; /* as the command that renders calls it; or the recording's ending */
    char *path;         /* NULL for standard output */
    char *folder;
    char *stem; /* that the recordings' paths start with */
} hf_record_output;

/* The caller clears *out in any case. */
hf_status hf_record_output_choose(hf_record_output *out, const hf_invocation *run, hf_error *err);
void hf_record_output_clear(hf_record_output *output);

/* The first of STEM, STEM-2, STEM-3... that no recording uses. The caller frees it. */
char *hf_record_unused_stem(const hf_record_output *output);

#endif
