/* Reads the member that heapflame adds to a snapshot: "heapflame_lengths": {"ID": LENGTH, ...}. */
#include "heapsnap/read/reader.h"

#include <inttypes.h>

void hf_read_lengths(hf_reader *reader)
{
    hf_json *json = reader->json;
    hf_json_enter_object(json);
    for (hf_text key; hf_json_key(json, &key);) {
        uint64_t id = 0;
        if (!hf_text_to_u64(&id, key, 10) || id == HF_MAP_ABSENT)
            hf_json_fail(json, "a key of \"" HF_LENGTHS_KEY "\" is not an object's id");
        int64_t length = hf_json_integer(json);
        if (length < 0 || length > UINT32_MAX)
            hf_json_fail(json, "no collection can have the length %" PRId64, length);
        /* The longest array's length is HF_NONE, which would read as unknown. */
        if (hf_json_ok(json))
            hf_map_put(&reader->lengths, id, (uint64_t)HF_MIN(length, (int64_t)HF_NONE - 1));
    }
}

void hf_resolve_lengths(hf_reader *reader)
{
    hf_graph *graph = reader->graph;
    for (uint32_t node = 0; reader->lengths.count && node < graph->node_count; node++) {
        if (graph->type[node] != HF_NODE_OBJECT)
            continue;
        uint32_t length = hf_map_index(&reader->lengths, hf_node_id(graph, node));
        if (length != HF_NONE)
            hf_map_put(&graph->lengths, node, length);
    }
}
