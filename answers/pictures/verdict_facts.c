#include "answers/pictures/verdict_facts.h"

void hf_add_verdict_prose(hf_document *facts)
{
    static const hf_column columns[] = {{"headline", NULL, HF_COLUMN_TEXT},
                                        {"caveats", NULL, HF_COLUMN_TABLE}};
    static const hf_column line = {"text", NULL, HF_COLUMN_TEXT};
    hf_table *caveats = hf_table_new(&line, 1);
    const char *headline = NULL;
    bool is_past_tables = false;
    for (size_t i = 0; i < facts->parts.count; i++) {
        const hf_part *part = &facts->parts.items[i];
        if (part->type == HF_PART_HEADLINE && !headline)
            headline = part->text;
        else if (is_past_tables && (part->type == HF_PART_PARAGRAPH || part->type == HF_PART_LINE))
            hf_table_add(caveats, (hf_cell[]){hf_cell_string(part->text)});
        is_past_tables |= part->key && strcmp(part->key, "dismissed") == 0;
    }
    hf_document_fields(facts, NULL, columns, HF_COUNT(columns),
                       (hf_cell[]){hf_cell_string(headline), hf_cell_table(caveats)},
                       HF_UNIT_BYTES);
}

hf_table *hf_new_memory_table(void)
{
    static const hf_column columns[] = {
        {"series", NULL, HF_COLUMN_COUNT},   {"time_ms", NULL, HF_COLUMN_COUNT},
        {"rss", NULL, HF_COLUMN_BYTES},      {"heap", NULL, HF_COLUMN_BYTES},
        {"external", NULL, HF_COLUMN_BYTES}, {"ends_snapshot", NULL, HF_COLUMN_BOOLEAN},
    };
    return hf_table_new(columns, HF_COUNT(columns));
}

static void cite(hf_page *page, hf_place place)
{
    if (place.path && place.line)
        HF_PUSH(&page->citations, (hf_page_citation){hf_format("%s", place.path), place.line});
}

void hf_cite_finding(hf_page *page, const hf_finding *finding)
{
    cite(page, finding->grows_at);
    cite(page, finding->app_code);
    cite(page, finding->own_code.place);
    cite(page, finding->declared);
    for (size_t i = 0; i < finding->writes.count; i++)
        cite(page, finding->writes.items[i]);
    for (size_t i = 0; i < finding->stack.count; i++)
        cite(page, finding->stack.items[i].place);
}
