#include "gate/merge.h"

#include "heapsnap/compare/lineup.h"

uint32_t *hf_tally_merge(hf_tally *into, const hf_tally *from)
{
    hf_lineup both = hf_line_up((hf_profile *[]){from->tree, into->tree}, 2, HF_LINE_UP_NAMES);
    uint32_t *places = HF_NEW_ZEROED(uint32_t, from->items.count);
    for (uint32_t item = 1; item < from->items.count; item++)
        places[item] = hf_tally_child(into, places[from->tree->parent[item]],
                                      hf_profile_node_frame(both.tree, both.node_of[0][item]));
    hf_lineup_clear(&both, 2);
    return places;
}

void hf_tally_add_run(hf_tally *into, const hf_tally *run)
{
    uint32_t *places = hf_tally_merge(into, run);
    int64_t *bytes = HF_NEW_ZEROED(int64_t, into->items.count);
    for (uint32_t item = 0; item < run->items.count; item++) {
        hf_item *same = &into->items.items[places[item]];
        same->count = HF_MAX(same->count, run->items.items[item].count);
        bytes[places[item]] += run->items.items[item].bytes.high;
    }
    for (uint32_t item = 0; item < into->items.count; item++) {
        hf_band *band = &into->items.items[item].bytes;
        *band = (hf_band){HF_MIN(band->low, bytes[item]), HF_MAX(band->high, bytes[item])};
    }
    into->run_count++;
    into->sample_bytes = HF_MAX(into->sample_bytes, run->sample_bytes);
    hf_free(bytes);
    hf_free(places);
}
