/* A stream of bytes, to a local socket or to the address that the user gave. No wait is endless. */
#ifndef HF_INSPECTOR_CARRIERS_CONNECTION_H
#define HF_INSPECTOR_CARRIERS_CONNECTION_H

#include "base/sink.h"
#include "system/system.h"

typedef struct {
    char host[HF_HOST_BYTES]; /* numeric, once a connection has been made */
    uint16_t port;
    const char *path; /* into the parsed text; NULL unless that was a ws:// URL with one */
} hf_address;

/* Takes PORT, HOST:PORT, [IPV6]:PORT, or an http:// or ws:// URL. */
hf_status hf_address_parse(hf_address *out, const char *text, hf_error *err);

/* As HOST:PORT. The caller frees it. */
char *hf_address_format(const hf_address *address);

typedef struct {
    int socket;
    bool has_closed;        /* the other side has */
    double timeout_seconds; /* the longest silence */
    hf_sink received;
    size_t consumed;
} hf_connection;

/*
 * Replaces the address's host by the number that answered, so that later connections reach the
 * same one. The caller closes *out in any case.
 */
hf_status hf_connect(hf_connection *out, hf_address *address, double timeout_seconds,
                     hf_error *err);
void hf_connection_close(hf_connection *connection);

/* Fails once a silence is too long, or the user has interrupted twice. */
hf_status hf_check_patience(double since_seconds, double timeout_seconds, hf_error *err);

hf_status hf_fail_as_closed(hf_error *err);

hf_status hf_connection_send(hf_connection *connection, hf_text bytes, hf_error *err);

/* Waits for more bytes. HF_TRUNCATED says that the other side has closed. */
hf_status hf_connection_receive(hf_connection *connection, hf_error *err);

/* Takes in some of what has arrived, without waiting, and says whether there was any. */
bool hf_connection_take_in(hf_connection *connection);

/* What has been received and not consumed. Valid until more is taken in. */
static inline hf_text hf_connection_unread(const hf_connection *connection)
{
    return hf_text_drop(hf_sink_contents(&connection->received), connection->consumed);
}

#endif
