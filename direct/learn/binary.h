/* Reads what a Node binary, or its libnode.so, says of itself. The file is not trusted. */
#ifndef HF_DIRECT_LEARN_BINARY_H
#define HF_DIRECT_LEARN_BINARY_H

#include "direct/layout/build_id.h"

typedef struct {
    hf_build_id build_id;

    /* The constants that V8 exports for debuggers, without the "v8dbg_" of their names. */
    hf_strings names;
    HF_ARRAY(int32_t) values;

    bool defines_node_start; /* node::Start, which is all that Node's main() calls */
    bool imports_node_start;
    bool has_application; /* a program is packed into it, and runs whatever the arguments are */
} hf_binary;

/* Zeroed, or after a failure, *out can be cleared too. */
hf_status hf_binary_read(hf_binary *out, int descriptor, hf_error *err);
void hf_binary_clear(hf_binary *binary);

/*
 * Finds a constant. A `*` in the pattern stands for any text, since names hold C++ types, which
 * change often. False if there is none, or if two that match have different values.
 */
bool hf_binary_constant(int32_t *out, const hf_binary *binary, const char *pattern);

#endif
