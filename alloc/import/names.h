/* Turns the names that profilers print into frames. */
#ifndef HF_ALLOC_IMPORT_NAMES_H
#define HF_ALLOC_IMPORT_NAMES_H

#include "alloc/profile.h"

/* A frame that has only a name. */
uint32_t hf_intern_name(hf_profile *profile, hf_text name, hf_frame_kind kind);

/* A function as V8 describes it. It may have no name, and a file: URL becomes a path. */
uint32_t hf_intern_script_function(hf_profile *profile, hf_text name, hf_text url, int64_t line,
                                   int64_t column);

/*
 * Code that V8 or Erlang named for perf, such as "JS:*fib /app.js:2:13", without the mark of its
 * tier, so that one function is one frame. HF_NONE for any other symbol.
 */
uint32_t hf_intern_jit_symbol(hf_profile *profile, hf_text symbol);

/* "module!function", coloured by whether the module is the kernel or a driver. */
uint32_t hf_intern_windows_symbol(hf_profile *profile, hf_text symbol);

/* A demangled name without its arguments, and without the escapes and the hash of Rust. */
void hf_write_native_name(hf_sink *sink, hf_text symbol);

/* Native code, unless the file is a script. */
hf_frame_kind hf_kind_of_source(hf_text file);

/* Removes ":12" from the end and returns 12, or returns 0. */
uint32_t hf_take_line_number(hf_text *text);

#endif
