/*
 * The local socket between heapflame and its scripts. Each side sends lines.
 *
 *     Orders                          What a script says
 *     snapshot NUMBER THREAD...       hello PROCESS SCRIPT, first
 *     trace THREAD MILLISECONDS PLAN  done, for each order that it has carried out
 *     stop-tracing                    heap THREAD USED TOTAL STARVED_MS; gone THREAD
 *     signal NUMBER                   memory ROW, of the memory log
 *     finish                          traced JSON; problem TEXT
 *                                     childless, if it ends and has started no process
 *
 * The relay also says "call JSON" for the inspector, and gets "message JSON" from it.
 */
#ifndef HF_RECORD_CONTROL_H
#define HF_RECORD_CONTROL_H

#include "base/sink.h"

typedef struct {
    int socket;
    uint64_t process; /* 0 until it has said hello */
    size_t unanswered_orders;
    hf_sink unread, unsent;
} hf_peer;

/* Gets each line but "done", split after its first word; and "bye" when the peer has gone. */
typedef void hf_line_handler(void *context, const hf_peer *peer, hf_text verb, hf_text rest);

typedef struct {
    char *folder; /* temporary and private, with room for the scripts */
    char *address;
    int listener;
    HF_ARRAY(hf_peer) peers; /* one for each living process */
    hf_line_handler *handler;
    void *context;
} hf_control;

/* The caller closes *out in any case, which leaves the folder unless it is empty. */
hf_status hf_control_open(hf_control *out, hf_line_handler *handler, void *context, hf_error *err);
void hf_control_close(hf_control *control);

/* Waits a moment for processes to come, speak or go, or for news on another socket. */
void hf_control_poll(hf_control *control, int other_socket);

enum { HF_EVERY_PROCESS = 0 };

void hf_control_order(hf_control *control, uint64_t process, const char *format, ...)
    HF_PRINTF(3, 4);

bool hf_control_is_idle(const hf_control *control);
bool hf_control_reaches(const hf_control *control, uint64_t process);

#endif
