/* Keeps an output from replacing any file but an earlier output. */
#ifndef HF_ANSWERS_OVERWRITE_H
#define HF_ANSWERS_OVERWRITE_H

#include "answers/request.h"

/*
 * Refuses an output that heapflame did not write, or that is one of the inputs, or was meant to be
 * an input: in `report -o *.heapsnapshot`, the shell makes the first snapshot the output.
 */
hf_status hf_check_overwriting(const hf_request *request, hf_error *err);

/* The same for one input that the request does not name, such as a file in a folder. */
hf_status hf_check_not_output(const hf_request *request, const char *input_path, hf_error *err);

#endif
