#include "alloc/heapprofile.h"

#include "alloc/cut_stacks.h"
#include "alloc/v8_tree.h"
#include "base/json_sniff.h"

bool hf_heapprofile_sniff(hf_text head)
{
    return hf_json_head_has(head, "head", "{") || hf_json_head_has(head, "samples", "[{") ||
           hf_v8_is_wrapped(head);
}

/* The samples are skipped: like DevTools, we show selfSize, which is rounded less. */
hf_status hf_heapprofile_read(hf_profile *profile, hf_source *in, const hf_import_options *options,
                              hf_error *err)
{
    hf_v8_tree tree = hf_v8_tree_open(in);
    for (hf_text key; hf_v8_tree_next_key(&tree, &key);)
        hf_json_skip(tree.json);
    uint32_t *places = NULL;
    hf_status status = hf_v8_tree_finish(&places, &tree, profile, err);

    uint32_t metric = hf_profile_add_metric(profile, hf_text_of("bytes"), HF_UNIT_BYTES);
    for (size_t i = 0; status == HF_OK && i < tree.nodes.count; i++)
        hf_profile_add(profile, metric, places[i], tree.nodes.items[i].self);
    if (status == HF_OK && hf_profile_total(profile, metric) == 0)
        hf_import_warn(options,
                       "no allocation was sampled: record for longer, or with a smaller interval");
    hf_note_cut_stacks(profile);
    hf_free(places);
    hf_v8_tree_close(&tree);
    return status;
}
