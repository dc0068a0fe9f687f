#include "record/inspector/farewell.h"

#include "base/phase.h"

static const double silence_seconds = 0.5;

#define DISABLE(domain) "{\"id\":0,\"method\":\"" domain ".disable\"}"

/* Frames are not parsed, since a deputy starts to read in the middle of one. */
static bool await_silence(int socket, double patience_seconds)
{
    char discarded[1 << 16];
    double start_seconds = hf_now_seconds();
    for (double heard_seconds = start_seconds; heard_seconds - start_seconds < patience_seconds;) {
        double now_seconds = hf_now_seconds();
        int length = hf_system_read(socket, discarded, sizeof discarded);
        if (length < 0 || (length == 0 && now_seconds - heard_seconds >= silence_seconds))
            return true;
        if (length > 0)
            heard_seconds = hf_now_seconds();
        else
            hf_system_wait(&socket, 1);
    }
    return false;
}

bool hf_say_farewell(hf_websocket *socket, const hf_connection *connection, double patience_seconds)
{
    static const char *const calls[] = {DISABLE("Debugger"), DISABLE("NodeWorker"),
                                        DISABLE("HeapProfiler"), DISABLE("Runtime")};
    hf_error unimportant; /* a connection that is gone is silent */
    for (size_t i = 0; i < HF_COUNT(calls); i++)
        (void)hf_websocket_send(socket, hf_text_of(calls[i]), &unimportant);
    return await_silence(connection->socket, patience_seconds);
}
