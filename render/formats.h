/* The output formats, with their names and the endings of their files. */
#ifndef HF_RENDER_FORMATS_H
#define HF_RENDER_FORMATS_H

#include "base/text.h"

typedef enum {
    HF_FORMAT_UNSET,
    HF_FORMAT_TEXT,
    HF_FORMAT_MARKDOWN,
    HF_FORMAT_JSON,
    HF_FORMAT_CSV,
    HF_FORMAT_JUNIT,
    HF_FORMAT_SVG,
    HF_FORMAT_HTML,
    HF_FORMAT_FOLDED,
    HF_FORMAT_PPROF,
    HF_FORMAT_SPEEDSCOPE,
    HF_FORMAT_COUNT,
} hf_output_format;

/* Sets of formats. */
enum {
    HF_DOCUMENT_FORMATS =
        1 << HF_FORMAT_TEXT | 1 << HF_FORMAT_MARKDOWN | 1 << HF_FORMAT_JSON | 1 << HF_FORMAT_CSV,
    HF_FLAME_FORMATS = 1 << HF_FORMAT_SVG | 1 << HF_FORMAT_HTML | 1 << HF_FORMAT_FOLDED |
                       1 << HF_FORMAT_PPROF | 1 << HF_FORMAT_SPEEDSCOPE,
    HF_ALL_FORMATS = HF_DOCUMENT_FORMATS | HF_FLAME_FORMATS | 1 << HF_FORMAT_JUNIT,
};

/* HF_FORMAT_UNSET for NULL, or a name that no format has. */
hf_output_format hf_format_named(const char *name);

/* The usual one, such as ".svg". */
const char *hf_format_ending(hf_output_format format);

typedef struct {
    hf_output_format format; /* HF_FORMAT_UNSET if the path ends in none */
    size_t ending_length;
} hf_path_format;

/* Which of a set of formats the path's longest known ending means. `path` may be NULL. */
hf_path_format hf_format_of_path(const char *path, unsigned formats);

#endif
