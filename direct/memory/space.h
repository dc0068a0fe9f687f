/* The address space of another process, live or in a core file: its mappings, bytes and threads. */
#ifndef HF_DIRECT_MEMORY_SPACE_H
#define HF_DIRECT_MEMORY_SPACE_H

#include "base/error.h"

/* Linux gives a process no address above this unless it asks for one, and V8 does not. */
#define HF_ADDRESS_LIMIT ((uint64_t)1 << 47)

typedef HF_ARRAY(uint64_t) hf_words;

/* A range that can be read. */
typedef struct {
    uint64_t start, end;
    bool is_writable;
    bool is_file;         /* false for anonymous memory, malloc's heap and stacks */
    uint64_t core_offset; /* where a core has its bytes */
} hf_mapping;

/* A file that the process has mapped from its first byte, such as its binary or a library. */
typedef struct {
    char *path; /* as the process saw it, which in a core is not to be trusted */
    uint64_t start, end;
} hf_mapped_file;

enum { HF_GENERAL_REGISTERS = 15 };

typedef struct {
    int id;
    uint64_t stack_pointer, frame_pointer, thread_pointer;
    uint64_t registers[HF_GENERAL_REGISTERS];
} hf_thread;

typedef struct {
    int pid;
    bool is_core;
    bool is_stopped;               /* by hf_while_stopped, at this moment */
    int core;                      /* its descriptor */
    bool has_crashed;              /* the core's first thread got a fatal signal */
    HF_ARRAY(hf_mapping) mappings; /* in rising order, and none overlaps another */
    HF_ARRAY(hf_mapped_file) files;
    HF_ARRAY(hf_thread) threads; /* of a core, or of a process since hf_while_stopped */
} hf_space;

void hf_space_free(hf_space *space);

/* Copies bytes, which may span mappings. False unless all could be read. Any thread may call it. */
bool hf_space_read(void *out, const hf_space *space, uint64_t address, size_t bytes);

typedef struct {
    void *out;
    uint64_t address;
    size_t bytes; /* a few hundred at most */
    bool is_read;
} hf_small_read;

/* Many small reads at once, which takes a fraction of the system calls. */
void hf_space_read_all(hf_small_read *reads, size_t count, const hf_space *space);

/* The eight bytes at an address, or 0 if they cannot be read. */
uint64_t hf_space_word(const hf_space *space, uint64_t address);

/* The index of the first mapping that ends above the address, which may be their count. */
size_t hf_space_mapping_from(const hf_space *space, uint64_t address);

/* The mapping that holds the address, or NULL. */
const hf_mapping *hf_space_mapping_at(const hf_space *space, uint64_t address);

#endif
