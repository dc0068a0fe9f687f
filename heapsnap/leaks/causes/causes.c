#include "heapsnap/leaks/causes/causes.h"

uint32_t hf_first_frame(const hf_inspection *inspection, const hf_indexes *frames,
                        hf_frame_test *test)
{
    for (size_t i = 0; i < frames->count; i++)
        if (test(hf_frame_at(inspection, frames->items[i])))
            return frames->items[i];
    return HF_NONE;
}

uint32_t hf_first_entry_frame(const hf_inspection *inspection, hf_frame_test *test)
{
    const uint32_t *parent = inspection->explainer->sizes->tree->parent;
    uint32_t entries = inspection->leak->entries;
    uint32_t found = hf_first_frame(inspection, &inspection->contents, test);
    bool is_near = found != HF_NONE && (found == entries || parent[found] == entries ||
                                        parent[parent[found]] == entries);
    return is_near ? found : HF_NONE;
}

bool hf_is_dominant(const hf_inspection *inspection, uint32_t frame)
{
    const hf_size_tree *sizes = inspection->explainer->sizes;
    return frame != HF_NONE &&
           hf_bytes_gained(sizes, frame) > hf_bytes_gained(sizes, inspection->leak->pile) / 2;
}

bool hf_count_for_cause(hf_cause_facts *out, const hf_inspection *inspection, uint32_t frame)
{
    if (frame == HF_NONE)
        return false;
    out->count = hf_count_now(inspection, frame);
    return true;
}

void hf_rename_holder(hf_inspection *inspection, char *name)
{
    hf_free(inspection->out->holder);
    inspection->out->holder = name;
}
