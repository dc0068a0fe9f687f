/* The one measure of resources that WebAssembly has: the size of its memory, which never shrinks.
 */
#ifndef HF_WASM_SYS_RESOURCE_H
#define HF_WASM_SYS_RESOURCE_H

enum { RUSAGE_SELF };

struct rusage {
    long ru_maxrss;
};

int getrusage(int whose, struct rusage *usage);

#endif
