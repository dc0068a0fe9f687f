#include "heapsnap/leaks/causes/causes.h"

uint32_t hf_first_frame(const hf_inquiry *inquiry, const hf_indexes *frames, hf_frame_test *test)
{
    for (size_t i = 0; i < frames->count; i++)
        if (test(hf_frame_at(inquiry, frames->items[i])))
            return frames->items[i];
    return HF_NONE;
}

uint32_t hf_first_entry_frame(const hf_inquiry *inquiry, hf_frame_test *test)
{
    const uint32_t *parent = inquiry->scene->ledger->tree->parent;
    uint32_t entries = inquiry->leak->entries;
    uint32_t found = hf_first_frame(inquiry, &inquiry->contents, test);
    bool is_near = found != HF_NONE && (found == entries || parent[found] == entries ||
                                        parent[parent[found]] == entries);
    return is_near ? found : HF_NONE;
}

bool hf_is_dominant(const hf_inquiry *inquiry, uint32_t frame)
{
    const hf_ledger *ledger = inquiry->scene->ledger;
    return frame != HF_NONE &&
           hf_bytes_gained(ledger, frame) > hf_bytes_gained(ledger, inquiry->leak->pile) / 2;
}

bool hf_count_for_cause(hf_cause_facts *out, const hf_inquiry *inquiry, uint32_t frame)
{
    if (frame == HF_NONE)
        return false;
    out->count = hf_count_now(inquiry, frame);
    return true;
}

void hf_rename_holder(hf_inquiry *inquiry, char *name)
{
    hf_free(inquiry->out->holder);
    inquiry->out->holder = name;
}
