#include "answers/pictures/report_sampled.h"

#include "answers/pictures/report.h"
#include "answers/pictures/verdict_facts.h"

enum { MAX_FINDINGS = 200 };

static hf_table *memory_table(const hf_sampled *sampled)
{
    hf_table *table = hf_new_memory_table();
    for (size_t i = 0; i < sampled->count; i++) {
        const hf_marks *marks = &sampled->items[i].survivors.polls[HF_NEWEST_POLL].run.marks;
        for (size_t j = 0; j < marks->count; j++) {
            hf_mark mark = marks->items[j];
            hf_table_add(
                table, (hf_cell[]){hf_cell_integer((int64_t)i), hf_cell_integer(mark.time_ms),
                                   mark.rss_bytes ? hf_cell_integer(mark.rss_bytes) : HF_CELL_NULL,
                                   hf_cell_integer(mark.heap_bytes),
                                   hf_cell_integer(mark.external_bytes), hf_cell_integer(false)});
        }
    }
    return table;
}

void hf_report_sampled(hf_page *page, const hf_request *request, const hf_sampled *sampled)
{
    hf_sampled_answer(&page->facts, request, sampled, MAX_FINDINGS);
    hf_add_verdict_prose(&page->facts);
    hf_document_table(&page->facts, "memory", NULL, memory_table(sampled));
    for (size_t i = 0; i < sampled->count; i++)
        for (size_t j = 0; j < sampled->items[i].findings.count; j++)
            hf_cite_finding(page, &sampled->items[i].findings.items[j]);
    hf_profile *profile = hf_sampled_profile(&sampled->items[0], request);
    hf_report_profile(page, request, profile);
    hf_profile_free(profile);
}
