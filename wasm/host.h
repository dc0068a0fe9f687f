/*
 * What the module asks of the JavaScript that runs it, beside the few WASI calls that wasi-libc
 * makes on open files. wasm/host/runtime.js answers them.
 *
 * Paths pass as they are, so `C:\app` means what it does to the host, which WASI's own calls do not
 * allow. Each function returns a negated errno on failure. Strings that it gives need free().
 */
#ifndef HF_WASM_HOST_H
#define HF_WASM_HOST_H

#include <stdbool.h>
#include <stdint.h>

#define HF_IMPORT(name) __attribute__((import_module("host"), import_name(#name))) int host_##name

/* Before a function's definition, lets JavaScript call it as `exports.NAME`. */
#define HF_EXPORT(name) __attribute__((export_name(#name)))

typedef struct {
    uint64_t mode, size_bytes, device, inode, modified_nanoseconds;
} host_status;

HF_IMPORT(open)(const char *path, int flags, unsigned mode);
HF_IMPORT(stat)(const char *path, bool follows_link, host_status *out);
HF_IMPORT(fstat)(int descriptor, host_status *out);
HF_IMPORT(chmod)(const char *path, unsigned mode);
HF_IMPORT(fchmod)(int descriptor, unsigned mode);
HF_IMPORT(rename)(const char *from, const char *to);
HF_IMPORT(unlink)(const char *path);
HF_IMPORT(mkdir)(const char *path, unsigned mode);
HF_IMPORT(rmdir)(const char *path);
HF_IMPORT(realpath)(const char *path, char **out);
HF_IMPORT(readlink)(const char *path, char **out);
HF_IMPORT(umask)(void);

/* The names in a folder, each followed by a slash. */
HF_IMPORT(list)(const char *path, char **out);

/* Has this file removed if a signal ends the program. */
HF_IMPORT(mark_temporary)(const char *path);

/* Opens a new file that has no name, to read and write. */
HF_IMPORT(open_scratch)(void);

/* A terminal's width, which is 0 if it is not known. Fails for any other file. */
HF_IMPORT(columns)(int descriptor);

HF_IMPORT(sleep)(int milliseconds);

/* Runs a program to its end, on three open files, and returns its exit status. */
HF_IMPORT(run)(const char *const *words, int input, int output, int complaints);

/* Turns a host's result into the C library's: -1 and errno on failure. */
int hf_host_result(int result);

#endif
