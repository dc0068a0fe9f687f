#include "inspector/carriers/http.h"

enum { MAX_HEAD_BYTES = 1 << 16, MAX_BODY_BYTES = 16 << 20 };

hf_status hf_fail_as_no_inspector(hf_error *err, const char *evidence)
{
    return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET,
                   "this is not an inspector: %s\nGive the port that Node names after \"Debugger "
                   "listening on\" (usually 9229), not the one that the program serves.",
                   evidence);
}

/* Takes what precedes the next `separator`, which is valid until more is received. */
static hf_status read_until(hf_text *out, hf_connection *connection, const char *separator,
                            hf_error *err)
{
    for (;;) {
        hf_text unread = hf_connection_unread(connection);
        size_t length = hf_text_find(unread, hf_text_of(separator));
        if (length != HF_NOT_FOUND) {
            *out = hf_text_take(unread, length);
            connection->consumed += length + strlen(separator);
            return HF_OK;
        }
        if (unread.length > MAX_HEAD_BYTES)
            return hf_fail_as_no_inspector(err, "its reply is not HTTP");
        hf_status status = hf_connection_receive(connection, err);
        if (status != HF_OK)
            return status;
    }
}

/* A path may come from the other side, and must not add lines to our request. */
static bool is_plain_path(const char *path)
{
    const char *c = path;
    while (*c > ' ' && *c <= '~')
        c++;
    return path[0] == '/' && *c == '\0';
}

hf_status hf_http_get(hf_http_reply *out, hf_connection *connection, const hf_address *address,
                      const char *path, const char *headers, hf_error *err)
{
    *out = (hf_http_reply){0};
    if (!is_plain_path(path))
        return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET, "the target's URL has an invalid path");
    /* Inspectors refuse a Host that is a name, so this one is numeric. */
    char *host = hf_address_format(address);
    char *request = hf_format("GET %s HTTP/1.1\r\nHost: %s\r\n%s\r\n", path, host, headers);
    hf_status status = hf_connection_send(connection, hf_text_of(request), err);
    hf_free(request);
    hf_free(host);

    hf_text head = {0};
    if (status == HF_OK)
        status = read_until(&head, connection, "\r\n\r\n", err);
    if (status == HF_TRUNCATED)
        return hf_fail_as_no_inspector(err, "it closed the connection without an HTTP reply");
    if (status != HF_OK)
        return status;
    out->head = hf_text_copy(head);
    if (!hf_text_starts(hf_text_split(&head, ' '), "HTTP/1.") ||
        !hf_text_to_u64(&out->code, hf_text_take(head, 3), 10))
        return hf_fail_as_no_inspector(err, "its reply is not HTTP");
    return HF_OK;
}

hf_text hf_http_header(const hf_http_reply *reply, const char *name)
{
    for (hf_text rest = hf_text_of(reply->head); rest.length;) {
        hf_text line = hf_text_split(&rest, '\n');
        hf_text key = hf_text_split(&line, ':');
        if (hf_text_is_any_case(key, name))
            return hf_text_trim(line);
    }
    return hf_text_of("");
}

static hf_status read_bytes(hf_sink *body, hf_connection *connection, uint64_t length,
                            hf_error *err)
{
    hf_status status = HF_OK;
    while (status == HF_OK && length) {
        hf_text part =
            hf_text_take(hf_connection_unread(connection), (size_t)HF_MIN(length, SIZE_MAX));
        hf_sink_write(body, part);
        connection->consumed += part.length;
        length -= part.length;
        if (body->length > MAX_BODY_BYTES)
            return hf_fail_as_no_inspector(err, "its reply is too long");
        if (length)
            status = hf_connection_receive(connection, err);
    }
    return status;
}

static hf_status read_chunks(hf_sink *body, hf_connection *connection, hf_error *err)
{
    for (;;) {
        hf_text line;
        uint64_t length = 0;
        hf_status status = read_until(&line, connection, "\r\n", err);
        if (status != HF_OK)
            return status;
        if (!hf_text_to_u64(&length, hf_text_split(&line, ';'), 16))
            return hf_fail_as_no_inspector(err, "its reply is not HTTP");
        if (length == 0)
            return HF_OK;
        if ((status = read_bytes(body, connection, length, err)) != HF_OK ||
            (status = read_until(&line, connection, "\r\n", err)) != HF_OK)
            return status;
    }
}

hf_status hf_http_read_body(hf_sink *body, hf_connection *connection, const hf_http_reply *reply,
                            hf_error *err)
{
    uint64_t length = 0;
    if (hf_text_is(hf_http_header(reply, "Transfer-Encoding"), "chunked"))
        return read_chunks(body, connection, err);
    if (hf_text_to_u64(&length, hf_http_header(reply, "Content-Length"), 10))
        return read_bytes(body, connection, length, err);
    hf_status status = read_bytes(body, connection, UINT64_MAX, err);
    return status == HF_TRUNCATED ? HF_OK : status;
}
