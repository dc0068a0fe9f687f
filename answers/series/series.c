#include "answers/series/series.h"

#include "base/phase.h"
#include "heapsnap/compare/identity.h"
#include "heapsnap/leaks/dismissed.h"

/* Sets *last_old_id to the last id of the snapshot before the newest. */
static hf_status read_all(hf_series *series, uint64_t *last_old_id, const hf_request *request,
                          const hf_names *paths, unsigned needs, hf_error *err)
{
    hf_fingerprint before = {0};
    hf_status status = HF_OK;
    for (size_t i = 0; i < paths->count; i++) {
        hf_input input = {0};
        status = i ? hf_input_read_heap(&input.heap, request, paths->items[i], err)
                   : hf_input_read(&input, request, paths->items[i], err);
        if (!input.heap) {
            hf_input_clear(&input);
            break;
        }
        series->same_process =
            i == 0 || (series->same_process && hf_shares_ids(&before, input.heap->graph));
        series->total_bytes[i] = (int64_t)input.heap->graph->total_bytes;
        series->count++;
        if (i + 1 == paths->count) {
            hf_heap_need(input.heap, needs | HF_NEED_OWNERS);
            series->newest = input.heap;
            series->owners[i] = input.heap->owners.profile;
        } else {
            hf_map_clear(&before.kinds);
            before = hf_take_fingerprint(input.heap->graph);
            series->owners[i] = hf_heap_take_owners(input.heap);
            hf_input_clear(&input);
        }
    }
    *last_old_id = series->same_process ? before.last_id : UINT64_MAX;
    hf_map_clear(&before.kinds);
    return status;
}

hf_status hf_series_read(hf_series *out, const hf_request *request, const hf_names *paths,
                         unsigned needs, hf_error *err)
{
    *out = (hf_series){.owners = HF_NEW_ZEROED(hf_profile *, paths->count),
                       .total_bytes = HF_NEW(int64_t, paths->count)};
    uint64_t last_old_id = 0;
    hf_status status = read_all(out, &last_old_id, request, paths, needs, err);
    if (status != HF_OK || out->count == 0)
        return status;

    hf_phase phase = hf_phase_begin("comparing");
    const hf_pattern *ignore = request->series.ignore.pattern;
    out->floor_bytes =
        HF_GIVEN_OR(request->series.noise_floor, hf_noise_floor(out->total_bytes[0]));
    out->history = hf_history_new(out->owners, out->count, out->same_process);
    out->growth = hf_find_leaks(&out->history, (hf_leak_options){out->floor_bytes, ignore});
    out->findings = hf_explain_leaks(
        &out->growth, &out->history, out->newest,
        (hf_explain_options){.ignore = ignore, .shows_strings = request->reading.show_strings});
    hf_explainer explainer = {&out->history, &out->growth, out->newest,
                              out->growth.ledger.children};
    out->dismissed = hf_dismissed_table(&explainer, out->floor_bytes, last_old_id);
    hf_phase_end(phase);
    return HF_OK;
}

void hf_series_clear(hf_series *series)
{
    for (size_t i = 0; i + (series->newest != NULL) < series->count; i++)
        hf_profile_free(series->owners[i]);
    hf_findings_clear(&series->findings);
    hf_free(series->owners);
    hf_free(series->total_bytes);
    hf_table_free(series->dismissed);
    hf_growth_clear(&series->growth);
    hf_history_clear(&series->history);
    hf_heap_free(series->newest);
    *series = (hf_series){0};
}
