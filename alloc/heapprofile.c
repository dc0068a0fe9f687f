#include "alloc/heapprofile.h"

#include "alloc/cut_stacks.h"
#include "alloc/tree.h"
#include "alloc/v8_tree.h"
#include "base/escape.h"
#include "base/json_sniff.h"

#include <inttypes.h>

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

/* Writes a node up to the start of its children. */
static void open_node(hf_sink *out, const hf_profile *profile, uint32_t node)
{
    hf_frame frame = hf_profile_node_frame(profile, node);
    hf_sink_puts(out, "{\"callFrame\":{\"functionName\":");
    hf_sink_json(out, node == HF_ROOT ? hf_text_of("(root)") : frame.name);
    hf_sink_puts(out, ",\"url\":");
    hf_sink_json(out, frame.file);
    hf_sink_printf(out,
                   ",\"scriptId\":\"0\",\"lineNumber\":%" PRId64 ",\"columnNumber\":%" PRId64
                   "},\"id\":%" PRIu32 ",\"selfSize\":%" PRId64 ",\"children\":[",
                   (int64_t)frame.line - 1, (int64_t)frame.column - 1, node + 1,
                   profile->metrics.items[profile->default_metric].self[node]);
}

void hf_heapprofile_write(hf_sink *out, const hf_profile *profile)
{
    int64_t *totals = hf_profile_totals(profile, profile->default_metric);
    hf_children children = hf_children_sorted(profile, hf_largest_first, totals);
    uint32_t *written = HF_NEW_ZEROED(uint32_t, profile->node_count); /* of each node's children */
    hf_sink_puts(out, "{\"head\":");
    open_node(out, profile, HF_ROOT);
    for (uint32_t node = HF_ROOT; node != HF_NONE;) {
        uint32_t next = children.first[node] + written[node];
        if (next < children.first[node + 1] && totals[children.nodes[next]]) {
            hf_sink_puts(out, written[node]++ ? "," : "");
            node = children.nodes[next];
            open_node(out, profile, node);
        } else {
            hf_sink_puts(out, "]}");
            node = node == HF_ROOT ? HF_NONE : profile->parent[node];
        }
    }
    hf_sink_puts(out, ",\"samples\":[]}\n");
    hf_free(written);
    hf_children_clear(&children);
    hf_free(totals);
}
