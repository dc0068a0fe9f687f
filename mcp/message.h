/* Takes apart the JSON-RPC messages of one line. */
#ifndef HF_MCP_MESSAGE_H
#define HF_MCP_MESSAGE_H

#include "base/error.h"

/* Whatever is missing, or has the wrong type, is NULL. */
typedef struct {
    char *id; /* as JSON */
    char *method;
    bool is_valid;       /* as a request or a notification */
    bool is_reply;       /* to a request, of which this server makes none */
    bool needs_no_reply; /* since it was cancelled, or answered out of turn */

    /* From its parameters. */
    char *name;
    char *arguments;          /* a JSON object */
    bool has_other_arguments; /* that are no object */
    char *offered_version;    /* of the protocol, in the handshake */
    char *stated_version;     /* in any request, by a client that makes no handshake */
    bool states_capabilities;
    char *progress_token, *cancelled_id; /* as JSON */
} hf_message;

static inline bool hf_message_is(const hf_message *message, const char *method)
{
    return message->is_valid && strcmp(message->method, method) == 0;
}

typedef struct {
    HF_ARRAY(hf_message) all;
    bool is_batch;
} hf_messages;

/* Fails if the line is no JSON, and keeps what came before the fault. The caller clears *out. */
hf_status hf_messages_read(hf_messages *out, hf_text line, hf_error *err);
void hf_messages_clear(hf_messages *messages);

#endif
