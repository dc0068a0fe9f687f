#include "direct/graph/weak_tables.h"

#include "heapsnap/hash_table.h"

#include <stdlib.h>

static int by_value(const void *a, const void *b)
{
    return HF_ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void sort_words(uint64_t *words, size_t count)
{
    if (count)
        qsort(words, count, sizeof *words, by_value);
}

/* Vacant slots hold constants, and so does the value of each entry of a WeakSet. */
static uint32_t node_unless_constant(const hf_objects *objects, uint64_t word)
{
    const hf_page *page = hf_is_strong(word) ? hf_page_of(objects, word) : NULL;
    return page && !hf_is_read_only(page) ? hf_node_in(page, word) : HF_NONE;
}

void hf_list_weak_entries(hf_builder *builder, hf_words *tables)
{
    const hf_objects *objects = &builder->objects;
    hf_weak_entries *weak = &builder->weak;
    sort_words(tables->items, tables->count);
    for (size_t i = 0; i < tables->count; i++) {
        hf_object table = hf_object_at(objects, tables->items[i]);
        uint64_t bytes = hf_object_bytes(objects, table);
        for (uint64_t at = hf_first_weak_entry(objects->layout); at + HF_WEAK_ENTRY_BYTES <= bytes;
             at += HF_WEAK_ENTRY_BYTES) {
            uint32_t key = node_unless_constant(objects, hf_word_of(table, at));
            if (key == HF_NONE)
                continue;
            uint32_t value = node_unless_constant(objects, hf_word_of(table, at + HF_WORD_BYTES));
            uint32_t slot = (uint32_t)((at - objects->layout->at.array.items) / HF_WORD_BYTES);
            if (value != HF_NONE)
                HF_PUSH(&weak->by_key, hf_pair(key, (uint32_t)weak->entries.count));
            HF_PUSH(&weak->entries, (hf_weak_entry){hf_node_of(table), slot, key, value});
        }
    }
    sort_words(weak->by_key.items, weak->by_key.count);
}

static size_t first_at_least(const hf_weak_entries *weak, bool is_key, uint32_t node)
{
    size_t low = 0;
    for (size_t high = is_key ? weak->by_key.count : weak->entries.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if ((is_key ? weak->by_key.items[middle] >> 32 : weak->entries.items[middle].table) < node)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t hf_first_entry_of_table(const hf_weak_entries *weak, uint32_t table)
{
    return first_at_least(weak, false, table);
}

size_t hf_first_entry_of_key(const hf_weak_entries *weak, uint32_t key)
{
    return first_at_least(weak, true, key);
}

uint64_t hf_weak_table_bytes(const hf_layout *layout, uint64_t entries)
{
    return hf_first_weak_entry(layout) + hf_weak_table_slots(entries) * HF_WEAK_ENTRY_BYTES;
}

/* Whoever reads the name of a pair needs it whole and on one line, whatever string it quotes. */
static void write_end(hf_sink *out, const hf_graph *graph, uint32_t node)
{
    enum { MOST_QUOTED_BYTES = 200 };
    hf_text name = hf_text_clip(hf_node_text(graph, node), MOST_QUOTED_BYTES);
    hf_sink_write(out, hf_text_split(&name, '\n'));
    hf_sink_puts(out, " @");
    hf_sink_unsigned(out, hf_node_id(graph, node));
}

uint32_t hf_name_weak_entries(hf_builder *builder)
{
    hf_graph *graph = builder->graph;
    uint32_t first = hf_strings_count(&graph->strings);
    hf_sink name = {0};
    for (size_t i = 0; i < builder->weak.entries.count; i++) {
        hf_weak_entry entry = builder->weak.entries.items[i];
        hf_sink_reset(&name);
        if (entry.value != HF_NONE) {
            hf_sink_puts(&name, "1 / part of key (");
            write_end(&name, graph, entry.key);
            hf_sink_puts(&name, ") -> value (");
            write_end(&name, graph, entry.value);
            hf_sink_puts(&name, ") pair in WeakMap (table @");
            hf_sink_unsigned(&name, hf_node_id(graph, entry.table));
            hf_sink_putc(&name, ')');
        }
        (void)hf_strings_append(&graph->strings, hf_sink_contents(&name));
    }
    hf_sink_free(&name);
    return first;
}
