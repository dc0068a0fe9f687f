#include "direct/memory/space.h"

#include <sys/uio.h>
#include <unistd.h>

void hf_space_free(hf_space *space)
{
    if (!space)
        return;
    for (size_t i = 0; i < space->files.count; i++)
        hf_free(space->files.items[i].path);
    hf_free(space->files.items);
    hf_free(space->mappings.items);
    hf_free(space->threads.items);
    if (space->is_core)
        close(space->core);
    hf_free(space);
}

size_t hf_space_mapping_from(const hf_space *space, uint64_t address)
{
    size_t low = 0;
    for (size_t high = space->mappings.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (space->mappings.items[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const hf_mapping *hf_space_mapping_at(const hf_space *space, uint64_t address)
{
    size_t index = hf_space_mapping_from(space, address);
    bool holds = index < space->mappings.count && space->mappings.items[index].start <= address;
    return holds ? &space->mappings.items[index] : NULL;
}

static bool read_core(uint8_t *out, const hf_space *space, uint64_t address, size_t bytes)
{
    while (bytes) {
        const hf_mapping *mapping = hf_space_mapping_at(space, address);
        if (!mapping)
            return false;
        size_t part = HF_MIN(bytes, mapping->end - address);
        ssize_t got =
            pread(space->core, out, part, (off_t)(mapping->core_offset + address - mapping->start));
        if (got <= 0)
            return false;
        out += got;
        address += (size_t)got;
        bytes -= (size_t)got;
    }
    return true;
}

/* One call moves less than 2 GiB, so a longer range takes several. */
static bool read_process(void *out, int pid, uint64_t address, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        struct iovec here = {(char *)out + done, bytes - done};
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the address is the other process's */
        struct iovec there = {(void *)(address + done), bytes - done};
        ssize_t part = process_vm_readv(pid, &here, 1, &there, 1, 0);
        if (part <= 0)
            return false;
        done += (size_t)part;
    }
    return true;
}

bool hf_space_read(void *out, const hf_space *space, uint64_t address, size_t bytes)
{
    return space->is_core ? read_core(out, space, address, bytes)
                          : read_process(out, space->pid, address, bytes);
}

enum { MOST_IN_BATCH = 128 };

/* Returns how many were read. The kernel stops at the first that fails. */
static size_t read_batch(const hf_small_read *reads, size_t count, int pid)
{
    struct iovec here[MOST_IN_BATCH] = {0};
    struct iovec there[MOST_IN_BATCH] = {0};
    for (size_t i = 0; i < count; i++) {
        here[i] = (struct iovec){reads[i].out, reads[i].bytes};
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the address is the other process's */
        there[i] = (struct iovec){(void *)reads[i].address, reads[i].bytes};
    }
    ssize_t left = process_vm_readv(pid, here, count, there, count, 0);
    size_t done = 0;
    for (; done < count && left >= (ssize_t)reads[done].bytes; done++)
        left -= (ssize_t)reads[done].bytes;
    return done;
}

void hf_space_read_all(hf_small_read *reads, size_t count, const hf_space *space)
{
    for (size_t at = 0; at < count;) {
        size_t wanted = HF_MIN(count - at, MOST_IN_BATCH);
        size_t done = space->is_core ? 0 : read_batch(reads + at, wanted, space->pid);
        for (size_t i = 0; i < done; i++)
            reads[at++].is_read = true;
        if (done < wanted) {
            hf_small_read *next = &reads[at++];
            next->is_read = hf_space_read(next->out, space, next->address, next->bytes);
        }
    }
}

uint64_t hf_space_word(const hf_space *space, uint64_t address)
{
    uint64_t word = 0;
    return hf_space_read(&word, space, address, sizeof word) ? word : 0;
}
