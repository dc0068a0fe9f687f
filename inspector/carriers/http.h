/* As much HTTP as an inspector speaks: one GET, and no redirect. */
#ifndef HF_INSPECTOR_CARRIERS_HTTP_H
#define HF_INSPECTOR_CARRIERS_HTTP_H

#include "inspector/carriers/connection.h"

typedef struct {
    uint64_t code;
    char *head; /* the status line and the headers */
} hf_http_reply;

/*
 * Sends a request and reads the head of its reply. Each of `headers` ends in CRLF.
 * The caller frees out->head in any case.
 */
hf_status hf_http_get(hf_http_reply *out, hf_connection *connection, const hf_address *address,
                      const char *path, const char *headers, hf_error *err);

/* The header's value, or empty text. */
hf_text hf_http_header(const hf_http_reply *reply, const char *name);

/* Adds the reply's body to a string builder. */
hf_status hf_http_read_body(hf_sink *body, hf_connection *connection, const hf_http_reply *reply,
                            hf_error *err);

/* Fails, saying that whatever listens there is no inspector. */
hf_status hf_fail_as_no_inspector(hf_error *err, const char *evidence);

#endif
