#include "base/source.h"

#include "base/limits.h"
#include "base/stream.h"

#include <unistd.h>

enum { BUFFER_BYTES = 1 << 16, TAR_HEADER_BYTES = 512, WIDE_TEXT_SAMPLE_BYTES = 16 };

struct hf_source {
    hf_stream *stream;
    char *buffer;
    size_t start, end, capacity; /* the unconsumed bytes are from start to end */
    uint64_t offset, size_bound;
    bool ended;
    hf_error failure;
};

static hf_source *source_over(hf_stream *stream, uint64_t size_bound)
{
    hf_source *source = HF_NEW_ZEROED(hf_source, 1);
    source->stream = stream;
    source->capacity = BUFFER_BYTES;
    source->buffer = HF_NEW(char, source->capacity);
    source->size_bound = size_bound;
    return source;
}

/* After a failure that leaves nothing worth reading. */
static void give_up(hf_source *source)
{
    source->ended = true;
    source->start = source->end;
}

/* A zstd file may start with a frame to be skipped, as pzstd's do. Those have 16 marks. */
static bool is_zstd(hf_text head)
{
    return hf_text_starts(head, "\x28\xB5\x2F\xFD") ||
           (hf_text_starts(hf_text_drop(head, 1), "\x2A\x4D\x18") && (head.data[0] & 0xF0) == 0x50);
}

static hf_source *decompressed(hf_source *source, const hf_source *stored)
{
    enum { USUAL_EXPANSION_AT_MOST = 32 };
    uint64_t bound = stored->size_bound * USUAL_EXPANSION_AT_MOST;
    hf_text head = hf_source_peek(source, 4);
    if (hf_text_starts(head, "\x1F\x8B"))
        return source_over(hf_gzip_stream(source, stored), bound);
    if (is_zstd(head))
        return source_over(hf_zstd_stream(source, stored), bound);
    return source;
}

/*
 * The mark of tar is in the middle of its header, where another file could have it by chance. So
 * the checksum must match too.
 */
static bool is_tar(hf_text head)
{
    enum { CHECKSUM_AT = 148, CHECKSUM_BYTES = 8, MARK_AT = 257 };
    if (head.length < TAR_HEADER_BYTES || !hf_text_starts(hf_text_drop(head, MARK_AT), "ustar"))
        return false;
    uint32_t sum = 0;
    uint32_t stated = 0;
    for (size_t i = 0; i < TAR_HEADER_BYTES; i++) {
        bool in_checksum = i >= CHECKSUM_AT && i < CHECKSUM_AT + CHECKSUM_BYTES;
        sum += in_checksum ? ' ' : (unsigned char)head.data[i];
        if (in_checksum && hf_is_digit(head.data[i]))
            stated = stated * 8 + (uint32_t)(head.data[i] - '0');
    }
    return sum == stated;
}

static void refuse_packed(hf_source *source, const char *what, const char *command)
{
    hf_error_set(&source->failure, HF_MALFORMED, HF_NO_OFFSET,
                 "this is %s\nUnpack it with `%s` first. Only gzip and zstd are read directly.",
                 what, command);
    give_up(source);
}

/* Files get mailed, and copied out of containers, in wrappings that we name but do not undo. */
static hf_source *unless_packed(hf_source *source)
{
    static const struct {
        const char *magic, *what, *command;
    } packings[] = {
        {"PK\3\4", "a zip archive", "unzip"},
        {"7z\xBC\xAF", "a 7-Zip archive", "7z x"},
        {"\3757zXZ", "compressed with xz", "xz -d"},
    };
    hf_text head = hf_source_peek(source, TAR_HEADER_BYTES);
    for (size_t i = 0; i < HF_COUNT(packings); i++)
        if (hf_text_starts(head, packings[i].magic))
            refuse_packed(source, packings[i].what, packings[i].command);
    if (hf_text_starts(head, "BZh") && hf_text_starts(hf_text_drop(head, 4), "1AY&SY"))
        refuse_packed(source, "compressed with bzip2", "bzip2 -d"); /* its level lies between */
    if (is_tar(head))
        refuse_packed(source, "a tar archive", "tar -xf");
    return source;
}

/* Whether it is ASCII with NULs between the characters. No format that we read starts so. */
static bool is_wide_text(hf_text head)
{
    size_t letters = 0;
    for (size_t i = 0; i < head.length; i++) {
        char c = head.data[i];
        if (c && (!(hf_is_space(c) || (c >= ' ' && c <= '~')) || (i && head.data[i - 1])))
            return false;
        letters += c != '\0';
    }
    return letters >= WIDE_TEXT_SAMPLE_BYTES / 4;
}

/* Text is UTF-8, unless a byte order mark says that it is UTF-16. */
static hf_source *as_utf8(hf_source *source)
{
    hf_text head = hf_source_peek(source, 2);
    bool big_endian = hf_text_starts(head, "\xFE\xFF");
    if (big_endian || hf_text_starts(head, "\xFF\xFE"))
        source = source_over(hf_utf16_stream(source, big_endian), source->size_bound);
    if (hf_text_starts(hf_source_peek(source, 3), "\xEF\xBB\xBF"))
        hf_source_skip(source, 3);
    if (is_wide_text(
            hf_text_take(hf_source_peek(source, WIDE_TEXT_SAMPLE_BYTES), WIDE_TEXT_SAMPLE_BYTES))) {
        hf_error_set(&source->failure, HF_MALFORMED, HF_NO_OFFSET,
                     "this is UTF-16 without a byte order mark, or UTF-32\n"
                     "Convert it to UTF-8 first, as with `iconv -f UTF-16LE -t UTF-8`.");
        give_up(source);
    }
    return source;
}

static hf_source *decoded(hf_stream *stream, uint64_t size_bytes)
{
    hf_source *stored = source_over(stream, size_bytes);
    /* It is decompressed twice, since people often compress a .pb.gz again to send it. */
    return as_utf8(unless_packed(decompressed(decompressed(stored, stored), stored)));
}

hf_source *hf_source_from_descriptor(int descriptor)
{
    uint64_t size_bytes = 0;
    hf_stream *stream = hf_descriptor_stream(&size_bytes, descriptor);
    return decoded(stream, size_bytes);
}

hf_source *hf_source_from_memory(hf_text contents, size_t step_bytes)
{
    return decoded(hf_memory_stream(contents, step_bytes ? step_bytes : SIZE_MAX), contents.length);
}

hf_status hf_source_open(hf_source **out, const char *path, hf_error *err)
{
    if (strcmp(path, "-") == 0) {
        *out = hf_source_from_descriptor(STDIN_FILENO);
        return HF_OK;
    }
    uint64_t size_bytes = 0;
    hf_stream *stream = hf_file_stream(&size_bytes, path, err);
    if (!stream) {
        *out = NULL;
        hf_error_in(err, path);
        return HF_IO;
    }
    *out = decoded(stream, size_bytes);
    return HF_OK;
}

void hf_source_close(hf_source *source)
{
    if (!source)
        return;
    source->stream->close(source->stream);
    hf_free(source->buffer);
    hf_free(source);
}

static size_t pull(hf_source *source, char *out, size_t capacity)
{
    if (source->ended)
        return 0;
    size_t length = source->stream->read(source->stream, out, capacity, &source->failure);
    source->ended = length == 0 || source->failure.status != HF_OK;
    return length;
}

/* Moves the unconsumed bytes to `start`, in a buffer of at least `capacity`. */
static void rearrange(hf_source *source, size_t start, size_t capacity)
{
    size_t length = source->end - source->start;
    if (capacity > source->capacity)
        source->buffer = hf_grow(source->buffer, &source->capacity, capacity, 1);
    memmove(source->buffer + start, source->buffer + source->start, length);
    source->start = start;
    source->end = start + length;
}

hf_text hf_source_peek(hf_source *source, size_t wanted)
{
    if (source->end - source->start < wanted && !source->ended) {
        rearrange(source, 0, 0);
        while (source->end < wanted && !source->ended) {
            /* Step by step, since the input may be far shorter than what is wanted. */
            if (source->end == source->capacity)
                source->buffer = hf_grow(source->buffer, &source->capacity, source->end + 1, 1);
            source->end +=
                pull(source, source->buffer + source->end, source->capacity - source->end);
        }
    }
    return (hf_text){source->buffer + source->start, source->end - source->start};
}

void hf_source_skip(hf_source *source, size_t length)
{
    source->start += length;
    source->offset += length;
}

size_t hf_source_read(hf_source *source, char *out, size_t capacity)
{
    size_t length = HF_MIN(capacity, source->end - source->start);
    memcpy(out, source->buffer + source->start, length);
    source->start += length;
    while (length < capacity && !source->ended)
        length += pull(source, out + length, capacity - length);
    source->offset += length;
    return length;
}

void hf_source_unread(hf_source *source, hf_text text)
{
    if (text.length > source->start)
        rearrange(source, text.length, text.length + source->end - source->start);
    source->start -= text.length;
    source->offset -= text.length;
    memcpy(source->buffer + source->start, text.data, text.length);
}

bool hf_source_line(hf_source *source, hf_text *line)
{
    hf_text bytes = {0};
    const char *newline = NULL;
    for (size_t searched = 0; !newline; searched = bytes.length) {
        if (searched > HF_MAX_TOKEN_BYTES) {
            hf_error_set(&source->failure, HF_LIMIT, source->offset,
                         "a line is longer than the limit of %zu MiB", HF_MAX_TOKEN_BYTES >> 20);
            give_up(source);
            return false;
        }
        bytes = hf_source_peek(source, searched + 1);
        if (bytes.length == searched)
            break;
        newline = memchr(bytes.data + searched, '\n', bytes.length - searched);
    }
    *line = newline ? hf_text_take(bytes, (size_t)(newline - bytes.data)) : bytes;
    hf_source_skip(source, line->length + (newline != NULL));
    if (hf_text_ends(*line, "\r"))
        line->length--;
    return bytes.length > 0;
}

uint64_t hf_source_offset(const hf_source *source)
{
    return source->offset;
}

uint64_t hf_source_size_bound(const hf_source *source)
{
    return source->size_bound;
}

hf_status hf_source_status(const hf_source *source, hf_error *err)
{
    if (source->failure.status != HF_OK)
        *err = source->failure;
    return source->failure.status;
}
