#include "render/page.h"

#include "base/escape.h"
#include "render/document.h"
#include "render/label.h"
#include "render/layout.h"
#include "render/palette.h"
#include "render/unit.h"

#include <inttypes.h>
#include <stdio.h>

extern const hf_text hf_embedded_page_html, hf_embedded_page_css, hf_embedded_report_js;

/*
 * Nothing may be fetched. The nonce is no secret, since equal input gives equal output: it is there
 * because, unlike 'unsafe-inline', it leaves handler attributes and javascript: links forbidden.
 */
#define NONCE "heapflame"
#define POLICY                                                                                     \
    "default-src 'none'; script-src 'nonce-" NONCE "'; style-src 'nonce-" NONCE "'; "              \
    "base-uri 'none'; form-action 'none'"

enum { MAX_NAME_BYTES = 4000, MARK_SHARED = 1, MARK_RECURSIVE = 2 };

void hf_page_clear(hf_page *page)
{
    for (size_t i = 0; i < page->views.count; i++) {
        hf_page_view *view = &page->views.items[i];
        hf_profile_free(view->profile);
        for (size_t j = 0; j < view->sets.count; j++)
            hf_free(view->sets.items[j].nodes.items);
        hf_free(view->sets.items);
        hf_free(view->namesakes);
    }
    for (size_t i = 0; i < page->functions.count; i++)
        hf_table_free(page->functions.items[i].table);
    for (size_t i = 0; i < page->citations.count; i++)
        hf_free(page->citations.items[i].file);
    hf_free(page->citations.items);
    hf_free(page->views.items);
    hf_free(page->functions.items);
    hf_document_clear(&page->facts);
    *page = (hf_page){0};
}

static void put_swatches(hf_json_writer *json, const char *key, const hf_swatch *swatches,
                         size_t count)
{
    hf_put_array(json, key, HF_JSON_TIGHT);
    for (size_t i = 0; i < count; i++) {
        hf_put_object(json, NULL, HF_JSON_TIGHT);
        hf_put_string(json, "name", swatches[i].name);
        hf_put_string(json, "colour", swatches[i].colour);
        hf_put_end(json);
    }
    hf_put_end(json);
}

static void put_frames(hf_json_writer *json, const hf_profile *profile)
{
    hf_strings files = {0};
    hf_strings_intern(&files, hf_text_of(""));
    hf_put_array(json, "frames", HF_JSON_TIGHT);
    for (uint32_t i = 0; i < hf_profile_frame_count(profile); i++) {
        hf_frame frame = hf_profile_frame(profile, i);
        hf_put_array(json, NULL, HF_JSON_TIGHT);
        hf_put_text(json, NULL, hf_text_clip(frame.name, MAX_NAME_BYTES));
        hf_put_integer(json, NULL, frame.kind);
        hf_put_integer(json, NULL,
                       hf_strings_intern(&files, hf_text_clip(frame.file, MAX_NAME_BYTES)));
        hf_put_integer(json, NULL, frame.line);
        hf_put_integer(json, NULL, frame.column);
        if (frame.slot == HF_SLOT_VARIABLE)
            hf_put_text(json, NULL, hf_text_clip(frame.slot_name, MAX_NAME_BYTES));
        hf_put_end(json);
    }
    hf_put_end(json);
    hf_put_array(json, "files", HF_JSON_TIGHT);
    for (uint32_t i = 0; i < hf_strings_count(&files); i++) {
        hf_put_array(json, NULL, HF_JSON_TIGHT);
        hf_put_text(json, NULL, hf_strings_get(&files, i));
        hf_put_text(json, NULL, hf_short_path(hf_strings_get(&files, i)));
        hf_put_end(json);
    }
    hf_put_end(json);
    hf_strings_clear(&files);
}

static void put_metric(hf_json_writer *json, const hf_metric *metric, const hf_layout *layout)
{
    hf_put_object(json, NULL, HF_JSON_TIGHT);
    hf_put_string(json, "name", metric->name);
    hf_put_unit(json, "unit", metric->unit);
    hf_put_array(json, "self", HF_JSON_TIGHT);
    for (size_t i = 0; i < layout->boxes.count; i++)
        hf_put_integer(json, NULL, metric->self[layout->boxes.items[i].node]);
    hf_put_end(json);
    hf_put_end(json);
}

static void put_note(hf_json_writer *json, const hf_heap_note *note)
{
    hf_put_array(json, NULL, HF_JSON_TIGHT);
    if (note->object_count || note->retained_bytes || note->example_count) {
        hf_put_integer(json, NULL, note->object_count);
        hf_put_integer(json, NULL, note->retained_bytes);
        hf_put_integer(json, NULL,
                       (note->shared ? MARK_SHARED : 0) | (note->recursive ? MARK_RECURSIVE : 0));
        for (uint32_t i = 0; i < note->example_count; i++) {
            /* Past 53 bits, a number would come out rounded in JavaScript. */
            const char *quote = note->example_ids[i] >> 53 ? "\"" : "";
            hf_sink_printf(hf_put_value(json, NULL), "%s%" PRIu64 "%s", quote, note->example_ids[i],
                           quote);
        }
    }
    hf_put_end(json);
}

/* The page numbers its nodes in the order of the layout. */
static void put_sets(hf_json_writer *json, const hf_page_view *view, const hf_layout *layout)
{
    uint32_t *number = HF_NEW_ZEROED(uint32_t, view->profile->node_count);
    for (uint32_t i = 0; i < layout->boxes.count; i++)
        number[layout->boxes.items[i].node] = i;
    hf_put_object(json, "sets", HF_JSON_TIGHT);
    for (size_t i = 0; i < view->sets.count; i++) {
        const hf_page_set *set = &view->sets.items[i];
        char *key = hf_format("%s-%u", set->table, set->row);
        hf_put_array(json, key, HF_JSON_TIGHT);
        for (size_t j = 0; j < set->nodes.count; j++)
            hf_put_integer(json, NULL, number[set->nodes.items[j]]);
        hf_put_end(json);
        hf_free(key);
    }
    hf_put_end(json);
    hf_free(number);
}

static void put_namesakes(hf_json_writer *json, const hf_page_view *view, const hf_layout *layout)
{
    hf_put_object(json, "namesakes", HF_JSON_TIGHT);
    for (size_t i = 0; i < layout->boxes.count; i++) {
        char key[24];
        uint32_t number = view->namesakes[layout->boxes.items[i].node];
        if (number && snprintf(key, sizeof key, "%zu", i) > 0)
            hf_put_integer(json, key, number);
    }
    hf_put_end(json);
}

static void put_nodes(hf_json_writer *json, const hf_page_view *view)
{
    const hf_profile *profile = view->profile;
    hf_layout layout = hf_lay_out(profile, view->measure);
    const hf_box *boxes = layout.boxes.items;
    hf_put_array(json, "depth", HF_JSON_TIGHT);
    for (size_t i = 0; i < layout.boxes.count; i++)
        hf_put_integer(json, NULL, boxes[i].depth);
    hf_put_end(json);
    hf_put_array(json, "frame", HF_JSON_TIGHT);
    for (size_t i = 0; i < layout.boxes.count; i++)
        hf_put_integer(json, NULL, profile->frame[boxes[i].node]);
    hf_put_end(json);
    hf_put_array(json, "metrics", HF_JSON_LINES);
    for (size_t i = 0; i < profile->metrics.count; i++)
        put_metric(json, &profile->metrics.items[i], &layout);
    hf_put_end(json);
    if (profile->notes) {
        hf_put_array(json, "notes", HF_JSON_TIGHT);
        for (size_t i = 0; i < layout.boxes.count; i++)
            put_note(json, &profile->notes[boxes[i].node]);
        hf_put_end(json);
    } else {
        hf_put_string(json, "notes", NULL);
    }
    put_sets(json, view, &layout);
    put_namesakes(json, view, &layout);
    hf_free(layout.boxes.items);
}

static void put_view(hf_json_writer *json, const hf_page_view *view)
{
    hf_put_object(json, NULL, HF_JSON_LINES);
    hf_put_string(json, "key", view->key);
    hf_put_string(json, "name", view->name);
    hf_put_string(json, "remark", view->remark);
    hf_put_string(json, "caveat", view->profile->caveat);
    hf_put_boolean(json, "hasPaths", view->has_paths);
    hf_put_integer(json, "metric", view->measure.metric);
    if (view->measure.base == HF_NONE)
        hf_put_string(json, "base", NULL);
    else
        hf_put_integer(json, "base", view->measure.base);
    hf_put_boolean(json, "isInverted", view->is_inverted);
    put_frames(json, view->profile);
    put_nodes(json, view);
    hf_put_end(json);
}

static void put_functions(hf_json_writer *json, const hf_page *page,
                          const hf_page_functions *functions)
{
    const hf_page_view *view = &page->views.items[functions->view];
    hf_put_object(json, NULL, HF_JSON_TIGHT);
    hf_put_string(json, "view", view->key);
    hf_put_string(json, "metric", view->profile->metrics.items[functions->metric].name);
    hf_put_integer(json, "omitted", (int64_t)functions->table->omitted_count);
    hf_put_table(json, "rows", functions->table);
    hf_put_end(json);
}

static void put_mark(hf_json_writer *json, const char *key, int bit, const char *sign)
{
    hf_put_object(json, key, HF_JSON_TIGHT);
    hf_put_integer(json, "bit", bit);
    hf_put_string(json, "sign", sign);
    hf_put_end(json);
}

static void put_legend(hf_json_writer *json)
{
    put_swatches(json, "kinds", hf_kind_swatches, HF_KIND_COUNT);
    put_swatches(json, "changes", hf_change_swatches, HF_CHANGE_COUNT);
    hf_put_array(json, "changeShares", HF_JSON_TIGHT);
    for (size_t i = 0; i < HF_COUNT(hf_change_shares); i++)
        hf_sink_printf(hf_put_value(json, NULL), "%.17g", hf_change_shares[i]);
    hf_put_end(json);
    hf_put_object(json, "kindNamed", HF_JSON_TIGHT);
    hf_put_integer(json, "group", HF_KIND_GROUP);
    hf_put_integer(json, "engine", HF_KIND_ENGINE);
    hf_put_integer(json, "other", HF_KIND_OTHER);
    hf_put_end(json);
    hf_put_object(json, "marks", HF_JSON_TIGHT);
    put_mark(json, "shared", MARK_SHARED, HF_MARK_SHARED);
    put_mark(json, "recursive", MARK_RECURSIVE, HF_MARK_RECURSIVE);
    hf_put_end(json);
    hf_put_unit(json, "bytes", HF_UNIT_BYTES);
}

static void put_quoting(hf_json_writer *json, const hf_quoting *quoting)
{
    hf_put_object(json, NULL, HF_JSON_TIGHT);
    hf_put_string(json, "quote", quoting->quote);
    hf_put_string(json, "only", quoting->only);
    hf_put_string(json, "never", quoting->never);
    hf_put_array(json, "escapes", HF_JSON_TIGHT);
    for (size_t i = 0; i < HF_MOST_SHELL_ESCAPES && quoting->escapes[i].character; i++) {
        hf_put_array(json, NULL, HF_JSON_TIGHT);
        hf_put_string(json, NULL, quoting->escapes[i].character);
        hf_put_string(json, NULL, quoting->escapes[i].replacement);
        hf_put_end(json);
    }
    hf_put_end(json);
    hf_put_boolean(json, "doublesBackslashes", quoting->doubles_backslashes);
    hf_put_end(json);
}

/* What the page needs to write the `why` command for any frame. */
static void put_command_syntax(hf_json_writer *json, const hf_page *page)
{
    hf_put_string(json, "whyCommand", page->why_command);
    hf_put_array(json, "quotings", HF_JSON_TIGHT);
    for (const hf_quoting *const *quoting = hf_quotings_of(page->shell); *quoting; quoting++)
        put_quoting(json, *quoting);
    hf_put_end(json);
    hf_put_object(json, "targets", HF_JSON_TIGHT);
    hf_put_string(json, "separator", page->path_separator);
    hf_put_string(json, "namesake", page->namesake_mark);
    hf_put_text(json, "implied", hf_fixed_frame(HF_FRAME_APP).name);
    hf_put_end(json);
}

static void write_data(hf_sink *sink, const hf_page *page)
{
    hf_json_writer json = {.sink = sink};
    hf_put_object(&json, NULL, HF_JSON_TIGHT);
    hf_put_string(&json, "version", HF_VERSION);
    hf_put_string(&json, "title", page->title);
    hf_put_string(&json, "snapshot", page->snapshot);
    put_command_syntax(&json, page);
    hf_put_string(&json, "sourceUrl", page->source_url);
    hf_put_string(&json, "sourceRoot", page->source_root);
    put_legend(&json);
    hf_put_array(&json, "views", HF_JSON_TIGHT);
    for (size_t i = 0; i < page->views.count; i++)
        put_view(&json, &page->views.items[i]);
    hf_put_end(&json);
    hf_put_array(&json, "functions", HF_JSON_TIGHT);
    for (size_t i = 0; i < page->functions.count; i++)
        put_functions(&json, page, &page->functions.items[i]);
    hf_put_end(&json);
    hf_put_document(&json, "facts", &page->facts,
                    &(hf_document_style){.warnings = page->warnings, .lists_suggestions = true});
    hf_put_end(&json);
}

void hf_write_page(hf_sink *sink, const hf_page *page)
{
    hf_sink_puts(sink, "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                       "<meta http-equiv=\"Content-Security-Policy\" content=\"" POLICY "\">\n"
                       "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                       "<title>");
    hf_sink_xml(sink, hf_text_of(page->title));
    hf_sink_puts(sink, " · heapflame</title>\n<style nonce=\"" NONCE "\">\n");
    hf_sink_write(sink, hf_embedded_page_css);
    hf_sink_puts(sink, "</style>\n</head>\n<body>\n");
    hf_sink_write(sink, hf_embedded_page_html);
    hf_sink_puts(sink, "<script id=\"data\" type=\"application/json\">");
    write_data(sink, page);
    hf_sink_puts(sink, "</script>\n<script nonce=\"" NONCE "\">\n");
    hf_sink_write(sink, hf_embedded_report_js);
    hf_sink_puts(sink, "</script>\n</body>\n</html>\n");
}
