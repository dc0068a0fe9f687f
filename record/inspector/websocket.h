/* A WebSocket client for text messages. */
#ifndef HF_RECORD_INSPECTOR_WEBSOCKET_H
#define HF_RECORD_INSPECTOR_WEBSOCKET_H

#include "record/inspector/connection.h"

typedef struct hf_websocket hf_websocket;

/* The message is valid during the call. */
typedef void hf_message_handler(void *context, hf_text message);

/* Upgrades a connection, which stays the caller's. *out is NULL on failure. */
hf_status hf_websocket_open(hf_websocket **out, hf_connection *connection,
                            const hf_address *address, const char *path, hf_error *err);
void hf_websocket_free(hf_websocket *socket);

hf_status hf_websocket_send(hf_websocket *socket, hf_text message, hf_error *err);
void hf_websocket_send_close(hf_websocket *socket);

/* Waits a moment, and says whether hf_websocket_receive would return at once. */
bool hf_websocket_has_news(hf_websocket *socket);

/* Waits for more bytes, and hands over each message that they complete. */
hf_status hf_websocket_receive(hf_websocket *socket, hf_message_handler *handler, void *context,
                               hf_error *err);

#endif
