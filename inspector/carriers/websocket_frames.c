#include "inspector/carriers/websocket_frames.h"

enum { FINAL = 0x80, KIND_BITS = 0x7F, MASKED = 0x80, MAX_MESSAGE_BYTES = 1 << 30 };

/* A head's second byte is the payload's length, or says how long that number is. */
enum { MAX_SHORT_LENGTH = 125, LENGTH_IN_2_BYTES = 126, LENGTH_IN_8_BYTES = 127 };

static size_t head_size(unsigned length_code)
{
    return length_code == LENGTH_IN_8_BYTES ? 10 : length_code == LENGTH_IN_2_BYTES ? 4 : 2;
}

static bool has_head(const hf_ws_reader *reader)
{
    return reader->head_length == head_size(reader->head[1]);
}

/* With the reserved bits, so that a frame that uses them is of no known kind. */
static hf_ws_type frame_kind(const hf_ws_reader *reader)
{
    return (hf_ws_type)(reader->head[0] & KIND_BITS);
}

/* False if the frame with this head may not come now. */
static bool begin_frame(hf_ws_reader *reader)
{
    if (reader->head[1] & MASKED)
        return false;
    uint64_t length = reader->head_length == 2 ? reader->head[1] : 0;
    for (size_t i = 2; i < reader->head_length; i++)
        length = length << 8 | reader->head[i];
    reader->missing_bytes = length;

    hf_ws_type type = frame_kind(reader);
    if (type == HF_WS_CLOSE || type == HF_WS_PING || type == HF_WS_PONG) {
        hf_sink_reset(&reader->control);
        return (reader->head[0] & FINAL) && length <= MAX_SHORT_LENGTH;
    }
    bool in_message = reader->message_type != HF_WS_CONTINUATION;
    if (type > HF_WS_BINARY || in_message != (type == HF_WS_CONTINUATION))
        return false;
    if (!in_message) {
        reader->message_type = type;
        hf_sink_reset(&reader->message);
    }
    return length <= MAX_MESSAGE_BYTES - reader->message.length;
}

static hf_ws_type end_frame(hf_ws_reader *reader)
{
    reader->head_length = 0;
    if (frame_kind(reader) >= HF_WS_CLOSE)
        return frame_kind(reader);
    if (!(reader->head[0] & FINAL))
        return HF_WS_UNFINISHED;
    hf_ws_type type = reader->message_type;
    reader->message_type = HF_WS_CONTINUATION;
    return type;
}

hf_ws_type hf_ws_read(hf_text *payload, hf_ws_reader *reader, hf_text *bytes)
{
    hf_ws_type type = HF_WS_UNFINISHED;
    while (type == HF_WS_UNFINISHED && bytes->length) {
        if (!has_head(reader)) {
            reader->head[reader->head_length++] = (uint8_t)bytes->data[0];
            *bytes = hf_text_drop(*bytes, 1);
            if (!has_head(reader))
                continue;
            if (!begin_frame(reader))
                return HF_WS_INVALID;
        }
        hf_sink *gathered = frame_kind(reader) >= HF_WS_CLOSE ? &reader->control : &reader->message;
        hf_text part = hf_text_take(*bytes, (size_t)reader->missing_bytes);
        hf_sink_write(gathered, part);
        *bytes = hf_text_drop(*bytes, part.length);
        *payload = hf_sink_contents(gathered);
        reader->missing_bytes -= part.length;
        if (!reader->missing_bytes)
            type = end_frame(reader);
    }
    return type;
}

void hf_ws_reader_clear(hf_ws_reader *reader)
{
    hf_sink_free(&reader->message);
    hf_sink_free(&reader->control);
    *reader = (hf_ws_reader){0};
}

static void write_big_endian(hf_sink *sink, uint64_t value, size_t size)
{
    while (size-- > 0)
        hf_sink_putc(sink, (char)(value >> 8 * size));
}

void hf_ws_write(hf_sink *sink, hf_ws_type type, hf_text payload, uint32_t mask)
{
    unsigned length_code = payload.length <= MAX_SHORT_LENGTH ? (unsigned)payload.length
                           : payload.length <= UINT16_MAX     ? LENGTH_IN_2_BYTES
                                                              : LENGTH_IN_8_BYTES;
    hf_sink_putc(sink, (char)(FINAL | type));
    hf_sink_putc(sink, (char)(MASKED | length_code));
    write_big_endian(sink, payload.length, head_size(length_code) - 2);
    write_big_endian(sink, mask, sizeof mask);
    for (size_t i = 0; i < payload.length; i++)
        hf_sink_putc(sink, (char)((uint8_t)payload.data[i] ^ mask >> 8 * (3 - i % 4)));
}
