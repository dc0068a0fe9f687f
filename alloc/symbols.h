/* Names the addresses of a native process, from its memory map and its binaries. */
#ifndef HF_ALLOC_SYMBOLS_H
#define HF_ALLOC_SYMBOLS_H

#include "alloc/import.h"

typedef struct hf_symbols hf_symbols;

hf_symbols *hf_symbols_new(void);
void hf_symbols_free(hf_symbols *symbols);

/* Says that executable code from `offset` in a file lies from `start` up to `end`. */
void hf_symbols_map(hf_symbols *symbols, uint64_t start, uint64_t end, uint64_t offset,
                    hf_text path);

/* Asks for an address within an instruction to be named, and returns the request's number. */
uint32_t hf_symbols_request(hf_symbols *symbols, uint64_t address);

/*
 * Names every request, with frames of `profile`. If the options give binaries, it runs
 * llvm-symbolizer or addr2line on them and on the mapped libraries that this machine has.
 * What stays unnamed becomes "file+0xOFFSET", which is the same in every run of a program.
 */
hf_status hf_symbols_resolve(hf_symbols *symbols, hf_profile *profile,
                             const hf_import_options *options, hf_error *err);

/* After resolving: appends a request's frames, callers before what is inlined in them. */
void hf_symbols_frames(const hf_symbols *symbols, uint32_t number, hf_indexes *frames);

#endif
