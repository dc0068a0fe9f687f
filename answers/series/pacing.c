#include "answers/series/pacing.h"

#include "heapsnap/series/stopping.h"

static bool take_number(double *out, hf_text *rest)
{
    return hf_text_to_double(out, hf_text_split(rest, ',')) && *out >= 0 && *out <= INT32_MAX;
}

static int64_t last_gain_bytes(const hf_series *series)
{
    int64_t most = 0;
    for (size_t i = 0; i < series->findings.count; i++) {
        const hf_finding *finding = &series->findings.items[i];
        size_t last = finding->snapshot_count - 1;
        most = HF_MAX(most, finding->bytes[last] - finding->bytes[last - 1]);
    }
    return most;
}

hf_status hf_add_pacing(hf_document *out, const hf_series *series, const char *given, hf_error *err)
{
    static const hf_column columns[] = {{"move", NULL, HF_COLUMN_TEXT},
                                        {"iterations", NULL, HF_COLUMN_COUNT}};
    static const char *const codes[] = {[HF_MOVE_STOP] = "stop",
                                        [HF_MOVE_GIVE_UP] = "give-up",
                                        [HF_MOVE_SLIDE] = "slide",
                                        [HF_MOVE_WIDEN] = "widen",
                                        [HF_MOVE_RESTART] = "restart"};
    hf_look look = {.snapshot_count = series->count,
                    .verdict = hf_series_verdict_of(series),
                    .is_settled = hf_series_is_settled(series),
                    .interval_calls = series->calls,
                    .last_gain_bytes = last_gain_bytes(series)};
    double earlier_looks = 0;
    hf_text rest = hf_text_of(given);
    if (!series->calls || !take_number(&earlier_looks, &rest) ||
        !take_number(&look.interval_seconds, &rest) || !take_number(&look.look_seconds, &rest) ||
        !take_number(&look.seconds_left, &rest) || rest.length)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "--pacing needs --iterations, and four numbers such as 0,0.4,1.2,28: the "
                       "earlier verdicts, the seconds that an interval and a snapshot take, and "
                       "the seconds left");
    look.earlier_looks = (unsigned)earlier_looks;
    hf_next_move next = hf_choose_move(&look);
    hf_cell cells[] = {hf_cell_string(codes[next.move]),
                       hf_cell_integer((int64_t)((double)series->calls * next.factor))};
    hf_document_fields(out, "pacing", columns, HF_COUNT(columns), cells, HF_UNIT_BYTES);
    return HF_OK;
}
