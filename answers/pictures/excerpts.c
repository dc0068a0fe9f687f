#include "answers/pictures/excerpts.h"

#include "base/path.h"
#include "base/source.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LINES_BEFORE = 3,
    LINES_AFTER = 6,
    MAX_LINE_BYTES = 160,
    MAX_FILE_BYTES = 32 << 20,
    MAX_TOTAL_BYTES = 500000,
};

typedef struct {
    uint32_t file, line;
    double share; /* of its view, at its widest */
} location;

typedef struct {
    hf_strings files;
    HF_ARRAY(double) file_shares;
    HF_ARRAY(location) locations;
    hf_map index; /* of each file and line in `locations` */
} wishes;

static void wish_for(wishes *w, hf_frame frame, double share)
{
    uint32_t file = hf_strings_intern(&w->files, frame.file);
    if (file == w->file_shares.count)
        HF_PUSH(&w->file_shares, 0);
    uint64_t *index = hf_map_slot(&w->index, hf_pair(file, frame.line));
    if (*index == HF_MAP_ABSENT) {
        *index = w->locations.count;
        HF_PUSH(&w->locations, (location){file, frame.line, 0});
    }
    w->locations.items[*index].share = HF_MAX(w->locations.items[*index].share, share);
    w->file_shares.items[file] = HF_MAX(w->file_shares.items[file], share);
}

static void wish_for_view(wishes *w, const hf_page_view *view)
{
    int64_t *widths = hf_profile_widths(view->profile, view->measure);
    for (uint32_t node = 1; node < view->profile->node_count; node++) {
        hf_frame frame = hf_profile_node_frame(view->profile, node);
        if (frame.file.length && frame.line && widths[node])
            wish_for(w, frame, (double)widths[node] / (double)widths[HF_ROOT]);
    }
    hf_free(widths);
}

/* Each file's locations together, so that it is read once. */
static int by_importance(const void *context, uint32_t a, uint32_t b)
{
    const wishes *w = context;
    location first = w->locations.items[a];
    location second = w->locations.items[b];
    int order = HF_ORDER(w->file_shares.items[second.file], w->file_shares.items[first.file]);
    order = order ? order : HF_ORDER(first.file, second.file);
    return order ? order : HF_ORDER(second.share, first.share);
}

static bool is_named_as_source(const char *path)
{
    static const char *const endings[] = {
        ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".vue", ".svelte", ".c",
        ".h",  ".cc",  ".cpp", ".hpp", ".rs", ".go",  ".py",  ".rb",  ".jl",  ".java",
    };
    for (size_t i = 0; i < HF_COUNT(endings); i++)
        if (hf_text_ends(hf_text_of(path), endings[i]))
            return true;
    return false;
}

/* Links are followed first, so that one cannot pass another kind of file off as source. */
static int open_source(const char *path)
{
    char *real = realpath(path, NULL);
    struct stat info;
    bool allowed = real && is_named_as_source(real) && stat(real, &info) == 0 &&
                   S_ISREG(info.st_mode) && info.st_size <= MAX_FILE_BYTES;
    int descriptor = allowed ? open(real, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC) : -1;
    free(real);
    return descriptor;
}

/* The start of each line; none if the file is not to be had. */
static hf_strings read_lines(hf_text file, const char *root)
{
    hf_strings lines = {0};
    char *path = hf_path_is_absolute(file) ? hf_text_copy(file)
                                           : hf_format("%s/%.*s", root, HF_TEXT_ARGS(file));
    int descriptor = open_source(path);
    hf_free(path);
    if (descriptor < 0)
        return lines;
    hf_source *in = hf_source_from_descriptor(descriptor);
    for (hf_text line; hf_source_offset(in) < MAX_FILE_BYTES && hf_source_line(in, &line);)
        hf_strings_append(&lines, hf_text_clip(line, MAX_LINE_BYTES));
    hf_source_close(in);
    return lines;
}

/* Returns about how many bytes it adds to the page. */
static size_t add_excerpt(hf_table *table, hf_text file, uint32_t line, const hf_strings *lines)
{
    static const hf_column column = {"text", NULL, HF_COLUMN_TEXT};
    uint32_t first = line > LINES_BEFORE ? line - LINES_BEFORE : 1;
    hf_table *texts = hf_table_new(&column, 1);
    size_t bytes = file.length + 60;
    for (uint32_t at = first; at <= HF_MIN(line + LINES_AFTER, hf_strings_count(lines)); at++) {
        hf_text text = hf_strings_get(lines, at - 1);
        hf_table_add(texts, (hf_cell[]){hf_cell_text(text)});
        bytes += text.length + 4;
    }
    hf_table_add(table, (hf_cell[]){hf_cell_text(file), hf_cell_integer(line),
                                    hf_cell_integer(first), hf_cell_table(texts)});
    return bytes;
}

static void add_excerpts(hf_table *table, const wishes *w, const char *root, hf_warnings *warnings)
{
    uint32_t *order = hf_sorted_range(w->locations.count, by_importance, w);
    hf_strings lines = {0};
    size_t bytes = 0;
    for (size_t i = 0; i < w->locations.count; i++) {
        if (bytes > MAX_TOTAL_BYTES) {
            hf_warn(warnings, "--embed-source stopped at %s: narrow frames have no source",
                    hf_bytes_text(MAX_TOTAL_BYTES).text);
            break;
        }
        location at = w->locations.items[order[i]];
        hf_text file = hf_strings_get(&w->files, at.file);
        if (i == 0 || at.file != w->locations.items[order[i - 1]].file) {
            hf_strings_clear(&lines);
            lines = read_lines(file, root);
        }
        if (lines.ends.items && at.line <= hf_strings_count(&lines))
            bytes += add_excerpt(table, file, at.line, &lines);
    }
    hf_strings_clear(&lines);
    hf_free(order);
}

hf_table *hf_excerpt_table(const hf_page *page, const char *root, hf_warnings *warnings)
{
    static const hf_column columns[] = {
        {"file", NULL, HF_COLUMN_TEXT},
        {"line", NULL, HF_COLUMN_COUNT},
        {"first", NULL, HF_COLUMN_COUNT},
        {"lines", NULL, HF_COLUMN_TABLE},
    };
    wishes w = {0};
    for (size_t i = 0; i < page->views.count; i++)
        wish_for_view(&w, &page->views.items[i]);
    hf_table *table = hf_table_new(columns, HF_COUNT(columns));
    add_excerpts(table, &w, root, warnings);
    if (!table->row_count)
        hf_warn(warnings, "--embed-source found none of the source files on this machine");
    hf_strings_clear(&w.files);
    hf_map_clear(&w.index);
    hf_free(w.file_shares.items);
    hf_free(w.locations.items);
    return table;
}
