/* Where a command's result goes, and in which format. */
#ifndef HF_ANSWERS_OUTPUT_H
#define HF_ANSWERS_OUTPUT_H

#include "answers/request.h"
#include "base/document.h"
#include "base/sink.h"

/* Refuses a name such as x.html from a command that cannot write that format. */
hf_status hf_check_ending(const hf_request *request, hf_error *err);

/* Fails if a search with one of its patterns was given up, since the answer would then be wrong. */
hf_status hf_check_patterns(const hf_request *request, hf_error *err);

/* The format that was asked for, or the one of a set that the path ends in. It may be unset. */
hf_output_format hf_chosen_format(const hf_request *request, unsigned formats);

/* Whether the answer is JSON or CSV. */
bool hf_is_for_machines(const hf_request *request);

/*
 * How many rows to make: --limit, or else `screenful` for people and SIZE_MAX for machines. Those
 * that an offset will skip come on top.
 */
size_t hf_row_limit(const hf_request *request, size_t screenful);

typedef void hf_output_writer(hf_sink *sink, const void *content);

/* Writes to the request's sink; or else a whole file, or standard output for a NULL path. */
hf_status hf_write_output(const hf_request *request, const char *path, hf_output_writer *write,
                          const void *content, hf_error *err);

hf_status hf_write_document(const hf_request *request, const hf_document *document, hf_error *err);

#endif
