/* `tree`: the flamegraph as a table, from one frame down. */
#include "alloc/tree.h"
#include "alloc/levels.h"
#include "answers/answers.h"
#include "answers/inspect/selection.h"
#include "answers/load/session.h"
#include "answers/load/view.h"
#include "answers/output.h"
#include "answers/profiles/answers.h"
#include "answers/suggest.h"
#include "heapsnap/select/frames.h"
#include "heapsnap/select/steps.h"

enum { SCREENFUL = 20, DEEP_SCREENFUL = 50, MOST_LEVELS = 64, LEAST_PERCENT = 1 };

static const hf_column total_columns[] = {
    {"path", NULL, HF_COLUMN_TEXT},        {"bytes", NULL, HF_COLUMN_WEIGHT},
    {"own_bytes", NULL, HF_COLUMN_WEIGHT}, {"retained_bytes", NULL, HF_COLUMN_BYTES},
    {"count", NULL, HF_COLUMN_COUNT},      {"metric", NULL, HF_COLUMN_TEXT},
    {"unit", NULL, HF_COLUMN_TEXT},        {"caveat", NULL, HF_COLUMN_TEXT},
};

static const hf_column row_columns[] = {
    {"label", NULL, HF_COLUMN_TEXT},       {"target", NULL, HF_COLUMN_TEXT},
    {"bytes", "Size", HF_COLUMN_WEIGHT},   {NULL, "Share", HF_COLUMN_PERCENT},
    {"own_bytes", NULL, HF_COLUMN_WEIGHT}, {"retained_bytes", "Retained", HF_COLUMN_BYTES},
    {"count", "Count", HF_COLUMN_COUNT},   {"depth", NULL, HF_COLUMN_COUNT},
    {NULL, "Inside", HF_COLUMN_TEXT},      {"location", "Location", HF_COLUMN_TEXT},
};

typedef struct {
    const hf_request *request;
    const hf_profile *profile;
    const hf_metric *metric;
    int64_t *totals, *widths; /* which differ where a weight is negative */
    uint32_t *namesakes;
    hf_indexes found; /* the target's frames; if there are several, they are the first level */
    int64_t total, width;
    hf_sink path; /* their target */
} subtree;

static uint32_t only_frame(const subtree *s)
{
    return s->found.count == 1 ? s->found.items[0] : HF_NONE;
}

static hf_heap_note note_of(const subtree *s, uint32_t node)
{
    return s->profile->notes && node != HF_NONE ? s->profile->notes[node] : (hf_heap_note){0};
}

/* A file, a package or a call is no object, so it retains nothing. */
static hf_cell retained_cell(hf_heap_note note)
{
    return note.object_count ? hf_cell_integer(note.retained_bytes) : HF_CELL_NULL;
}

static hf_cell count_cell(hf_heap_note note)
{
    return note.object_count ? hf_cell_integer(note.object_count) : HF_CELL_NULL;
}

static void add_row(hf_table *table, const subtree *s, hf_level_row row)
{
    hf_frame frame = hf_profile_node_frame(s->profile, row.node);
    hf_heap_note note = note_of(s, row.node);
    hf_sink target = {0};
    hf_sink step = {0};
    hf_sink location = {0};
    hf_write_numbered_target(&target, s->profile, row.node, s->namesakes);
    hf_sink_repeat(&step, ' ', 2 * (size_t)(row.level - 1));
    bool is_match = row.level == 1 && only_frame(s) == HF_NONE;
    hf_sink_write(&step, is_match ? hf_sink_contents(&target) : frame.name);
    if (!is_match && s->namesakes[row.node])
        hf_sink_printf(&step, HF_NAMESAKE_MARK "%u", s->namesakes[row.node]);
    frame.file = hf_short_path(frame.file);
    if (frame.kind != HF_KIND_GROUP)
        hf_frame_write_location(&location, frame);
    hf_table_add(table,
                 (hf_cell[]){hf_cell_text(frame.name), hf_cell_text(hf_sink_contents(&target)),
                             hf_cell_integer(s->totals[row.node]),
                             hf_cell_percent(s->widths[row.node], s->width),
                             hf_cell_integer(s->metric->self[row.node]), retained_cell(note),
                             count_cell(note), hf_cell_integer(row.level),
                             hf_cell_text(hf_sink_contents(&step)),
                             hf_cell_optional(hf_sink_contents(&location))});
    hf_sink_free(&target);
    hf_sink_free(&step);
    hf_sink_free(&location);
}

static hf_table *table_of(const subtree *s, const hf_levels *listed, uint32_t levels)
{
    size_t limit = hf_row_limit(s->request, levels > 1 ? DEEP_SCREENFUL : SCREENFUL);
    hf_table *table = hf_table_new(row_columns, HF_COUNT(row_columns));
    table->unit = s->metric->unit;
    for (size_t i = 0; i < listed->rows.count; i++) {
        if (listed->rows.items[i].level > levels)
            continue;
        if (table->row_count < limit)
            add_row(table, s, listed->rows.items[i]);
        else
            table->omitted_count++;
    }
    return table;
}

static void say_total(hf_document *out, const subtree *s)
{
    uint32_t node = only_frame(s);
    hf_unit unit = s->metric->unit;
    hf_text path = hf_sink_contents(&s->path);
    hf_heap_note note = note_of(s, node);
    int64_t own = node == HF_NONE ? 0 : s->metric->self[node];
    hf_sink prose = {0};
    hf_sink_printf(&prose, "%s in ", hf_weight_text(s->total, unit).text);
    if (node == HF_NONE)
        hf_sink_printf(&prose, "%s frames that match ",
                       hf_count_text((int64_t)s->found.count).text);
    hf_document_say(out, HF_PART_HEADLINE, "%.*s%.*s", HF_TEXT_ARGS(hf_sink_contents(&prose)),
                    HF_TEXT_ARGS(path));

    hf_sink_printf(hf_sink_reset(&prose), "%s of all",
                   hf_percent_text(s->width, s->widths[HF_ROOT]).text);
    if (own)
        hf_sink_printf(&prose, "; %s is its own", hf_weight_text(own, unit).text);
    if (note.object_count)
        hf_sink_printf(&prose, "; %s %s %s", hf_count_text(note.object_count).text,
                       note.object_count == 1 ? "object retains" : "objects retain",
                       hf_bytes_text(note.retained_bytes).text);
    if (node != HF_ROOT)
        hf_document_say(out, HF_PART_LINE, "%.*s", HF_TEXT_ARGS(hf_sink_contents(&prose)));
    if (s->profile->caveat && (node == HF_ROOT || !s->profile->notes))
        hf_document_say(out, HF_PART_LINE, "%s", s->profile->caveat);
    hf_sink_free(&prose);
    hf_document_fields(out, NULL, total_columns, HF_COUNT(total_columns),
                       (hf_cell[]){hf_cell_text(path), hf_cell_integer(s->total),
                                   hf_cell_integer(own), retained_cell(note), count_cell(note),
                                   hf_cell_string(s->metric->name), hf_cell_string(unit.name),
                                   hf_cell_string(s->profile->caveat)},
                       unit);
}

static bool is_worth_opening(const subtree *s, uint32_t node)
{
    hf_frame frame = hf_profile_node_frame(s->profile, node);
    return s->totals[node] != s->metric->self[node] && frame.kind != HF_KIND_ENGINE &&
           frame.type != HF_FRAME_ENGINE && frame.type != HF_FRAME_UNREACHABLE;
}

/* The end of the widest branch that is shown, or else the objects themselves. */
static void suggest_next(hf_document *out, const subtree *s, const hf_levels *listed)
{
    const hf_request *request = s->request;
    uint32_t next = HF_NONE;
    for (size_t i = 0; i < listed->rows.count; i++) {
        uint32_t node = listed->rows.items[i].node;
        if ((next == HF_NONE ? listed->rows.items[i].level == 1
                             : s->profile->parent[node] == next) &&
            is_worth_opening(s, node))
            next = node;
    }
    hf_sink target = {0};
    if (next != HF_NONE) {
        hf_write_numbered_target(&target, s->profile, next, s->namesakes);
        hf_document_say(out, HF_PART_PARAGRAPH,
                        "To look inside a row, add \" > \" and its name to the target:");
        hf_suggest(out, request, "tree", request->files.items[0], hf_sink_contents(&target));
    } else if (note_of(s, only_frame(s)).object_count) {
        hf_document_say(out, HF_PART_PARAGRAPH, "To list the objects:");
        hf_suggest(out, request, "objects", request->files.items[0], hf_sink_contents(&s->path));
    }
    hf_sink_free(&target);
}

static hf_levels list_frames(const subtree *s, uint32_t levels, double least_percent)
{
    hf_indexes children = {0};
    for (uint32_t node = 1; node < s->profile->node_count; node++)
        if (s->profile->parent[node] == only_frame(s))
            HF_PUSH(&children, node);
    int64_t least =
        least_percent >= 100 ? s->width : (int64_t)((double)s->width * least_percent / 100);
    hf_levels listed = hf_list_levels(s->profile, only_frame(s) == HF_NONE ? &s->found : &children,
                                      (hf_level_options){s->widths, levels, least});
    hf_free(children.items);
    return listed;
}

static void describe(hf_document *out, subtree *s)
{
    const hf_request *request = s->request;
    for (size_t i = 0; i < s->found.count; i++) {
        s->total += s->totals[s->found.items[i]];
        s->width += s->widths[s->found.items[i]];
    }
    if (only_frame(s) == HF_NONE)
        hf_sink_puts(&s->path, request->target);
    else
        hf_write_numbered_target(&s->path, s->profile, only_frame(s), s->namesakes);
    say_total(out, s);

    uint32_t levels = (uint32_t)HF_GIVEN_OR(request->depth, 1);
    bool wants_all = hf_is_for_machines(request) || (request->limit.given && !request->limit.value);
    double least_percent = HF_GIVEN_OR(request->drawing.min_percent, wants_all ? 0 : LEAST_PERCENT);
    hf_levels listed = list_frames(s, levels, least_percent);
    if (levels > 1)
        hf_document_table(out, "descendants", "", table_of(s, &listed, levels));
    if (levels == 1 || hf_is_for_machines(request))
        hf_document_table(out, "children", "", table_of(s, &listed, 1));
    if (listed.hides_narrow)
        hf_document_say(out, HF_PART_LINE,
                        "Inner frames under %g%% are left out (--min-percent 0 shows them).",
                        least_percent);
    suggest_next(out, s, &listed);
    hf_free(listed.rows.items);
}

/* `heap` is NULL if the profile is of stacks. */
static hf_status answer_for(hf_document *out, const hf_request *request, const hf_profile *profile,
                            hf_heap *heap, hf_error *err)
{
    subtree s = {.request = request, .profile = profile};
    uint32_t metric = 0;
    hf_status status = hf_choose_metric(&metric, request, profile, err);
    if (status == HF_OK && !request->target)
        HF_PUSH(&s.found, HF_ROOT);
    else if (status == HF_OK)
        status = heap ? hf_find_holders(&s.found, request, heap, request->target, err)
                      : hf_find_frames(&s.found, profile, hf_text_of(request->target), err);
    if (status == HF_OK) {
        s.metric = &profile->metrics.items[metric];
        s.totals = hf_profile_totals(profile, metric);
        s.widths = hf_profile_widths(profile, (hf_measure){metric, HF_NONE});
        s.namesakes = hf_namesake_numbers(profile);
        describe(out, &s);
    }
    hf_free(s.found.items);
    hf_free(s.totals);
    hf_free(s.widths);
    hf_free(s.namesakes);
    hf_sink_free(&s.path);
    return status;
}

hf_status hf_answer_tree(hf_answer *out, const hf_request *request, hf_error *err)
{
    if (request->depth.given && (request->depth.value < 1 || request->depth.value > MOST_LEVELS))
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET, "--depth takes a number from 1 to %d",
                       MOST_LEVELS);
    hf_view_type view = HF_VIEW_USUAL;
    hf_status status = hf_input_borrow(&out->input, request, request->files.items[0], err);
    if (status == HF_OK)
        status = hf_choose_view(&view, request, &out->input, err);
    if (status != HF_OK)
        return status;
    hf_heap *heap = out->input.heap;
    if (!heap)
        return answer_for(&out->document, request, out->input.profile, NULL, err);
    if (view != HF_VIEW_ALLOCATIONS)
        return answer_for(&out->document, request, hf_chosen_owners(request, heap)->profile, heap,
                          err);
    hf_profile *stacks = NULL;
    status = hf_view_allocations(&stacks, request, heap, err);
    if (status == HF_OK)
        status = answer_for(&out->document, request, stacks, NULL, err);
    hf_profile_free(stacks);
    return status;
}
