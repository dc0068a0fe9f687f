/* The lines that a client has sent, parsed and in order, until they have been answered. */
#ifndef HF_MCP_INBOX_H
#define HF_MCP_INBOX_H

#include "base/sink.h"
#include "mcp/message.h"

enum { HF_MCP_LINE_BYTES = 1 << 20 };

typedef struct hf_mcp_line hf_mcp_line;
struct hf_mcp_line {
    hf_messages messages;
    bool is_too_long;   /* only its start was read */
    char *syntax_error; /* NULL if it is JSON */
    hf_mcp_line *next;
};

/* Unlike a source, it does not wait for enough bytes to recognize a format. */
typedef struct {
    int descriptor;
    hf_mcp_line *first, *last;
    size_t line_count;
    hf_sink unfinished; /* the line that is arriving */
    bool is_too_long, has_ended;
    hf_error failure;
} hf_inbox;

/* Takes what has arrived, without waiting. A cancellation marks the request that it names. */
void hf_inbox_collect(hf_inbox *inbox);

/* Waits for a line, which stays first until it is dropped. NULL at the end, or after a failure. */
hf_mcp_line *hf_inbox_await(hf_inbox *inbox);
void hf_inbox_drop_first(hf_inbox *inbox);

void hf_inbox_clear(hf_inbox *inbox);

#endif
