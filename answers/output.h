/* Where a command's result goes, and in which format. */
#ifndef HF_ANSWERS_OUTPUT_H
#define HF_ANSWERS_OUTPUT_H

#include "base/document.h"
#include "base/sink.h"
#include "cli/command.h"

/* --output, --format and --limit, for commands that answer with a document. */
extern const hf_option hf_document_options[];

/* Refuses an output that is also one of the command's inputs. */
hf_status hf_check_output(const hf_invocation *run, hf_error *err);

/* The same for one input that the command line does not name, such as a file in a folder. */
hf_status hf_check_not_output(const hf_invocation *run, const char *input_path, hf_error *err);

/* How many rows to give: --limit, or else `screenful` for people and SIZE_MAX for machines. */
size_t hf_row_limit(const hf_invocation *run, size_t screenful);

typedef void hf_output_writer(hf_sink *sink, const void *subject);

/* Writes a whole file, or standard output for NULL. */
hf_status hf_write_output(const char *path, hf_output_writer *write, const void *subject,
                          hf_error *err);

/* Writes the document as --format or the ending of --output says, and clears it. */
hf_status hf_answer(const hf_invocation *run, hf_document *document, hf_error *err);

/* The same if `status` is HF_OK; else only clears the document, and returns that status. */
hf_status hf_answer_if_ok(hf_status status, const hf_invocation *run, hf_document *document,
                          hf_error *err);

#endif
