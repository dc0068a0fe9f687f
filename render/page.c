#include "render/page.h"

#include "base/escape.h"
#include "render/document.h"
#include "render/layout.h"
#include "render/palette.h"

extern const hf_text hf_embedded_page_html, hf_embedded_page_css, hf_embedded_label_js,
    hf_embedded_data_js, hf_embedded_dom_js, hf_embedded_tree_js, hf_embedded_graph_js,
    hf_embedded_details_js, hf_embedded_tables_js, hf_embedded_answer_js, hf_embedded_page_js;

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
    }
    for (size_t i = 0; i < page->functions.count; i++)
        hf_table_free(page->functions.items[i].table);
    hf_free(page->views.items);
    hf_free(page->functions.items);
    hf_document_clear(&page->facts);
    *page = (hf_page){0};
}

/* Writes `before`, and then the string or null. */
static void write_string(hf_sink *sink, const char *before, const char *string)
{
    hf_sink_puts(sink, before);
    if (string)
        hf_sink_json(sink, hf_text_of(string));
    else
        hf_sink_puts(sink, "null");
}

/* Starts an array's element with this number. */
static hf_sink *element(hf_sink *sink, size_t index)
{
    if (index)
        hf_sink_putc(sink, ',');
    return sink;
}

static void write_swatches(hf_sink *sink, const char *key, const hf_swatch *swatches, size_t count)
{
    hf_sink_printf(sink, ",\n\"%s\":[", key);
    for (size_t i = 0; i < count; i++)
        hf_sink_printf(element(sink, i), "{\"name\":\"%s\",\"colour\":\"%s\"}", swatches[i].name,
                       swatches[i].colour);
    hf_sink_putc(sink, ']');
}

static void write_frames(hf_sink *sink, const hf_profile *profile)
{
    hf_strings files = {0};
    hf_strings_intern(&files, hf_text_of(""));
    hf_sink_puts(sink, ",\n\"frames\":[");
    for (uint32_t i = 0; i < hf_profile_frame_count(profile); i++) {
        hf_frame frame = hf_profile_frame(profile, i);
        hf_sink_putc(element(sink, i), '[');
        hf_sink_json(sink, hf_text_clip(frame.name, MAX_NAME_BYTES));
        hf_sink_printf(sink, ",%u,%u,%u,%u", (unsigned)frame.kind,
                       hf_strings_intern(&files, hf_text_clip(frame.file, MAX_NAME_BYTES)),
                       frame.line, frame.column);
        if (frame.slot == HF_SLOT_VARIABLE)
            hf_sink_json(element(sink, 1), hf_text_clip(frame.slot_name, MAX_NAME_BYTES));
        hf_sink_putc(sink, ']');
    }
    hf_sink_puts(sink, "],\n\"files\":[");
    for (uint32_t i = 0; i < hf_strings_count(&files); i++) {
        hf_sink_putc(element(sink, i), '[');
        hf_sink_json(sink, hf_strings_get(&files, i));
        hf_sink_putc(sink, ',');
        hf_sink_json(sink, hf_short_path(hf_strings_get(&files, i)));
        hf_sink_putc(sink, ']');
    }
    hf_sink_putc(sink, ']');
    hf_strings_clear(&files);
}

static void write_metric(hf_sink *sink, const hf_metric *metric, const hf_layout *layout)
{
    write_string(sink, "\n{\"name\":", metric->name);
    write_string(sink, ",\"unit\":{\"name\":", metric->unit.name);
    hf_sink_printf(sink, ",\"decimals\":%u},\"self\":[", metric->unit.decimals);
    for (size_t i = 0; i < layout->boxes.count; i++)
        hf_sink_integer(element(sink, i), metric->self[layout->boxes.items[i].node]);
    hf_sink_puts(sink, "]}");
}

static void write_note(hf_sink *sink, const hf_heap_note *note)
{
    hf_sink_putc(sink, '[');
    if (note->object_count || note->retained_bytes || note->example_count) {
        hf_sink_unsigned(sink, note->object_count);
        hf_sink_integer(element(sink, 1), note->retained_bytes);
        hf_sink_integer(element(sink, 2),
                        (note->shared ? MARK_SHARED : 0) | (note->recursive ? MARK_RECURSIVE : 0));
        for (uint32_t i = 0; i < note->example_count; i++) {
            /* Past 53 bits, a number would come out rounded in JavaScript. */
            const char *quote = note->example_ids[i] >> 53 ? "\"" : "";
            hf_sink_puts(element(sink, 3), quote);
            hf_sink_unsigned(sink, note->example_ids[i]);
            hf_sink_puts(sink, quote);
        }
    }
    hf_sink_putc(sink, ']');
}

/* The page numbers its nodes in the order of the layout. */
static void write_sets(hf_sink *sink, const hf_page_view *view, const hf_layout *layout)
{
    uint32_t *number = HF_NEW_ZEROED(uint32_t, view->profile->node_count);
    for (uint32_t i = 0; i < layout->boxes.count; i++)
        number[layout->boxes.items[i].node] = i;
    hf_sink_puts(sink, ",\n\"sets\":{");
    for (size_t i = 0; i < view->sets.count; i++) {
        const hf_page_set *set = &view->sets.items[i];
        hf_sink_printf(element(sink, i), "\"%s-%u\":[", set->table, set->row);
        for (size_t j = 0; j < set->nodes.count; j++)
            hf_sink_unsigned(element(sink, j), number[set->nodes.items[j]]);
        hf_sink_putc(sink, ']');
    }
    hf_sink_putc(sink, '}');
    hf_free(number);
}

static void write_nodes(hf_sink *sink, const hf_page_view *view)
{
    const hf_profile *profile = view->profile;
    hf_layout layout = hf_lay_out(profile, view->measure);
    const hf_box *boxes = layout.boxes.items;
    hf_sink_puts(sink, ",\n\"depth\":[");
    for (size_t i = 0; i < layout.boxes.count; i++)
        hf_sink_unsigned(element(sink, i), boxes[i].depth);
    hf_sink_puts(sink, "],\n\"frame\":[");
    for (size_t i = 0; i < layout.boxes.count; i++)
        hf_sink_unsigned(element(sink, i), profile->frame[boxes[i].node]);
    hf_sink_puts(sink, "],\n\"metrics\":[");
    for (size_t i = 0; i < profile->metrics.count; i++)
        write_metric(element(sink, i), &profile->metrics.items[i], &layout);
    hf_sink_puts(sink, profile->notes ? "],\n\"notes\":[" : "],\n\"notes\":null");
    for (size_t i = 0; profile->notes && i < layout.boxes.count; i++)
        write_note(element(sink, i), &profile->notes[boxes[i].node]);
    hf_sink_puts(sink, profile->notes ? "]" : "");
    write_sets(sink, view, &layout);
    hf_free(layout.boxes.items);
}

static void write_view(hf_sink *sink, const hf_page_view *view)
{
    write_string(sink, "\n{\"key\":", view->key);
    write_string(sink, ",\"name\":", view->name);
    write_string(sink, ",\"remark\":", view->remark);
    write_string(sink, ",\"caveat\":", view->profile->caveat);
    hf_sink_printf(sink,
                   ",\"hasPaths\":%s,\"metric\":%u,\"base\":", view->has_paths ? "true" : "false",
                   view->measure.metric);
    if (view->measure.base == HF_NONE)
        hf_sink_puts(sink, "null");
    else
        hf_sink_unsigned(sink, view->measure.base);
    hf_sink_puts(sink, view->is_inverted ? ",\"isInverted\":true" : ",\"isInverted\":false");
    write_frames(sink, view->profile);
    write_nodes(sink, view);
    hf_sink_putc(sink, '}');
}

static void write_functions(hf_sink *sink, const hf_page *page, const hf_page_functions *functions)
{
    const hf_page_view *view = &page->views.items[functions->view];
    write_string(sink, "\n{\"view\":", view->key);
    write_string(sink, ",\"metric\":", view->profile->metrics.items[functions->metric].name);
    hf_sink_printf(sink, ",\"omitted\":%zu,\"rows\":", functions->table->omitted_count);
    hf_write_json_table(sink, functions->table);
    hf_sink_putc(sink, '}');
}

static void write_data(hf_sink *sink, const hf_page *page)
{
    write_string(sink, "{\"version\":\"" HF_VERSION "\",\"title\":", page->title);
    write_string(sink, ",\"snapshot\":", page->snapshot);
    write_string(sink, ",\"whyOptions\":", page->why_options);
    write_string(sink, ",\"sourceUrl\":", page->source_url);
    write_string(sink, ",\"sourceRoot\":", page->source_root);
    write_swatches(sink, "kinds", hf_kind_swatches, HF_KIND_COUNT);
    write_swatches(sink, "changes", hf_change_swatches, HF_CHANGE_COUNT);
    hf_sink_printf(sink, ",\n\"kindNamed\":{\"group\":%d,\"engine\":%d,\"other\":%d}",
                   HF_KIND_GROUP, HF_KIND_ENGINE, HF_KIND_OTHER);
    hf_sink_puts(sink, ",\n\"views\":[");
    for (size_t i = 0; i < page->views.count; i++)
        write_view(element(sink, i), &page->views.items[i]);
    hf_sink_puts(sink, "],\n\"functions\":[");
    for (size_t i = 0; i < page->functions.count; i++)
        write_functions(element(sink, i), page, &page->functions.items[i]);
    hf_sink_puts(sink, "],\n\"facts\":");
    hf_write_json(sink, &page->facts, &(hf_document_style){.warnings = page->warnings});
    hf_sink_putc(sink, '}');
}

void hf_write_page(hf_sink *sink, const hf_page *page)
{
    const hf_text scripts[] = {
        hf_embedded_label_js,  hf_embedded_data_js,   hf_embedded_dom_js,
        hf_embedded_tree_js,   hf_embedded_graph_js,  hf_embedded_details_js,
        hf_embedded_tables_js, hf_embedded_answer_js, hf_embedded_page_js,
    };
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
    for (size_t i = 0; i < HF_COUNT(scripts); i++)
        hf_sink_write(sink, scripts[i]);
    hf_sink_puts(sink, "</script>\n</body>\n</html>\n");
}
