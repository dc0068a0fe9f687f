#include "heapsnap/retainers/path.h"

#include "heapsnap/pairs.h"
#include "heapsnap/values.h"

#include <inttypes.h>

enum { LONGEST_PERIOD = 8, MOST_RUNS = 40 };

static const hf_column step_columns[] = {
    {"edge", "Edge", HF_COLUMN_TEXT},
    {"class", "Class", HF_COLUMN_TEXT},
    {"id", "Id", HF_COLUMN_ID},
    {"repeat", "Repeat", HF_COLUMN_COUNT},
    {"location", "Location", HF_COLUMN_TEXT},
};

/* A step that is shown. */
typedef struct {
    uint32_t step, noun;
    hf_slot slot;
    uint64_t likeness; /* equal for hops that read the same */
} hop;

/* `period` hops, `repeat` times over. */
typedef struct {
    size_t start, period, repeat;
} run;

typedef struct {
    hf_path_writer *writer;
    const hf_reach *reach;
    const hf_graph *graph;
    HF_ARRAY(hop) hops;
    HF_ARRAY(run) runs;
    uint32_t example; /* a step, if the path ends in a gap; else HF_NONE */
    hf_path out;
    hf_sink edge, location;
} tracer;

void hf_path_writer_clear(hf_path_writer *writer)
{
    hf_nouns_clear(&writer->nouns);
    hf_slot_cache_clear(&writer->slots);
}

void hf_path_clear(hf_path *path)
{
    hf_sink_free(&path->text);
    hf_table_free(path->steps);
    hf_free(path->placed.items);
    hf_free(path->weak_steps.items);
    *path = (hf_path){0};
}

uint32_t hf_step_of(const hf_reach *reach, uint32_t node)
{
    for (uint32_t step = 0; step < reach->count; step++)
        if (reach->steps[step].node == node)
            return step;
    return HF_NONE;
}

static void write_origin(hf_sink *out, const tracer *t, const hf_indexes *chain)
{
    const hf_program *program = t->reach->program;
    hf_anchor anchor = hf_step_anchor(t->reach, t->reach->steps[HF_LAST(chain)]);
    if (chain->count > 1)
        anchor.file =
            hf_file_of_edge(program, anchor, t->reach->steps[chain->items[chain->count - 2]].edge);
    if (anchor.file != HF_NONE) {
        hf_write_location(out, program->files, hf_describe_file(program->files, anchor.file).path,
                          0);
        if (anchor.type == HF_ANCHOR_SOURCE)
            hf_sink_printf(out, " > %.*s", HF_TEXT_ARGS(hf_fixed_frame(HF_FRAME_SOURCE).name));
        return;
    }
    const char *name = hf_anchor_name(anchor.type);
    for (size_t i = chain->count - 1;
         i-- > 0 && program->roles[t->reach->steps[chain->items[i]].node] == HF_ROLE_ROOT;)
        name = hf_root_name(t->graph, t->reach->steps[chain->items[i]].node);
    hf_sink_puts(out, name);
}

/* `repeats` is whether the step shown before it is of its noun. */
static bool is_shown(const hf_program *program, uint32_t node, hf_slot slot, bool repeats)
{
    switch (program->roles[node]) {
    case HF_ROLE_VALUE:
    case HF_ROLE_DOM:
        return !hf_is_part_of_holder(program, node, slot);
    case HF_ROLE_STORE:
    case HF_ROLE_SCOPE:
    case HF_ROLE_ROOT:
    case HF_ROLE_BROWSER:
        return false;
    default: /* once for each stretch of the engine's */
        return !repeats;
    }
}

/* Functions are always named, since the variable after one is in its scope. */
static bool names_its_noun(const hf_path_writer *writer, hf_slot slot, uint32_t noun)
{
    return slot.type == HF_SLOT_NONE || writer->nouns.all.items[noun].colour == HF_KIND_FUNCTION;
}

static bool key_of_step(hf_pair_key *out, const hf_reach *reach, hf_step step)
{
    const hf_graph *graph = reach->program->graph;
    return step.parent != HF_NONE && hf_is_pair_edge(graph, step.edge) &&
           hf_key_of_pair(out, graph, reach->steps[step.parent].node, step.edge);
}

hf_wording hf_wording_of(hf_path_writer *writer, const hf_reach *reach, uint32_t step,
                         uint64_t before)
{
    const hf_program *program = reach->program;
    const hf_graph *graph = program->graph;
    hf_step at = reach->steps[step];
    if (at.parent == HF_NONE) {
        hf_anchor anchor = hf_step_anchor(reach, at);
        bool is_plain_file = anchor.file != HF_NONE && anchor.type != HF_ANCHOR_SOURCE;
        return (hf_wording){hf_pair(anchor.file, is_plain_file ? HF_NONE : anchor.type), true};
    }
    if (writer->internals) {
        uint32_t edge_name =
            hf_edge_has_index(graph, at.edge) ? HF_NONE : graph->edge_name[at.edge];
        uint32_t name = hf_node_is_string(graph, at.node) ? HF_NONE : graph->name[at.node];
        return (hf_wording){hf_pair(edge_name, name), true};
    }
    if (program->roles[at.node] == HF_ROLE_ROOT)
        return (hf_wording){hf_mix(at.node), true}; /* it names the start of the path */
    hf_slot slot = hf_slot_of(&writer->slots, reach, step);
    uint32_t noun = hf_noun_of(&writer->nouns, program, at.node);
    uint64_t hash = hf_mix(hf_pair(slot.name, slot.type));
    hf_pair_key key;
    if (key_of_step(&key, reach, at))
        hash ^= hf_text_hash(key.name);
    if (names_its_noun(writer, slot, noun))
        hash = hf_mix(hash + writer->nouns.all.items[noun].name + 1);
    return (hf_wording){hash, is_shown(program, at.node, slot, hash == before)};
}

static bool is_name(hf_slot slot)
{
    return slot.name != HF_NONE || slot.type == HF_SLOT_BOUND;
}

static void find_hops(tracer *t, const hf_indexes *chain)
{
    hf_path_writer *w = t->writer;
    for (size_t i = chain->count - 1; i-- > 0;) {
        uint32_t index = chain->items[i];
        hf_step step = t->reach->steps[index];
        hf_slot slot = hf_slot_of(&w->slots, t->reach, index);
        uint32_t noun = hf_noun_of(&w->nouns, t->reach->program, step.node);
        bool repeats = t->hops.count && HF_LAST(&t->hops).noun == noun;
        bool shows = is_shown(t->reach->program, step.node, slot, repeats);
        t->out.is_lasting &= !shows || is_name(slot);
        if (!w->internals && i > 0 && !shows)
            continue;
        uint64_t likeness = hf_pair(slot.name != HF_NONE ? slot.name : noun, slot.type);
        if (w->internals && !hf_edge_has_index(t->graph, step.edge))
            likeness = hf_pair(t->graph->edge_name[step.edge], HF_NONE);
        HF_PUSH(&t->hops, (hop){index, noun, slot, likeness});
    }
}

static run longest_run(const tracer *t, size_t start)
{
    const hop *hops = t->hops.items;
    run best = {start, 1, 1};
    for (size_t period = 1; period <= LONGEST_PERIOD; period++) {
        size_t end = start + period;
        while (end < t->hops.count && hops[end].likeness == hops[end - period].likeness)
            end++;
        size_t repeat = end <= t->hops.count ? (end - start) / period : 0;
        if (repeat >= HF_FEWEST_REPEATS && repeat * period >= best.repeat * best.period + period)
            best = (run){start, period, repeat};
    }
    return best;
}

/* In `byPin[4821]` of a plain object, the index is data. */
static bool shows_index(const tracer *t, hf_step step)
{
    uint32_t holder = t->reach->steps[step.parent].node;
    return hf_edge_type_of(t->graph, step.edge) == HF_EDGE_ELEMENT &&
           (t->reach->program->show_strings || !hf_is_index_a_key(t->graph, holder, step.edge));
}

static void write_raw_edge(hf_sink *out, const tracer *t, hf_step step, bool repeated)
{
    bool shows_all = t->reach->program->show_strings;
    hf_sink_puts(out, " > ");
    if (!hf_edge_has_index(t->graph, step.edge))
        hf_sink_write(out, hf_text_clip(shows_all ? hf_edge_text(t->graph, step.edge)
                                                  : hf_public_edge_name(t->graph, step.edge),
                                        100));
    else if (repeated ||
             (hf_edge_type_of(t->graph, step.edge) == HF_EDGE_ELEMENT && !shows_index(t, step)))
        hf_frame_write_slot(out, (hf_frame){.slot = HF_SLOT_ELEMENT});
    else
        hf_sink_printf(out, "[%" PRIu32 "]", t->graph->edge_name[step.edge]);
    hf_sink_puts(out, ": ");
    if (hf_node_is_string(t->graph, step.node) || t->graph->type[step.node] == HF_NODE_REGEXP)
        hf_sink_write(out, hf_node_class(t->writer->heap, step.node));
    else if (shows_all)
        hf_sink_write(out, hf_text_clip(hf_node_text(t->graph, step.node), 100));
    else
        hf_write_public_node_name(out, t->graph, step.node);
}

static void write_access(hf_sink *out, const tracer *t, hop h, bool repeated)
{
    hf_step step = t->reach->steps[h.step];
    hf_pair_key key;
    if (h.slot.type == HF_SLOT_ELEMENT && t->writer->exact && !repeated && shows_index(t, step)) {
        hf_sink_printf(out, "[%" PRIu32 "]", t->graph->edge_name[step.edge]);
    } else if (h.slot.type == HF_SLOT_WEAK_VALUE && key_of_step(&key, t->reach, step)) {
        bool from_table = hf_edge_type_of(t->graph, step.edge) == HF_EDGE_PAIR_TABLE;
        hf_sink_puts(out, from_table ? ".get(" : " > (its value in a WeakMap");
        if (from_table && !key.name.length)
            hf_sink_puts(out, "key");
        else if (from_table)
            hf_write_public_class(out, t->graph, hf_text_clip(key.name, 60), false);
        hf_sink_putc(out, ')');
    } else {
        bool is_access = h.slot.type == HF_SLOT_PROPERTY || h.slot.type == HF_SLOT_ELEMENT ||
                         h.slot.type == HF_SLOT_KEY;
        hf_sink_puts(out, is_access || h.slot.type == HF_SLOT_NONE ? "" : " > ");
        hf_write_slot(out, t->graph, h.slot);
    }
}

/* Says whether it named the noun. */
static bool write_hop(hf_sink *out, const tracer *t, hop h, bool repeated)
{
    if (t->writer->internals) {
        write_raw_edge(out, t, t->reach->steps[h.step], repeated);
        return true;
    }
    write_access(out, t, h, repeated);
    hf_text noun = hf_noun_name(&t->writer->nouns, h.noun);
    if (!names_its_noun(t->writer, h.slot, h.noun))
        return false;
    hf_frame frame = hf_noun_frame(&t->writer->nouns, t->graph, h.noun);
    bool same_name = frame.type == HF_FRAME_FUNCTION &&
                     hf_text_equal(frame.class_name, hf_graph_string(t->graph, h.slot.name));
    hf_sink_puts(out, same_name ? "()" : " > ");
    hf_sink_write(out, same_name ? (hf_text){0} : noun);
    return true;
}

static hf_text without_separator(hf_text text)
{
    (void)hf_text_consume(&text, " > ");
    return text;
}

static void note_hop(tracer *t, hop h)
{
    hf_step step = t->reach->steps[h.step];
    hf_noun noun = t->writer->nouns.all.items[h.noun];
    bool in_source =
        noun.location != HF_NONE &&
        hf_kind_of_script(hf_location_path(t->graph, noun.location)) != HF_KIND_RUNTIME_CODE;
    if (in_source)
        HF_PUSH(&t->out.placed, step.node);
    if (h.slot.type == HF_SLOT_WEAK_VALUE && hf_is_pair_edge(t->graph, step.edge))
        HF_PUSH(&t->out.weak_steps, h.step);
}

static void add_step(tracer *t, hf_text edge, uint32_t node, size_t repeat)
{
    const hf_heap *heap = t->writer->heap;
    hf_write_graph_location(hf_sink_reset(&t->location), &heap->files, t->graph,
                            t->graph->location[node]);
    hf_table_add(t->out.steps,
                 (hf_cell[]){hf_cell_text(edge), hf_cell_text(hf_node_class(heap, node)),
                             hf_cell_integer((int64_t)hf_node_id(t->graph, node)),
                             hf_cell_integer((int64_t)repeat),
                             hf_cell_optional(hf_sink_contents(&t->location))});
}

static void write_run(tracer *t, run r)
{
    hf_sink *text = &t->out.text;
    bool named = false;
    hf_sink_reset(&t->edge);
    for (size_t i = 0; i < r.period; i++) {
        named = write_hop(&t->edge, t, t->hops.items[r.start + i], r.repeat > 1);
        note_hop(t, t->hops.items[r.start + i]);
    }
    hf_text edge = hf_sink_contents(&t->edge);
    t->out.is_lasting &= r.repeat == 1;
    if (r.repeat > 1)
        hf_sink_printf(text, " (%.*s ×%s)", HF_TEXT_ARGS(without_separator(edge)),
                       hf_count_text((int64_t)r.repeat).text);
    else if (r.start == 0 && hf_text_ends(hf_sink_contents(text), ")") && hf_text_starts(edge, "."))
        hf_sink_printf(text, " > %.*s", HF_TEXT_ARGS(hf_text_drop(edge, 1))); /* a global */
    else
        hf_sink_write(text, edge);

    size_t end = r.start + r.period * r.repeat;
    hop last = t->hops.items[end - 1];
    if (end == t->hops.count && !named && t->example == HF_NONE)
        hf_sink_printf(text, ": %.*s", HF_TEXT_ARGS(hf_noun_name(&t->writer->nouns, last.noun)));
    add_step(t, without_separator(edge), t->reach->steps[last.step].node, r.repeat);
}

/* A long walk down a tree has no period; its two ends are what matter. */
static void write_runs(tracer *t)
{
    size_t count = t->runs.count;
    for (size_t i = 0; i < count; i++) {
        if (count > MOST_RUNS && i == MOST_RUNS / 2) {
            size_t resume = count - MOST_RUNS / 2;
            size_t end = t->runs.items[resume].start;
            size_t skipped = end - t->runs.items[i].start;
            hf_sink_printf(&t->out.text, " (… ×%s)", hf_count_text((int64_t)skipped).text);
            add_step(t, hf_text_of("…"), t->reach->steps[t->hops.items[end - 1].step].node,
                     skipped);
            i = resume;
        }
        write_run(t, t->runs.items[i]);
    }
}

static void write_gap(tracer *t)
{
    uint32_t node = t->reach->steps[t->example].node;
    uint32_t noun = hf_noun_of(&t->writer->nouns, t->reach->program, node);
    hf_sink_printf(&t->out.text, " (…): %.*s", HF_TEXT_ARGS(hf_noun_name(&t->writer->nouns, noun)));
    note_hop(t, (hop){.step = t->example, .noun = noun});
    add_step(t, hf_text_of("…"), node, 1);
}

hf_path hf_path_below(hf_path_writer *writer, const hf_reach *reach, uint32_t fork,
                      uint32_t example)
{
    tracer t = {
        .writer = writer, .reach = reach, .graph = reach->program->graph, .example = example};
    uint32_t step = fork;
    t.out.steps = hf_table_new(step_columns, HF_COUNT(step_columns));
    hf_indexes chain = {0};
    do
        HF_PUSH(&chain, step);
    while ((step = reach->steps[step].parent) != HF_NONE);
    write_origin(&t.out.text, &t, &chain);
    add_step(&t, hf_sink_contents(&t.out.text), reach->steps[HF_LAST(&chain)].node, 1);

    hf_anchor anchor = hf_step_anchor(reach, reach->steps[HF_LAST(&chain)]);
    t.out.is_lasting = anchor.type != HF_ANCHOR_ENGINE && anchor.type != HF_ANCHOR_UNREACHABLE;
    find_hops(&t, &chain);
    for (size_t start = 0; start < t.hops.count;
         start += HF_LAST(&t.runs).period * HF_LAST(&t.runs).repeat)
        HF_PUSH(&t.runs, longest_run(&t, start));
    write_runs(&t);
    if (example != HF_NONE)
        write_gap(&t);
    hf_free(chain.items);
    hf_free(t.hops.items);
    hf_free(t.runs.items);
    hf_sink_free(&t.edge);
    hf_sink_free(&t.location);
    return t.out;
}

hf_path hf_path_to(hf_path_writer *writer, const hf_reach *reach, uint32_t step)
{
    return hf_path_below(writer, reach, step, HF_NONE);
}
