/*
 * Leaves an inspector in the middle of its work. Node crashes if a client hangs up just as it
 * writes (nodejs/node#34833), so the connection is kept until it has fallen silent.
 */
#ifndef HF_RECORD_INSPECTOR_FAREWELL_H
#define HF_RECORD_INSPECTOR_FAREWELL_H

#include "record/inspector/websocket.h"

/*
 * Ends all pauses and events, and discards what still comes. Says whether it fell silent in time.
 * Nothing can be received afterwards.
 */
bool hf_say_farewell(hf_websocket *socket, const hf_connection *connection,
                     double patience_seconds);

#endif
