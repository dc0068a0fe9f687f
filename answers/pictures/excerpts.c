#include "answers/pictures/excerpts.h"

#include "answers/pictures/source_lines.h"
#include "base/bits.h"
#include "base/path.h"

enum { MAX_TOTAL_BYTES = 500000, MOST_VARIABLES = 200 };

/*
 * A narrower frame gets only a few lines of source, and its name is not looked for in its holder's
 * code.
 */
#define WIDE_SHARE 0.002

typedef enum { WISH_BLOCK, WISH_CITED_LINE, WISH_VARIABLE, WISH_CAPTURED_VARIABLE } wish_type;

typedef struct {
    wish_type type;
    uint32_t file, line; /* for a variable, those of its scope */
    hf_strings names;    /* the variable; or the calls and fields that take up a block's frames */
    double share;        /* of its view, at its widest */
} wish;

typedef struct {
    hf_strings files, keys;
    HF_ARRAY(double) file_shares;
    HF_ARRAY(wish) all;
    size_t variable_count;
} wishes;

/* The result is valid until the next call. `variable` is empty for the other kinds. */
static wish *wish_for(wishes *w, wish_type type, hf_frame place, hf_text variable, double share)
{
    uint32_t file = hf_strings_intern(&w->files, place.file);
    if (file == w->file_shares.count)
        HF_PUSH(&w->file_shares, 0);
    char *key = hf_format("%u %u %.*s", file, place.line, HF_TEXT_ARGS(variable));
    uint32_t index = hf_strings_intern(&w->keys, hf_text_of(key));
    hf_free(key);
    if (index == w->all.count)
        HF_PUSH(&w->all, (wish){.type = type, .file = file, .line = place.line});
    wish *made = &w->all.items[index];
    made->share = HF_MAX(made->share, share);
    w->file_shares.items[file] = HF_MAX(w->file_shares.items[file], share);
    if (variable.length)
        hf_strings_intern(&made->names, variable);
    return made;
}

/* A wide frame is a variable of its parent's scope, or else a name to look for in its code. */
static void wish_for_part(wishes *w, hf_frame parent, hf_frame part, double share)
{
    if (!parent.file.length)
        return;
    if (part.slot == HF_SLOT_VARIABLE && w->variable_count++ < MOST_VARIABLES)
        wish_for(w, parent.type == HF_FRAME_FUNCTION ? WISH_CAPTURED_VARIABLE : WISH_VARIABLE,
                 parent, part.slot_name, share);
    if (parent.line)
        hf_strings_intern(&wish_for(w, WISH_BLOCK, parent, hf_text_of(""), share)->names,
                          part.type == HF_FRAME_CALL ? part.name : part.slot_name);
}

static void wish_for_view(wishes *w, const hf_page_view *view)
{
    const hf_profile *tree = view->profile;
    int64_t *widths = hf_profile_widths(tree, view->measure);
    for (uint32_t node = 1; node < tree->node_count; node++) {
        if (!widths[node])
            continue;
        hf_frame frame = hf_profile_node_frame(tree, node);
        double share = (double)widths[node] / (double)widths[HF_ROOT];
        if (frame.file.length && frame.line)
            wish_for(w, WISH_BLOCK, frame, hf_text_of(""), share);
        if (share >= WIDE_SHARE && !view->is_inverted)
            wish_for_part(w, hf_profile_node_frame(tree, tree->parent[node]), frame, share);
    }
    hf_free(widths);
}

/*
 * Wide frames come before narrow ones. Within each group, the frames of one file stay together, so
 * that the file is seldom read twice.
 */
static int by_importance(const void *context, uint32_t i, uint32_t j)
{
    const wishes *w = context;
    const wish *a = &w->all.items[i];
    const wish *b = &w->all.items[j];
    int order = HF_ORDER(b->share >= WIDE_SHARE, a->share >= WIDE_SHARE);
    order = order ? order : HF_ORDER(w->file_shares.items[b->file], w->file_shares.items[a->file]);
    order = order ? order : HF_ORDER(a->file, b->file);
    return order ? order : HF_ORDER(b->share, a->share);
}

static hf_indexes choose_lines(uint32_t *marked, hf_source_file *source, const wish *wanted)
{
    *marked = wanted->line;
    if (wanted->type == WISH_CITED_LINE)
        return hf_lines_around(source, wanted->line, 3, 3);
    if (wanted->type == WISH_BLOCK)
        return wanted->share >= WIDE_SHARE ? hf_lines_of_block(source, wanted->line, &wanted->names)
                                           : hf_lines_around(source, wanted->line, 3, 6);
    return hf_lines_of_variable(marked, source,
                                (hf_variable_query){hf_strings_get(&wanted->names, 0), wanted->line,
                                                    wanted->type == WISH_CAPTURED_VARIABLE});
}

/* Returns about how many bytes it adds to the page. */
static size_t add_excerpt(hf_table *table, hf_text path, hf_source_file *source, const wish *wanted)
{
    static const hf_column columns[] = {{"number", NULL, HF_COLUMN_COUNT},
                                        {"text", NULL, HF_COLUMN_TEXT}};
    uint32_t marked = 0;
    hf_indexes numbers = choose_lines(&marked, source, wanted);
    if (!numbers.count)
        return 0;
    hf_table *lines = hf_table_new(columns, HF_COUNT(columns));
    size_t bytes = path.length + 80;
    for (size_t i = 0; i < numbers.count; i++) {
        hf_text text = hf_strings_get(&source->lines, numbers.items[i] - 1);
        hf_table_add(lines, (hf_cell[]){hf_cell_integer(numbers.items[i]), hf_cell_text(text)});
        bytes += text.length + 25;
    }
    hf_table_add(table, (hf_cell[]){hf_cell_text(path), hf_cell_integer(wanted->line),
                                    wanted->type >= WISH_VARIABLE
                                        ? hf_cell_text(hf_strings_get(&wanted->names, 0))
                                        : HF_CELL_NULL,
                                    hf_cell_integer(marked), hf_cell_table(lines)});
    hf_free(numbers.items);
    return bytes;
}

static hf_source_file read_source(hf_text file, const char *root)
{
    char *path = hf_path_is_absolute(file) ? hf_text_copy(file)
                                           : hf_format("%s/%.*s", root, HF_TEXT_ARGS(file));
    hf_source_file source = hf_source_file_read(path);
    hf_free(path);
    return source;
}

static void add_excerpts(hf_table *table, const wishes *w, const char *root, hf_warnings *warnings)
{
    uint32_t *order = hf_sorted_range(w->all.count, by_importance, w);
    hf_bits *too_large = hf_bits_new(w->file_shares.count);
    hf_source_file source = {0};
    size_t bytes = 0;
    bool found_any = false;
    for (size_t i = 0; i < w->all.count && bytes <= MAX_TOTAL_BYTES; i++) {
        const wish *wanted = &w->all.items[order[i]];
        hf_text file = hf_strings_get(&w->files, wanted->file);
        if (i == 0 || wanted->file != w->all.items[order[i - 1]].file) {
            hf_source_file_clear(&source);
            source = read_source(file, root);
        }
        if (source.is_too_large && hf_bits_claim(too_large, wanted->file))
            hf_warn(warnings, "--embed-source left out %.*s, which is larger than %d MiB",
                    HF_TEXT_ARGS(file), HF_MAX_SOURCE_BYTES >> 20);
        found_any |= source.is_too_large || hf_strings_count(&source.lines);
        bytes += add_excerpt(table, file, &source, wanted);
    }
    if (bytes > MAX_TOTAL_BYTES)
        hf_warn(warnings, "--embed-source stopped at %s: narrow frames have no source",
                hf_bytes_text(MAX_TOTAL_BYTES).text);
    if (!found_any)
        hf_warn(warnings, "--embed-source found none of the source files on this machine");
    hf_source_file_clear(&source);
    hf_free(too_large);
    hf_free(order);
}

hf_table *hf_excerpt_table(const hf_page *page, const char *root, hf_warnings *warnings)
{
    static const hf_column columns[] = {
        {"file", NULL, HF_COLUMN_TEXT},     {"line", NULL, HF_COLUMN_COUNT},
        {"variable", NULL, HF_COLUMN_TEXT}, {"marked", NULL, HF_COLUMN_COUNT},
        {"lines", NULL, HF_COLUMN_TABLE},
    };
    wishes w = {0};
    for (size_t i = 0; i < page->views.count; i++)
        wish_for_view(&w, &page->views.items[i]);
    for (size_t i = 0; i < page->citations.count; i++) {
        hf_page_citation cited = page->citations.items[i];
        wish_for(&w, WISH_CITED_LINE,
                 (hf_frame){.file = hf_text_of(cited.file), .line = cited.line}, hf_text_of(""), 1);
    }
    hf_table *table = hf_table_new(columns, HF_COUNT(columns));
    add_excerpts(table, &w, root, warnings);
    for (size_t i = 0; i < w.all.count; i++)
        hf_strings_clear(&w.all.items[i].names);
    hf_strings_clear(&w.files);
    hf_strings_clear(&w.keys);
    hf_free(w.file_shares.items);
    hf_free(w.all.items);
    return table;
}
