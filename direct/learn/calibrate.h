/* Runs a Node binary on the two scripts: learns a layout from the first, and tests it on the
 * second. */
#ifndef HF_DIRECT_LEARN_CALIBRATE_H
#define HF_DIRECT_LEARN_CALIBRATE_H

#include "direct/learn/binary.h"
#include "direct/learn/child.h"

/*
 * `v8` is the file that holds V8. HF_USAGE means that the binary ran, and that this V8 is not
 * understood. The caller frees *out, which is NULL on failure.
 */
hf_status hf_calibrate(hf_layout **out, const hf_launch *launch, const hf_binary *v8,
                       hf_error *err);

/* The id of the V8 in a live process. False if it cannot be read. */
bool hf_build_id_of_process(hf_build_id *out, const hf_space *space);

#endif
