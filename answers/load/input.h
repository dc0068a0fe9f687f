/* Opens a user's file, recognizes its format, and reads it. */
#ifndef HF_ANSWERS_LOAD_INPUT_H
#define HF_ANSWERS_LOAD_INPUT_H

#include "answers/request.h"
#include "base/source.h"
#include "heapsnap/heap.h"
#include "sourcemap/finder.h"

/* After a successful read, exactly one is set. */
typedef struct {
    hf_heap *heap;
    hf_profile *profile;
    unsigned *loans; /* NULL unless a session owns them */
} hf_input;

/* The caller clears *out, which is empty on failure. */
hf_status hf_input_read(hf_input *out, const hf_request *request, const char *path, hf_error *err);
void hf_input_clear(hf_input *input);

/* Makes a heap show the names and values that the request may see, whoever asked before. */
void hf_set_what_shows(hf_heap *heap, const hf_request *request);

/* The profile, or a copy if it is on loan, for the caller to change and free. */
hf_profile *hf_input_take_profile(hf_input *input);

/* The same for the file at `path` that is open already, and has only been peeked at. */
hf_status hf_input_read_source(hf_input *out, const hf_request *request, hf_source *in,
                               const char *path, hf_error *err);

/* The same for a command that has no use for a profile. The caller frees *out. */
hf_status hf_input_read_heap(hf_heap **out, const hf_request *request, const char *path,
                             hf_error *err);

/*
 * A whole heap as the open file has it, with no source maps applied, to write a copy of it. The
 * caller frees *out.
 */
hf_status hf_input_read_graph(hf_graph **out, const hf_request *request, hf_source *in,
                              const char *path, hf_error *err);

/* Clears the input, and says that the command cannot use it. */
hf_status hf_refuse_profile(hf_input *input, const hf_request *request, const char *path,
                            hf_error *err);

/* As --input-format would name it, by the file's start alone; NULL if it is none that we read. */
const char *hf_input_format_of(const char *path);

/* The same for an open file, which is then at its content's start. Fails for an empty one. */
hf_status hf_input_recognize(const char **format, hf_source *in, hf_error *err);

/* Looks for source maps where the request says. The caller closes *out in any case. */
hf_status hf_open_map_finder(hf_map_finder *out, const hf_request *request, hf_error *err);

#endif
