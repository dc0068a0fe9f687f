/* A client's side of WebSocket framing (RFC 6455, section 5), without extensions. */
#ifndef HF_INSPECTOR_CARRIERS_WEBSOCKET_FRAMES_H
#define HF_INSPECTOR_CARRIERS_WEBSOCKET_FRAMES_H

#include "base/sink.h"

/* The protocol's opcodes, and two outcomes of reading that are none. */
typedef enum {
    HF_WS_CONTINUATION = 0,
    HF_WS_TEXT = 1,
    HF_WS_BINARY = 2,
    HF_WS_CLOSE = 8,
    HF_WS_PING = 9,
    HF_WS_PONG = 10,
    HF_WS_UNFINISHED = 16,
    HF_WS_INVALID, /* or a message of over 1 GB */
} hf_ws_type;

/* Zeroed, it is ready for the first frame. */
typedef struct {
    uint8_t head[10];
    size_t head_length;
    uint64_t missing_bytes;  /* of the payload, once the head is whole */
    hf_ws_type message_type; /* HF_WS_CONTINUATION between messages */
    hf_sink message, control;
} hf_ws_reader;

void hf_ws_reader_clear(hf_ws_reader *reader);

/*
 * Takes from *bytes up to the end of a message or a control frame, whose payload is valid until
 * the next call. After HF_WS_INVALID the reader can only be cleared.
 */
hf_ws_type hf_ws_read(hf_text *payload, hf_ws_reader *reader, hf_text *bytes);

/* Writes one whole, masked frame. */
void hf_ws_write(hf_sink *sink, hf_ws_type type, hf_text payload, uint32_t mask);

#endif
