#include "answers/pictures/page.h"

#include "alloc/functions.h"
#include "answers/pictures/drawing.h"
#include "answers/pictures/excerpts.h"
#include "answers/suggest.h"
#include "base/path.h"
#include "heapsnap/owners/labels.h"
#include "heapsnap/select/steps.h"

#include <stdlib.h>
#include <strings.h>

/*
 * Whether the URL starts with a scheme that runs no code. Without any scheme, a file's name from
 * the heap could supply one.
 */
static bool has_harmless_scheme(const char *url)
{
    static const char *const running[] = {"javascript:", "vbscript:", "data:", "blob:"};
    size_t length =
        strspn(url, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-.");
    for (size_t i = 0; i < HF_COUNT(running); i++)
        if (strncasecmp(url, running[i], strlen(running[i])) == 0)
            return false;
    return length > 0 && url[length] == ':';
}

static bool has_known_placeholders(const char *url)
{
    static const char *const known[] = {"{path}", "{relative}", "{line}", "{column}"};
    for (const char *brace = strchr(url, '{'); brace; brace = strchr(brace + 1, '{')) {
        size_t i = 0;
        while (i < HF_COUNT(known) && !hf_text_starts(hf_text_of(brace), known[i]))
            i++;
        if (i == HF_COUNT(known))
            return false;
    }
    return strstr(url, "{path}") || strstr(url, "{relative}");
}

hf_status hf_check_page_options(const hf_request *request, hf_error *err)
{
    const char *url = request->page.source_url;
    if (!url || (has_harmless_scheme(url) && has_known_placeholders(url)))
        return HF_OK;
    return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                   "--source-url %s\nFor example: 'vscode://file{path}:{line}', or "
                   "'https://github.com/OWNER/REPO/blob/main/{relative}#L{line}'.",
                   has_harmless_scheme(url)
                       ? "needs {path} or {relative}, and knows only those, {line} and {column}"
                       : "must start with the scheme of a site or an editor");
}

static void renumber_set(hf_page_set *set, const hf_profile *whole, const uint32_t *node_of)
{
    size_t kept = 0;
    for (size_t i = 0; i < set->nodes.count; i++) {
        uint32_t node = set->nodes.items[i];
        while (set->rises && node != HF_ROOT && node_of[node] == HF_NONE)
            node = whole->parent[node];
        if (node_of[node] != HF_NONE)
            set->nodes.items[kept++] = node_of[node];
    }
    set->nodes.count = kept;
}

/*
 * The number that tells each kept frame from siblings of the same name. A heap's notes have those
 * numbers from before its tree was focused or compared. The caller frees the result.
 */
static uint32_t *kept_namesakes(const hf_profile *pruned, const hf_profile *whole,
                                const uint32_t *node_of)
{
    uint32_t *kept = HF_NEW_ZEROED(uint32_t, pruned->node_count);
    uint32_t *numbers = whole->notes ? NULL : hf_namesake_numbers(whole);
    for (uint32_t node = 0; node < whole->node_count; node++)
        if (node_of[node] != HF_NONE)
            kept[node_of[node]] = whole->notes ? whole->notes[node].namesake : numbers[node];
    hf_free(numbers);
    return kept;
}

void hf_page_add_view(hf_page *page, const hf_request *request, hf_page_view view,
                      const hf_profile *profile, uint32_t max_nodes)
{
    /* The reader can switch metrics, so a frame that matters by any of them stays. */
    size_t count = view.measure.base == HF_NONE ? profile->metrics.count : 1;
    hf_measure *measures = HF_NEW(hf_measure, count);
    for (uint32_t i = 0; i < count; i++)
        measures[i] = count == 1 ? view.measure : (hf_measure){i, HF_NONE};
    hf_pruning pruning =
        hf_chosen_pruning(request, (hf_pruning){.max_nodes = max_nodes, .max_depth = 1000});
    pruning.node_of = HF_NEW(uint32_t, profile->node_count);
    for (size_t i = 0; i < view.sets.count; i++)
        for (size_t j = 0; view.sets.items[i].is_spared && j < view.sets.items[i].nodes.count; j++)
            HF_PUSH(&pruning.spared, view.sets.items[i].nodes.items[j]);
    view.profile = hf_profile_prune(profile, measures, count, pruning);
    view.namesakes = kept_namesakes(view.profile, profile, pruning.node_of);
    for (size_t i = 0; i < view.sets.count; i++)
        renumber_set(&view.sets.items[i], profile, pruning.node_of);
    HF_PUSH(&page->views, view);
    hf_free(pruning.spared.items);
    hf_free(pruning.node_of);
    hf_free(measures);
}

void hf_page_add_functions(hf_page *page, const hf_profile *profile)
{
    uint32_t count = (uint32_t)profile->metrics.count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t metric = (profile->default_metric + i) % count;
        hf_table *table = hf_function_table(profile, metric);
        hf_table_limit(table, i < 2 ? HF_PAGE_TABLE_ROWS : HF_PAGE_TABLE_ROWS / 10);
        HF_PUSH(&page->functions,
                (hf_page_functions){(uint32_t)page->views.count - 1, metric, table});
    }
}

hf_table *hf_page_category_table(void)
{
    static const hf_column columns[] = {{"name", NULL, HF_COLUMN_TEXT},
                                        {"weight", NULL, HF_COLUMN_COUNT}};
    return hf_table_new(columns, HF_COUNT(columns));
}

hf_table *hf_page_biggest_table(void)
{
    static const hf_column columns[] = {
        {"name", NULL, HF_COLUMN_TEXT},
        {"words", NULL, HF_COLUMN_TEXT},
        {"frame", NULL, HF_COLUMN_TEXT},
        {"weight", NULL, HF_COLUMN_COUNT},
    };
    return hf_table_new(columns, HF_COUNT(columns));
}

static void write_page(hf_sink *sink, const void *page)
{
    hf_write_page(sink, page);
}

/* The profiled machine's folder need not exist here. The caller frees it. */
static char *source_root(const hf_request *request)
{
    const char *given = request->page.source_root ? request->page.source_root : ".";
    char *resolved = hf_path_is_absolute(hf_text_of(given)) ? NULL : realpath(given, NULL);
    char *root = hf_format("%s", resolved ? resolved : given);
    free(resolved);
    return root;
}

hf_status hf_page_write(hf_page *page, const hf_request *request, hf_error *err)
{
    char *title = hf_drawing_title(request);
    char *root = source_root(request);
    char *path = hf_drawing_path(request, ".html");
    if (request->page.embeds_source)
        hf_document_table(&page->facts, "excerpts", NULL,
                          hf_excerpt_table(page, root, request->warnings));
    hf_sink why = {0};
    hf_sink_puts(&why, "heapflame why");
    hf_write_reading_options(&why, request, "why");
    hf_sink_putc(&why, '\0');
    page->why_command = why.data;
    page->path_separator = HF_PATH_SEPARATOR;
    page->namesake_mark = HF_NAMESAKE_MARK;
    page->shell = hf_users_shell();
    page->title = title;
    page->source_url = request->page.source_url;
    /* The page is passed on, so it names this machine's folder only if its links need that. */
    page->source_root = page->source_url || request->page.source_root ? root : NULL;
    page->warnings = request->warnings;
    hf_status status = hf_drawing_write(request, path, write_page, page, err);
    hf_sink_free(&why);
    hf_free(path);
    hf_free(root);
    hf_free(title);
    return status;
}
