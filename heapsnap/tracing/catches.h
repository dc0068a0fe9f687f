/* The trace file: the stacks that each probe caught, as record/trace/ wrote them. */
#ifndef HF_HEAPSNAP_TRACING_CATCHES_H
#define HF_HEAPSNAP_TRACING_CATCHES_H

#include "heapsnap/tracing/plan.h"
#include "sourcemap/map.h"

/* Beside the snapshots. */
#define HF_TRACE_FILE "trace.json"

typedef struct {
    uint32_t script;
    hf_position position;
    uint32_t function; /* in `texts` */
} hf_caught_frame;

typedef struct {
    uint32_t added, kept;            /* the entries that it added, and how many of them stayed */
    uint32_t first_frame, frame_end; /* innermost first */
} hf_caught_stack;

typedef struct {
    hf_probe_type type;
    uint64_t object_id;
    uint32_t name; /* in `texts` */
    bool grew;     /* the container got longer, whatever became of its entries */
    uint32_t first_stack, stack_end;
} hf_catch;

typedef struct {
    uint32_t url, source; /* in `texts` */
} hf_caught_script;

/* Zeroed, it is empty. Once read, every index in it can be trusted. */
typedef struct {
    HF_ARRAY(hf_catch) catches;
    HF_ARRAY(hf_caught_stack) stacks;
    HF_ARRAY(hf_caught_frame) frames;
    HF_ARRAY(hf_caught_script) scripts;
    hf_strings texts;
    bool is_ours; /* also after a failure: other tools call their files trace.json too */
} hf_catches;

/* The caller clears *out in any case. */
hf_status hf_catches_read(hf_catches *out, hf_source *in, hf_error *err);
void hf_catches_clear(hf_catches *catches);

#endif
