/* Objects far outnumber their distinct lists of properties, so labels are worked out per list. */
#include "heapsnap/devtools/shapes.h"

#include "base/privacy.h"
#include "base/sort.h"
#include "heapsnap/names/names.h"

enum { LABEL_UNITS = 120, RAREST_KEPT = 1000 };

typedef struct {
    const hf_graph *graph;
    hf_strings lists; /* each an array of string indexes */
    hf_indexes counts;
    uint32_t object_count;
} census;

void hf_shape_labels_clear(hf_shape_labels *labels)
{
    hf_strings_clear(&labels->labels);
    hf_strings_clear(&labels->property_names);
    hf_free(labels->properties.items);
    hf_free(labels->property_ends.items);
    *labels = (hf_shape_labels){0};
}

static size_t property_count(const census *c, uint32_t list)
{
    return hf_strings_get(&c->lists, list).length / sizeof(uint32_t);
}

static hf_text property_name(const census *c, uint32_t list, size_t position)
{
    uint32_t name = 0;
    memcpy(&name, hf_strings_get(&c->lists, list).data + position * sizeof name, sizeof name);
    return hf_graph_string(c->graph, name);
}

static void take_census(census *c, uint32_t *list_of)
{
    const hf_graph *graph = c->graph;
    hf_indexes names = {0};
    for (uint32_t node = 0; node < graph->node_count; node++) {
        if (!hf_is_plain_object(graph, node))
            continue;
        names.count = 0;
        HF_FOR_EDGES (edge, graph, node)
            if (hf_edge_type_of(graph, edge) == HF_EDGE_PROPERTY &&
                graph->word[graph->edge_name[edge]] != HF_WORD_PROTO)
                HF_PUSH(&names, graph->edge_name[edge]);
        hf_text bytes = {(const char *)names.items, names.count * sizeof *names.items};
        uint32_t list = list_of[node] = hf_strings_intern(&c->lists, bytes);
        if (list == c->counts.count)
            HF_PUSH(&c->counts, 0);
        c->counts.items[list]++;
        c->object_count++;
    }
    hf_free(names.items);
}

/* As JSON.stringify does it, which escapes less than our JSON writer. */
static void write_quoted(hf_sink *out, hf_text name)
{
    static const char special[] = "\"\\\b\f\n\r\t";
    static const char letters[] = "\"\\bfnrt";
    hf_sink_putc(out, '"');
    for (size_t i = 0; i < name.length; i++) {
        const char *found = name.data[i] ? strchr(special, name.data[i]) : NULL;
        if (found)
            hf_sink_printf(out, "\\%c", letters[found - special]);
        else if ((unsigned char)name.data[i] < ' ')
            hf_sink_printf(out, "\\u%04x", name.data[i]);
        else
            hf_sink_putc(out, name.data[i]);
    }
    hf_sink_putc(out, '"');
}

static void write_property(hf_sink *out, hf_text name)
{
    bool ambiguous = false;
    for (size_t i = 0; i < name.length; i++)
        ambiguous |= hf_is_one_of(name.data[i], ",'\"{}");
    if (ambiguous)
        write_quoted(out, name);
    else
        hf_sink_write(out, name);
}

/* Returns how many properties the label has room for. */
static size_t write_label(hf_sink *label, const census *c, uint32_t list)
{
    hf_sink_puts(hf_sink_reset(label), "{");
    size_t used = 0;
    for (size_t units = 1; used < property_count(c, list); used++) {
        size_t before = label->length;
        size_t separator = before > 1 ? 2 : 0;
        hf_sink_write(label, (hf_text){", ", separator});
        write_property(label, property_name(c, list, used));
        units += hf_utf16_length(hf_text_drop(hf_sink_contents(label), before));
        if (separator && units - separator > LABEL_UNITS) {
            label->length = before;
            break;
        }
    }
    hf_sink_putc(label, '}');
    return used;
}

static int by_count(const void *counts, uint32_t a, uint32_t b)
{
    return HF_ORDER(((const uint32_t *)counts)[b], ((const uint32_t *)counts)[a]);
}

/* Unlike DevTools', the label that is shown hides the keys that are data. */
static void keep_label(hf_shape_labels *out, const census *c, uint32_t list, hf_sink *scratch)
{
    size_t used = write_label(scratch, c, list);
    hf_sink_puts(hf_sink_reset(scratch), "{");
    for (size_t i = 0; i < used; i++) {
        hf_text name = property_name(c, list, i);
        HF_PUSH(&out->properties, hf_strings_intern(&out->property_names, name));
        hf_sink_puts(scratch, i ? ", " : "");
        bool shows = out->as_devtools ? hf_is_spelled_as_key(name) : hf_is_own_key(c->graph, name);
        write_property(scratch, shows ? name : hf_text_of(HF_HIDDEN_NAME));
    }
    hf_sink_putc(scratch, '}');
    hf_strings_append(&out->labels, hf_sink_contents(scratch));
    HF_PUSH(&out->property_ends, (uint32_t)out->properties.count);
}

static void choose_labels(hf_shape_labels *out, const census *c)
{
    hf_strings candidates = {0};
    uint32_t *counts = HF_NEW_ZEROED(uint32_t, c->counts.count);
    uint32_t *first_list = HF_NEW(uint32_t, c->counts.count);
    hf_sink label = {0};
    for (uint32_t list = 0; list < c->counts.count; list++) {
        if (write_label(&label, c, list) == 0)
            continue;
        uint32_t candidate = hf_strings_intern(&candidates, hf_sink_contents(&label));
        if (counts[candidate] == 0)
            first_list[candidate] = list;
        counts[candidate] += c->counts.items[list];
    }
    hf_indexes kept = {0};
    for (uint32_t i = 0; i < hf_strings_count(&candidates); i++)
        if (counts[i] >= 2 && (uint64_t)counts[i] * RAREST_KEPT >= c->object_count)
            HF_PUSH(&kept, i);
    hf_sort(kept.items, kept.count, by_count, counts);
    for (size_t i = 0; i < kept.count; i++)
        keep_label(out, c, first_list[kept.items[i]], &label);
    hf_free(kept.items);
    hf_sink_free(&label);
    hf_free(first_list);
    hf_free(counts);
    hf_strings_clear(&candidates);
}

typedef struct {
    const hf_shape_labels *labels;
    uint32_t *available;   /* per property name: how often the object has it */
    uint32_t *first_label; /* per property name: a list of the labels that start with it */
    uint32_t *next_label;
    hf_indexes present;
} matcher;

static uint32_t label_start(const hf_shape_labels *labels, uint32_t label)
{
    return label ? labels->property_ends.items[label - 1] : 0;
}

/* How many properties the label has, or 0 unless the object has them all. */
static uint32_t match(matcher *m, uint32_t label)
{
    const uint32_t *properties = m->labels->properties.items + label_start(m->labels, label);
    uint32_t count = m->labels->property_ends.items[label] - label_start(m->labels, label);
    uint32_t taken = 0;
    while (taken < count && m->available[properties[taken]])
        m->available[properties[taken++]]--;
    for (uint32_t i = 0; i < taken; i++)
        m->available[properties[i]]++;
    return taken == count ? count : 0;
}

static uint32_t best_label(matcher *m, const census *c, uint32_t list)
{
    m->present.count = 0;
    for (size_t i = 0; i < property_count(c, list); i++) {
        uint32_t name = hf_strings_find(&m->labels->property_names, property_name(c, list, i));
        if (name != HF_NONE && m->available[name]++ == 0)
            HF_PUSH(&m->present, name);
    }
    uint32_t best = HF_NONE;
    uint32_t best_count = 1;
    for (size_t i = 0; i < m->present.count; i++) {
        for (uint32_t label = m->first_label[m->present.items[i]]; label != HF_NONE;
             label = m->next_label[label]) {
            uint32_t count = match(m, label);
            if (count > best_count || (count == best_count && label < best)) {
                best = label;
                best_count = count;
            }
        }
    }
    for (size_t i = 0; i < m->present.count; i++)
        m->available[m->present.items[i]] = 0;
    return best;
}

/* Each list's label. The caller frees it. */
static uint32_t *match_lists(const census *c, const hf_shape_labels *labels)
{
    uint32_t name_count = hf_strings_count(&labels->property_names);
    matcher m = {labels,
                 HF_NEW_ZEROED(uint32_t, name_count),
                 hf_new_indexes(name_count),
                 HF_NEW(uint32_t, labels->property_ends.count),
                 {0}};
    for (uint32_t label = 0; label < labels->property_ends.count; label++) {
        uint32_t *first = &m.first_label[labels->properties.items[label_start(labels, label)]];
        m.next_label[label] = *first;
        *first = label;
    }
    uint32_t *label_of_list = HF_NEW(uint32_t, c->counts.count);
    for (uint32_t list = 0; list < c->counts.count; list++)
        label_of_list[list] = best_label(&m, c, list);
    hf_free(m.available);
    hf_free(m.first_label);
    hf_free(m.next_label);
    hf_free(m.present.items);
    return label_of_list;
}

void hf_label_plain_objects(uint32_t *label_of, const hf_graph *graph, hf_shape_labels *labels,
                            bool chosen)
{
    census c = {.graph = graph};
    take_census(&c, label_of);
    if (!chosen)
        choose_labels(labels, &c);
    uint32_t *label_of_list = match_lists(&c, labels);
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (hf_is_plain_object(graph, node))
            label_of[node] = label_of_list[label_of[node]];
    hf_free(label_of_list);
    hf_strings_clear(&c.lists);
    hf_free(c.counts.items);
}
