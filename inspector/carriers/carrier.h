/*
 * Moves whole messages, and knows nothing of what they say. To a program that heapflame started
 * they go as lines on a local socket, and to an inspector's port in WebSocket frames.
 */
#ifndef HF_INSPECTOR_CARRIERS_CARRIER_H
#define HF_INSPECTOR_CARRIERS_CARRIER_H

#include "inspector/carriers/connection.h"
#include "inspector/carriers/websocket_frames.h"

typedef struct {
    hf_connection connection;
    bool is_websocket;
    hf_ws_reader frames;
    uint64_t mask_seed;
    hf_sink line;
} hf_carrier;

/* Takes over an accepted socket. */
hf_carrier hf_carrier_of_lines(int socket, double timeout_seconds);

/* Upgrades the carrier's connection, which must be made already. */
hf_status hf_carrier_upgrade(hf_carrier *carrier, const hf_address *address, const char *path,
                             hf_error *err);

void hf_carrier_close(hf_carrier *carrier);

hf_status hf_carrier_send(hf_carrier *carrier, hf_text message, hf_error *err);

/* The message is valid during the call. */
typedef void hf_message_handler(void *context, hf_text message);

/*
 * Hands over the messages that have arrived, and does not wait. HF_TRUNCATED says that the other
 * side has closed. After a failure, nothing more can be received.
 */
hf_status hf_carrier_receive(hf_carrier *carrier, hf_message_handler *handler, void *context,
                             hf_error *err);

#endif
