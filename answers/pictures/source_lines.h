/* A source file, and the choice of the lines in it that tell the most about a frame. */
#ifndef HF_ANSWERS_PICTURES_SOURCE_LINES_H
#define HF_ANSWERS_PICTURES_SOURCE_LINES_H

#include "base/strings.h"
#include "js/index.h"

enum { HF_MAX_SOURCE_BYTES = 32 << 20 };

/* Lines count from 1. Zeroed, it is a file that could not be read. */
typedef struct {
    hf_strings lines;
    hf_outline outline; /* empty unless it reads as JavaScript */
    hf_js_index index;  /* made when first needed; the file must then stay where it is */
    bool is_too_large;
} hf_source_file;

/* The name may be a stranger's, so only a regular file that is named as source code is read. */
hf_source_file hf_source_file_read(const char *path);
void hf_source_file_clear(hf_source_file *file);

/* Each of these gives line numbers in order, whose items the caller frees. */
hf_indexes hf_lines_around(const hf_source_file *file, uint32_t line, uint32_t before,
                           uint32_t after);

/* The function or class that starts on the line. If it is long, its head and the uses of `names`.
 */
hf_indexes hf_lines_of_block(const hf_source_file *file, uint32_t line, const hf_strings *names);

typedef struct {
    hf_text name;
    uint32_t block_line; /* of the function whose scope has it, or 0 for the top level */
    bool is_captured;    /* that function only uses it */
} hf_variable_query;

/* A variable's declaration, whose line goes to *declared, and its first uses; or no lines. */
hf_indexes hf_lines_of_variable(uint32_t *declared, hf_source_file *file,
                                hf_variable_query variable);

#endif
