/* The lines that a client sends, each as soon as it is whole. */
#ifndef HF_MCP_INBOX_H
#define HF_MCP_INBOX_H

#include "base/sink.h"
#include "base/stream.h"

enum { HF_MCP_LINE_BYTES = 1 << 20 };

/* Unlike a source, it does not wait for enough bytes to recognize a format. */
typedef struct {
    hf_stream *stream;
    hf_sink line;     /* the last one read, or its start if it is too long */
    bool is_too_long; /* the rest of it was passed over */
    hf_error failure;
    char buffer[4096];
    size_t start, end;
} hf_inbox;

/* False at the end of the input, or after a failure. */
bool hf_inbox_next(hf_inbox *inbox);

#endif
