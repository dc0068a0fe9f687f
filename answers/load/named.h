/* The files that a request names, in its operands and its options. */
#ifndef HF_ANSWERS_LOAD_NAMED_H
#define HF_ANSWERS_LOAD_NAMED_H

#include "answers/request.h"

typedef hf_status hf_input_check(const hf_request *request, const char *path, hf_error *err);

/* Stops at the first failure. */
hf_status hf_check_each_input(const hf_request *request, hf_input_check *check, hf_error *err);

/* Refuses standard input, pipes and devices, which could block a server or take its requests. */
hf_status hf_check_stored_inputs(const hf_request *request, hf_error *err);

#endif
