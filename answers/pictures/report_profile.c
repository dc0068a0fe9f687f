/* The report on a stack profile. */
#include "alloc/sites.h"
#include "answers/pictures/drawing.h"
#include "answers/pictures/report.h"
#include "render/palette.h"

enum { MAX_CALLERS = 4 };

/* By the kind of each site, so that a built-in counts as the code that called it. */
static hf_table *category_table(const hf_sites *sites)
{
    int64_t weights[HF_KIND_COUNT] = {0};
    for (uint32_t site = 0; site < sites->columns.items[0].count; site++)
        weights[hf_profile_frame(sites->stacks, site).kind] += hf_site_weight(sites, 0, site);
    hf_table *table = hf_page_category_table();
    for (size_t kind = 0; kind < HF_KIND_COUNT; kind++)
        hf_table_add(table, (hf_cell[]){hf_cell_string(hf_kind_swatches[kind].name),
                                        hf_cell_integer(weights[kind])});
    return table;
}

static void write_whereabouts(hf_sink *sink, const hf_sites *sites, uint32_t site)
{
    hf_frame frame = hf_profile_frame(sites->stacks, site);
    frame.file = hf_short_path(frame.file);
    hf_frame_write_location(sink, frame);
    hf_indexes callers = hf_site_callers(sites, site);
    for (size_t i = 0; i < HF_MIN(callers.count, MAX_CALLERS); i++) {
        if (i == 0 && sink->length)
            hf_sink_puts(sink, ", ");
        hf_sink_puts(sink, i ? " ‹ " : "called from ");
        hf_sink_write(sink, hf_profile_frame(sites->stacks, callers.items[i]).name);
    }
    hf_free(callers.items);
}

static hf_table *biggest_table(const hf_sites *sites)
{
    hf_table *table = hf_page_biggest_table();
    hf_indexes ranked = hf_sites_changed(sites, HF_NOT_FOUND, 0);
    hf_sink prose = {0};
    hf_sink text = {0};
    for (size_t i = 0; i < HF_MIN(ranked.count, HF_PAGE_BIGGEST); i++) {
        uint32_t site = ranked.items[i];
        hf_frame frame = hf_profile_frame(sites->stacks, site);
        write_whereabouts(hf_sink_reset(&prose), sites, site);
        hf_frame_write(hf_sink_reset(&text), frame);
        hf_table_add(table,
                     (hf_cell[]){hf_cell_text(frame.name), hf_cell_text(hf_sink_contents(&prose)),
                                 hf_cell_text(hf_sink_contents(&text)),
                                 hf_cell_integer(hf_site_weight(sites, 0, site))});
    }
    hf_sink_free(&text);
    hf_sink_free(&prose);
    hf_free(ranked.items);
    return table;
}

void hf_report_profile(hf_page *page, const hf_request *request, const hf_profile *profile)
{
    hf_page_view view = {
        .key = "stacks",
        .name = "Stacks",
        .remark = "Each function is under its caller, as wide as it and all that it calls.",
        .measure = hf_chosen_measure(request, profile),
    };
    hf_page_add_view(page, request, view, profile, HF_PAGE_STACK_NODES);
    hf_page_add_functions(page, profile);
    hf_sites sites = {0};
    hf_sites_add(&sites, profile, view.measure.metric);
    hf_document_table(&page->facts, "categories", NULL, category_table(&sites));
    hf_document_table(&page->facts, "biggest", NULL, biggest_table(&sites));
    hf_sites_clear(&sites);
}
