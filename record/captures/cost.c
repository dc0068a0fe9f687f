#include "record/captures/cost.h"

/* docs/performance.md has the measurements. */
static const double v8_seconds_per_byte = 5e-8;
enum { V8_MEMORY_FACTOR = 11 };

/* A service's health checks and clients put up with about this much. */
static const double stall_seconds = 1.5;
static const double dear_seconds = 3;
static const double dear_in_series_seconds = 15;

hf_cost hf_cost_of_v8_snapshot(int64_t heap_bytes)
{
    return (hf_cost){(double)heap_bytes * v8_seconds_per_byte, heap_bytes * V8_MEMORY_FACTOR};
}

hf_harm hf_harm_of(hf_cost cost, hf_circumstances circumstances)
{
    if (circumstances.room_bytes >= 0 && cost.memory_bytes > circumstances.room_bytes)
        return HF_MAY_KILL;
    if (!circumstances.accepts_stall && cost.pause_seconds > stall_seconds)
        return HF_STALLS;
    double bearable_seconds = circumstances.has_series ? dear_in_series_seconds : dear_seconds;
    return cost.pause_seconds > bearable_seconds ? HF_DEAR : HF_CHEAP;
}
