/*
 * Where a chain of realms starts. After `const original = fs.readFile; fs.readFile = function …`
 * has run in each realm, each refers to the one before in many ways, and all of those go when
 * `fs.readFile` is restored. Such a head is known by its value, which has a counterpart in every
 * older realm that the next one refers to.
 */
#ifndef HF_HEAPSNAP_GENERATIONS_HEADS_H
#define HF_HEAPSNAP_GENERATIONS_HEADS_H

#include "heapsnap/generations/holds.h"

/* Adds a hold for each head of a chain that keeps so many. Returns whether it has any. */
bool hf_add_chain_heads(hf_hold_list *out, const hf_program *program, const hf_family *family,
                        uint32_t kept);

#endif
