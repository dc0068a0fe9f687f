/*
 * An app's files are named from the folder that they have in common, so one more file can put
 * "src/" before all the others.
 */
#ifndef HF_HEAPSNAP_COMPARE_FOLDER_SHIFT_H
#define HF_HEAPSNAP_COMPARE_FOLDER_SHIFT_H

#include "heapsnap/compare/packed_tree.h"

/* The leading folders that the names have in one tree, and those that they have in the other. */
typedef struct {
    hf_text from, into;
} hf_folder_shift;

bool hf_is_app_file(const hf_profile *tree, uint32_t node);

/* Files with the same last name vote on it. The trees share a pool, which has its texts. */
hf_folder_shift hf_find_folder_shift(const hf_packed_tree *from, const hf_packed_tree *into);

/* A file's name in the other tree, which may lie in `buffer`. */
hf_text hf_shifted_name(hf_sink *buffer, hf_folder_shift shift, hf_text name);

#endif
