#include "direct/memory/core.h"

#include "base/map.h"
#include "base/units.h"
#include "direct/memory/elf_note.h"
#include "direct/memory/stop.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/procfs.h>
#include <sys/stat.h>
#include <unistd.h>

/* Ten thousand threads have less than this, and so have a million mapped files. */
enum { MOST_NOTE_BYTES = 256 << 20 };

typedef struct {
    hf_space *space;
    uint64_t file_bytes;
    uint64_t claimed_bytes; /* by its segments, which share none */
    hf_map file_starts;
} core;

static bool read_at(void *out, int descriptor, uint64_t offset, size_t bytes)
{
    return offset <= INT64_MAX && pread(descriptor, out, bytes, (off_t)offset) == (ssize_t)bytes;
}

static hf_status fail_on_length(hf_error *err, uint64_t file_bytes)
{
    return hf_fail(
        err, HF_TRUNCATED, file_bytes,
        "the core file is cut off after %s\nA limit on its size does that. Start the program after `ulimit -c unlimited`, and under systemd raise ProcessSizeMax and ExternalSizeMax in coredump.conf.",
        hf_bytes_text((int64_t)file_bytes).text);
}

/* The thread that crashed comes first. gcore stops the process with SIGSTOP or with no signal. */
static void add_thread(hf_space *space, hf_text note)
{
    struct elf_prstatus status;
    struct user_regs_struct registers;
    if (note.length < sizeof status)
        return;
    memcpy(&status, note.data, sizeof status);
    memcpy(&registers, status.pr_reg, sizeof registers);
    if (!space->threads.count)
        space->has_crashed = status.pr_cursig && status.pr_cursig != SIGSTOP;
    HF_PUSH(&space->threads, hf_thread_of(status.pr_pid, &registers));
}

/* A count and a page size, then a start, an end and an offset for each file, then their paths. */
static void add_files(core *c, hf_text note)
{
    struct {
        uint64_t start, end, offset;
    } range;
    uint64_t header[2];
    if (note.length < sizeof header)
        return;
    memcpy(header, note.data, sizeof header);
    hf_text ranges = hf_text_drop(note, sizeof header);
    uint64_t count = HF_MIN(header[0], ranges.length / sizeof range);
    hf_text paths = hf_text_drop(ranges, count * sizeof range);
    for (uint64_t i = 0; i < count; i++) {
        memcpy(&range, ranges.data + i * sizeof range, sizeof range);
        hf_text path = hf_text_split(&paths, '\0');
        hf_map_put(&c->file_starts, range.start % HF_ADDRESS_LIMIT, true);
        if (range.offset == 0)
            HF_PUSH(&c->space->files, (hf_mapped_file){hf_text_copy(path), range.start, range.end});
    }
}

static hf_status read_notes(core *c, const Elf64_Phdr *segment, hf_error *err)
{
    size_t bytes = HF_MIN(segment->p_filesz, MOST_NOTE_BYTES);
    char *buffer = HF_NEW(char, bytes);
    bool is_read = read_at(buffer, c->space->core, segment->p_offset, bytes);
    hf_text notes = {buffer, is_read ? bytes : 0};
    for (hf_elf_note note; hf_next_elf_note(&note, &notes);) {
        if (hf_text_starts(note.owner, "CORE") && note.type == NT_PRSTATUS)
            add_thread(c->space, note.contents);
        else if (hf_text_starts(note.owner, "CORE") && note.type == NT_FILE)
            add_files(c, note.contents);
    }
    hf_free(buffer);
    return is_read ? HF_OK : fail_on_length(err, c->file_bytes);
}

static hf_status add_segment(core *c, const Elf64_Phdr *segment, uint64_t offset, hf_error *err)
{
    if (!segment->p_filesz || (segment->p_type != PT_LOAD && segment->p_type != PT_NOTE))
        return HF_OK;
    if (segment->p_offset > c->file_bytes || segment->p_filesz > c->file_bytes - segment->p_offset)
        return fail_on_length(err, c->file_bytes);
    c->claimed_bytes += segment->p_filesz;
    if (c->claimed_bytes > c->file_bytes)
        return hf_fail(err, HF_MALFORMED, offset,
                       "the core's segments add up to more than the file");
    if (segment->p_type == PT_NOTE)
        return read_notes(c, segment, err);

    hf_space *space = c->space;
    if (segment->p_vaddr >= HF_ADDRESS_LIMIT) /* the kernel's own page */
        return HF_OK;
    if (space->mappings.count && segment->p_vaddr < HF_LAST(&space->mappings).end)
        return hf_fail(err, HF_MALFORMED, offset,
                       "the core's segments overlap or are out of order");
    HF_PUSH(&space->mappings, (hf_mapping){.start = segment->p_vaddr,
                                           .end = segment->p_vaddr + segment->p_filesz,
                                           .is_writable = segment->p_flags & PF_W,
                                           .core_offset = segment->p_offset});
    return HF_OK;
}

static hf_status read_segments(core *c, hf_error *err)
{
    Elf64_Ehdr header;
    if (!read_at(&header, c->space->core, 0, sizeof header))
        return fail_on_length(err, c->file_bytes);
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_X86_64)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "this core is not of a process on x86-64, and heapflame reads no other");

    /* A count that does not fit the header's 16 bits is in the first section's header. */
    Elf64_Shdr section = {.sh_info = header.e_phnum};
    if (header.e_phnum == PN_XNUM &&
        !read_at(&section, c->space->core, header.e_shoff, sizeof section))
        return fail_on_length(err, c->file_bytes);

    hf_status status = HF_OK;
    for (uint64_t i = 0; status == HF_OK && i < section.sh_info; i++) {
        Elf64_Phdr segment;
        uint64_t offset = header.e_phoff + i * sizeof segment;
        status = read_at(&segment, c->space->core, offset, sizeof segment)
                     ? add_segment(c, &segment, offset, err)
                     : fail_on_length(err, c->file_bytes);
    }
    return status;
}

/* -1 unless the path leads to a plain file that is not compressed. */
static int open_if_plain(const char *path)
{
    char head[SELFMAG];
    struct stat file;
    if (strcmp(path, "-") == 0 || stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return -1;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 ||
        (read_at(head, descriptor, 0, sizeof head) && memcmp(head, ELFMAG, sizeof head) == 0))
        return descriptor;
    close(descriptor);
    return -1;
}

/* Most of a core is zeroes, which a file in memory need not store. */
static hf_status unpack(int *out, hf_source *in, hf_error *err)
{
    enum { BLOCK_BYTES = 1 << 16 };
    char *block = HF_NEW(char, BLOCK_BYTES);
    uint64_t offset = 0;
    uint64_t room = hf_memory_limit() ? hf_memory_limit() / 2 : UINT64_MAX;
    *out = memfd_create("core", MFD_CLOEXEC);
    bool is_written = *out >= 0;
    for (size_t length; is_written && (length = hf_source_read(in, block, BLOCK_BYTES));
         offset += length) {
        if (!block[0] && memcmp(block, block + 1, length - 1) == 0)
            continue;
        errno = ENOMEM;
        is_written =
            length <= room && pwrite(*out, block, length, (off_t)offset) == (ssize_t)length;
        room -= length;
    }
    hf_free(block);
    if (!is_written || ftruncate(*out, (off_t)offset) != 0)
        return hf_fail(err, HF_IO, offset,
                       "cannot unpack the core into memory: %s\nUnpack it into a file first.",
                       strerror(errno));
    return hf_source_status(in, err);
}

hf_status hf_space_of_core(hf_space **out, hf_source *in, const char *path, hf_error *err)
{
    core c = {.space = HF_NEW_ZEROED(hf_space, 1)};
    c.space->is_core = true;
    c.space->core = open_if_plain(path);
    hf_status status = c.space->core < 0 ? unpack(&c.space->core, in, err) : HF_OK;
    if (status == HF_OK) {
        off_t end = lseek(c.space->core, 0, SEEK_END);
        c.file_bytes = (uint64_t)HF_MAX(end, 0);
        status = read_segments(&c, err);
    }
    for (size_t i = 0; i < c.space->mappings.count; i++) {
        hf_mapping *mapping = &c.space->mappings.items[i];
        mapping->is_file = hf_map_has(&c.file_starts, mapping->start);
    }
    hf_map_clear(&c.file_starts);
    if (status != HF_OK)
        hf_space_free(c.space);
    *out = status == HF_OK ? c.space : NULL;
    return status;
}
