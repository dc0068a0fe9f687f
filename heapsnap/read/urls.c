/*
 * An ES module is named by a URL, as file:///my%20app/a.mjs, and a CommonJS one by a path. Scripts
 * with escapes in their URLs get their paths as names, so that both kinds show in one folder.
 * A URL loses its password, and the parts of a page's route that are data.
 */
#include "heapsnap/read/reader.h"

#include "base/escape.h"
#include "base/privacy.h"
#include "heapsnap/owners/files.h"

typedef struct {
    hf_graph *graph;
    hf_map decoded; /* string to string */
    hf_sink text;
} decoder;

static void decode(decoder *d, uint32_t *string)
{
    hf_graph *graph = d->graph;
    hf_text name = hf_graph_string(graph, *string);
    hf_text url = hf_without_system_prefix(name);
    hf_text prefix = hf_text_take(name, name.length - url.length);
    bool is_escaped = hf_text_starts(url, "file://") && hf_text_contains(url, "%");
    if (!is_escaped && !(hf_text_starts(url, "http") && hf_url_may_have_secret(url)))
        return;
    uint64_t *known = hf_map_slot(&d->decoded, *string);
    if (*known == HF_MAP_ABSENT) {
        hf_sink_write(hf_sink_reset(&d->text), prefix);
        if (is_escaped)
            hf_sink_unescaped_url(&d->text, hf_path_of_url(url));
        else
            hf_write_public_url(&d->text, url);
        *known = hf_strings_append(&graph->strings, hf_sink_contents(&d->text));
    }
    *string = (uint32_t)*known;
}

void hf_decode_file_urls(hf_graph *graph)
{
    decoder d = {.graph = graph};
    uint32_t old_count = hf_strings_count(&graph->strings);
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (graph->type[node] == HF_NODE_CODE)
            decode(&d, &graph->name[node]);
    for (size_t i = 0; i < graph->scripts.count; i++)
        decode(&d, &graph->scripts.items[i].name);
    for (size_t i = 0; i < graph->trace_functions.count; i++)
        decode(&d, &graph->trace_functions.items[i].script_name);
    HF_RESIZE(graph->word, hf_strings_count(&graph->strings));
    memset(graph->word + old_count, HF_WORD_NONE, hf_strings_count(&graph->strings) - old_count);
    hf_map_clear(&d.decoded);
    hf_sink_free(&d.text);
}
