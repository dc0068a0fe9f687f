/*
 * UTF-16 as UTF-8. PowerShell's `>` writes UTF-16. glibc's iconv cannot do this in our static
 * binary, since it loads the converter from a shared library of the very same glibc.
 */
#include "base/stream.h"

typedef struct {
    hf_stream stream;
    hf_source *encoded;
    bool big_endian;
    char character[4];
    hf_text unwritten; /* the part of `character` that did not fit */
} utf16_stream;

static uint32_t unit_at(const utf16_stream *self, hf_text bytes, size_t at)
{
    return (uint32_t)(unsigned char)bytes.data[at + !self->big_endian] << 8 |
           (unsigned char)bytes.data[at + self->big_endian];
}

static bool decode_character(utf16_stream *self)
{
    hf_text bytes = hf_source_peek(self->encoded, 4);
    if (bytes.length < 2)
        return false;
    uint32_t character = unit_at(self, bytes, 0);
    uint32_t next = bytes.length >= 4 ? unit_at(self, bytes, 2) : 0;
    bool is_pair = (character & 0xFC00) == 0xD800 && (next & 0xFC00) == 0xDC00;
    if (is_pair)
        character = 0x10000 + ((character & 0x3FF) << 10 | (next & 0x3FF));
    hf_source_skip(self->encoded, is_pair ? 4 : 2);
    self->unwritten = (hf_text){self->character, hf_utf8_encode(self->character, character)};
    return true;
}

static size_t read_utf16(hf_stream *stream, char *out, size_t capacity, hf_error *err)
{
    utf16_stream *self = (utf16_stream *)stream;
    size_t length = 0;
    while (length < capacity && (self->unwritten.length || decode_character(self))) {
        out[length++] = self->unwritten.data[0];
        self->unwritten = hf_text_drop(self->unwritten, 1);
    }
    if (length == 0)
        (void)hf_source_status(self->encoded, err);
    return length;
}

static void close_utf16(hf_stream *stream)
{
    hf_source_close(((utf16_stream *)stream)->encoded);
    hf_free(stream);
}

hf_stream *hf_utf16_stream(hf_source *encoded, bool big_endian)
{
    utf16_stream *self = HF_NEW(utf16_stream, 1);
    *self = (utf16_stream){{read_utf16, close_utf16}, encoded, big_endian, {0}, {0}};
    return &self->stream;
}
