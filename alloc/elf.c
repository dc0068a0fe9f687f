#include "alloc/elf.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Where the fields are, in the file's header and then in a program header. */
typedef struct {
    size_t word_bytes, table, entry_size, entry_count;
    size_t flags, offset, address, memory_size;
} layout;

static const layout layout_32 = {4, 28, 42, 44, 24, 4, 8, 20};
static const layout layout_64 = {8, 32, 54, 56, 4, 8, 16, 40};

enum { HEADER_BYTES = 64, CLASS_AT = 4, ORDER_AT = 5, LOADED = 1, EXECUTABLE = 1 };

static uint64_t number_at(const unsigned char *bytes, size_t size, bool big_endian)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[big_endian ? i : size - 1 - i];
    return value;
}

static void read_segments(hf_segments *out, int file, const unsigned char *header)
{
    const layout *at = header[CLASS_AT] == 1 ? &layout_32 : &layout_64;
    bool big = header[ORDER_AT] == 2;
    uint64_t position = number_at(header + at->table, at->word_bytes, big);
    for (uint64_t left = number_at(header + at->entry_count, 2, big); left > 0; left--) {
        unsigned char entry[HEADER_BYTES] = {0};
        if (position > INT64_MAX || pread(file, entry, sizeof entry, (off_t)position) <= 0)
            return;
        position += number_at(header + at->entry_size, 2, big);
        if (number_at(entry, 4, big) == LOADED && number_at(entry + at->flags, 4, big) & EXECUTABLE)
            HF_PUSH(out, (hf_segment){number_at(entry + at->offset, at->word_bytes, big),
                                      number_at(entry + at->memory_size, at->word_bytes, big),
                                      number_at(entry + at->address, at->word_bytes, big)});
    }
}

hf_status hf_elf_code_segments(hf_segments *out, const char *path, hf_error *err)
{
    *out = (hf_segments){0};
    int file = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (file < 0)
        return hf_fail(err, HF_IO, HF_NO_OFFSET, "cannot open it: %s", strerror(errno));
    unsigned char header[HEADER_BYTES];
    if (pread(file, header, sizeof header, 0) == sizeof header && memcmp(header, "\177ELF", 4) == 0)
        read_segments(out, file, header);
    close(file);
    if (out->count)
        return HF_OK;
    return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET,
                   "this is not an ELF program or library\n"
                   "Give --binary the executable that wrote the profile.");
}
