/* Streams of stored bytes. Files are read, not mapped, so one that shrinks raises no signal. */
#include "base/path.h"
#include "base/phase.h"
#include "base/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    hf_stream stream;
    int descriptor;
    uint64_t done_bytes, size_bytes;
} file_stream;

static size_t read_file(hf_stream *stream, char *out, size_t capacity, hf_error *err)
{
    file_stream *file = (file_stream *)stream;
    if (hf_memory_is_overdrawn()) {
        (void)hf_fail_on_overdraft(err);
        return 0;
    }
    ssize_t got = 0;
    while ((got = read(file->descriptor, out, capacity)) < 0 && (errno == EINTR || errno == EAGAIN))
        (void)poll(&(struct pollfd){.fd = file->descriptor, .events = POLLIN}, 1, -1);
    if (got < 0) {
        hf_error_set(err, HF_IO, HF_NO_OFFSET, "cannot read: %s", strerror(errno));
        return 0;
    }
    if (got == 0 && file->done_bytes < file->size_bytes)
        hf_error_set(err, HF_IO, file->done_bytes,
                     "the file shrank while it was being read\n"
                     "Wait until nothing is writing it, and try again.");
    file->done_bytes += (uint64_t)got;
    hf_report_progress("reading", file->done_bytes, file->size_bytes);
    return (size_t)got;
}

static void close_file(hf_stream *stream)
{
    file_stream *file = (file_stream *)stream;
    if (file->descriptor != STDIN_FILENO)
        close(file->descriptor);
    hf_free(file);
}

hf_stream *hf_descriptor_stream(uint64_t *size_bytes, int descriptor)
{
    struct stat info;
    off_t start = lseek(descriptor, 0, SEEK_CUR);
    bool regular = fstat(descriptor, &info) == 0 && S_ISREG(info.st_mode);
    *size_bytes =
        regular && start >= 0 && info.st_size > start ? (uint64_t)(info.st_size - start) : 0;
    file_stream *file = HF_NEW(file_stream, 1);
    *file = (file_stream){{read_file, close_file}, descriptor, 0, *size_bytes};
    return &file->stream;
}

hf_stream *hf_file_stream(uint64_t *size_bytes, const char *path, hf_error *err)
{
    if (hf_is_folder(path)) {
        hf_error_set(err, HF_IO, HF_NO_OFFSET,
                     "this is a folder\n"
                     "Name a file in it, or compare its snapshots with `heapflame leaks`.");
        return NULL;
    }
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0)
        return hf_descriptor_stream(size_bytes, descriptor);
    hf_error_set(err, HF_IO, HF_NO_OFFSET, "cannot open: %s%s", strerror(errno),
                 errno == EACCES ? "\nNode lets only their owner read its snapshots: "
                                   "run as that user, or change the file's mode."
                                 : "");
    return NULL;
}

typedef struct {
    hf_stream stream;
    hf_text rest;
    size_t step_bytes;
} memory_stream;

static size_t read_memory(hf_stream *stream, char *out, size_t capacity, hf_error *err)
{
    (void)err;
    memory_stream *memory = (memory_stream *)stream;
    hf_text part = hf_text_take(memory->rest, HF_MIN(capacity, memory->step_bytes));
    if (part.length)
        memcpy(out, part.data, part.length);
    memory->rest = hf_text_drop(memory->rest, part.length);
    return part.length;
}

static void close_memory(hf_stream *stream)
{
    hf_free(stream);
}

hf_stream *hf_memory_stream(hf_text contents, size_t step_bytes)
{
    memory_stream *memory = HF_NEW(memory_stream, 1);
    *memory = (memory_stream){{read_memory, close_memory}, contents, step_bytes};
    return &memory->stream;
}
