/* What wasi-libc does not declare and wasm/ defines. Every file of the module starts with it. */
#ifndef HF_WASM_POSIX_H
#define HF_WASM_POSIX_H

#define _WASI_EMULATED_GETPID /* or it would be deprecated */

#include <sys/types.h>

#define TIOCGWINSZ 3
struct winsize {
    unsigned short ws_col;
};

int chmod(const char *path, mode_t mode);
int fchmod(int descriptor, mode_t mode);
char *mkdtemp(char *pattern);
int mkostemp(char *pattern, int flags);
int pause(void);
char *realpath(const char *path, char *resolved);
mode_t umask(mode_t mask);

#endif
