#include "direct/graph/labels.h"

#include "base/in_order.h"
#include "base/parallel.h"
#include "direct/graph/weak_tables.h"
#include "direct/heap/copy.h"

void hf_start_labels(hf_builder *builder)
{
#define HF_NAME(name, text) text,
    static const char *const fixed_names[] = {HF_FIXED_NAMES(HF_NAME)};
#undef HF_NAME
    for (size_t i = 0; i < HF_COUNT(fixed_names); i++)
        (void)hf_text_label(builder, hf_text_of(fixed_names[i]));
    const hf_layout *layout = builder->objects.layout;
    for (uint16_t i = 0; i < layout->name_count; i++)
        builder->layout_names[i] = hf_text_label(builder, hf_layout_name(layout, i));
}

hf_label hf_text_label(hf_builder *builder, hf_text text)
{
    pthread_mutex_lock(&builder->lock);
    uint32_t string = hf_strings_intern(&builder->graph->strings, text);
    pthread_mutex_unlock(&builder->lock);
    return hf_label_of(HF_LABEL_STRING, string);
}

hf_label hf_string_label(hf_builder_thread *thread, hf_object string)
{
    if (!hf_string_length(thread->layout, string))
        return HF_NAME_EMPTY;
    uint32_t node = hf_is_flat_string(thread->layout, string) ? hf_node_of(string) : HF_NONE;
    if (node != HF_NONE)
        return hf_label_of(HF_LABEL_NODE, node);
    hf_write_string(hf_sink_reset(&thread->text), &thread->objects, string);
    return hf_text_label(thread->shared, hf_sink_contents(&thread->text));
}

bool hf_is_private_symbol(const hf_layout *layout, hf_object symbol)
{
    return hf_load32(symbol.bytes + layout->at.symbol.flags) & layout->at.symbol.private_mask;
}

/* A private field of a class, such as #size, has a symbol for its key, but is shown by its name. */
static void write_symbol_key(hf_sink *out, const hf_objects *objects, hf_object symbol)
{
    hf_object name = hf_member(objects, symbol, objects->layout->at.symbol.name);
    uint32_t flags = hf_load32(symbol.bytes + objects->layout->at.symbol.flags);
    bool is_field = flags & objects->layout->at.symbol.class_member_mask;
    if (!is_field)
        hf_sink_puts(out, hf_is_string(objects->layout, name) ? "<symbol " : "<symbol");
    hf_write_string(out, objects, name);
    hf_sink_puts(out, is_field ? "" : ">");
}

hf_label hf_key_label(hf_builder_thread *thread, const char *prefix, hf_object key)
{
    bool is_symbol = key.type == thread->layout->type.symbol;
    if (!is_symbol && !prefix[0])
        return hf_string_label(thread, key);
    hf_sink *text = hf_sink_reset(&thread->text);
    if (is_symbol) {
        write_symbol_key(text, &thread->objects, key);
    } else {
        hf_sink_puts(text, prefix);
        hf_write_string(text, &thread->objects, key);
    }
    return hf_text_label(thread->shared, hf_sink_contents(text));
}

/* The texts of the strings on one page. */
typedef struct {
    hf_sink bytes;
    HF_ARRAY(hf_text) texts;
    HF_ARRAY(uint64_t) hashes;
    hf_indexes nodes;
} page_texts;

HF_INLINES_ALL static void read_texts(void *context, unsigned thread, size_t index, void *slot)
{
    (void)thread;
    const hf_builder *builder = context;
    hf_page *page = &builder->objects.pages[index];
    hf_checked_maps maps = {0};
    page_texts *out = slot;
    out->bytes.length = out->texts.count = out->hashes.count = out->nodes.count = 0;
    uint32_t node = page->first_node;
    HF_FOR_MARKED(pointer, page)
    {
        if (builder->graph->name[node] == hf_label_of(HF_LABEL_NODE, node)) {
            size_t start = out->bytes.length;
            hf_write_string(&out->bytes, &builder->objects,
                            hf_object_on(&builder->objects, &maps, page, pointer));
            HF_PUSH(&out->texts, (hf_text){NULL, out->bytes.length - start});
            HF_PUSH(&out->nodes, node);
        }
        node++;
    }
    const char *next = hf_sink_contents(&out->bytes).data;
    for (size_t i = 0; i < out->texts.count; next += out->texts.items[i++].length) {
        out->texts.items[i].data = next;
        HF_PUSH(&out->hashes, hf_text_hash(out->texts.items[i]));
    }
    /* The maps of all strings are on the read-only pages. */
    if (page->node_count && !hf_is_read_only(page))
        hf_release_page(&page->header);
}

static void add_texts(void *context, void *slot)
{
    enum { AHEAD = 16 };
    hf_graph *graph = ((hf_builder *)context)->graph;
    const page_texts *page = slot;
    for (size_t i = 0; i < page->texts.count; i++) {
        if (i + AHEAD < page->texts.count)
            hf_strings_prefetch(&graph->strings, page->hashes.items[i + AHEAD]);
        graph->name[page->nodes.items[i]] =
            hf_strings_intern_hashed(&graph->strings, page->texts.items[i], page->hashes.items[i]);
    }
}

static void clear_texts(void *slot)
{
    page_texts *page = slot;
    hf_sink_free(&page->bytes);
    hf_free(page->texts.items);
    hf_free(page->hashes.items);
    hf_free(page->nodes.items);
}

/* A string's node has its own name by now, so it is only read. */
static void borrow_names(void *context, size_t first, size_t end)
{
    uint32_t *names = context;
    for (size_t node = first; node < end; node++)
        if (hf_label_kind_of(names[node]) == HF_LABEL_NODE)
            names[node] = names[names[node] & HF_LABEL_MASK];
}

void hf_resolve_node_labels(hf_builder *builder, uint64_t text_bytes, uint64_t text_count)
{
    hf_graph *graph = builder->graph;
    /* Room that is never used costs nothing, but growing would copy all the text. */
    uint64_t later_names = graph->node_count / 2;
    HF_RESERVE(&graph->strings.bytes, graph->strings.bytes.count + text_bytes + 8 * later_names);
    HF_RESERVE(&graph->strings.ends, graph->strings.ends.count + text_count + later_names);
    hf_strings_expect(&graph->strings, text_count);
    hf_run_in_order(
        builder->objects.page_count,
        (hf_ordered_work){read_texts, add_texts, clear_texts, sizeof(page_texts), builder});
    hf_strings_stop_interning(&graph->strings);
    hf_run_ranges(graph->node_count, borrow_names, graph->name);
}

static uint32_t string_of_number(hf_indexes *known, hf_strings *strings, uint32_t number)
{
    while (known->count <= number)
        HF_PUSH(known, HF_NONE);
    if (known->items[number] == HF_NONE) {
        char digits[10];
        size_t start = sizeof digits;
        for (uint32_t rest = number; rest || start == sizeof digits; rest /= 10)
            digits[--start] = (char)('0' + rest % 10);
        known->items[number] =
            hf_strings_append(strings, (hf_text){digits + start, sizeof digits - start});
    }
    return known->items[number];
}

void hf_resolve_edge_labels(hf_builder *builder)
{
    hf_graph *graph = builder->graph;
    uint32_t first_pair = hf_name_weak_entries(builder);
    hf_indexes numbers = {0};
    const uint32_t *edges = graph->edge;
    const uint32_t *node_names = graph->name;
    uint32_t *names = graph->edge_name;
    for (uint32_t edge = 0, end = graph->edge_count; edge < end; edge++) {
        hf_label_kind kind = hf_label_kind_of(names[edge]);
        uint32_t number = names[edge] & HF_LABEL_MASK;
        if (kind == HF_LABEL_STRING || hf_edge_type_has_index(edges[edge] >> HF_NODE_BITS))
            continue;
        names[edge] = kind == HF_LABEL_NODE   ? node_names[number]
                      : kind == HF_LABEL_PAIR ? first_pair + number
                                              : string_of_number(&numbers, &graph->strings, number);
    }
    hf_free(numbers.items);
}
