/* The two kinds of line that `perf script` prints. */
#ifndef HF_ALLOC_IMPORT_PERF_LINE_H
#define HF_ALLOC_IMPORT_PERF_LINE_H

#include "base/text.h"

/* COMM [PID/]TID [[CPU]] [SECONDS:] [PERIOD] EVENT: [PAYLOAD] */
typedef struct {
    hf_text command, event, payload;
    int64_t period;
    bool has_time, has_period;
} hf_perf_header;

/* ADDRESS SYMBOL[+0xOFFSET] [(OBJECT)] */
typedef struct {
    uint64_t address;
    hf_text symbol; /* empty if perf does not know it */
    hf_text object;
} hf_perf_frame;

bool hf_parse_perf_header(hf_perf_header *out, hf_text line);
bool hf_parse_perf_frame(hf_perf_frame *out, hf_text line);

/* An event without its modifiers and sampling terms: "cycles" for "cycles:u". */
hf_text hf_perf_event_name(hf_text event);

#endif
