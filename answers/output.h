/* Where a command's result goes, and in which format. */
#ifndef HF_ANSWERS_OUTPUT_H
#define HF_ANSWERS_OUTPUT_H

#include "answers/request.h"
#include "base/document.h"
#include "base/sink.h"

/* Refuses an output that is also one of the command's inputs. */
hf_status hf_check_output(const hf_request *request, hf_error *err);

/* The same for one input that the command line does not name, such as a file in a folder. */
hf_status hf_check_not_output(const hf_request *request, const char *input_path, hf_error *err);

/* The format that was asked for, or the one of a set that the path ends in. It may be unset. */
hf_output_format hf_chosen_format(const hf_request *request, unsigned formats);

/* How many rows to give: --limit, or else `screenful` for people and SIZE_MAX for machines. */
size_t hf_row_limit(const hf_request *request, size_t screenful);

typedef void hf_output_writer(hf_sink *sink, const void *subject);

/* Writes to the request's sink; or else a whole file, or standard output for a NULL path. */
hf_status hf_write_output(const hf_request *request, const char *path, hf_output_writer *write,
                          const void *subject, hf_error *err);

hf_status hf_write_document(const hf_request *request, const hf_document *document, hf_error *err);

#endif
