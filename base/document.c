#include "base/document.h"

#include "base/sink.h"

void hf_suggested_options_clear(hf_suggested_options *options)
{
    for (size_t i = 0; i < options->count; i++)
        hf_free(options->items[i].value);
    hf_free(options->items);
    *options = (hf_suggested_options){0};
}

static void free_suggestion(hf_suggestion *suggestion)
{
    if (!suggestion)
        return;
    hf_free(suggestion->file);
    hf_free(suggestion->target);
    hf_free(suggestion->line);
    hf_suggested_options_clear(&suggestion->options);
    hf_free(suggestion);
}

static void clear_part(hf_part *part)
{
    hf_free(part->text);
    hf_table_free(part->table);
    free_suggestion(part->suggestion);
}

void hf_document_clear(hf_document *document)
{
    for (size_t i = 0; i < document->parts.count; i++)
        clear_part(&document->parts.items[i]);
    hf_free(document->parts.items);
    *document = (hf_document){0};
}

void hf_document_say(hf_document *document, hf_part_type type, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *words = hf_vformat(format, arguments);
    va_end(arguments);
    HF_PUSH(&document->parts, (hf_part){.type = type, .text = words, .row = document->row});
}

void hf_document_fields(hf_document *document, const char *key, const hf_column *columns,
                        size_t column_count, const hf_cell *cells, hf_unit unit)
{
    hf_table *table = hf_record_new(columns, column_count, cells);
    table->unit = unit;
    HF_PUSH(&document->parts, (hf_part){.type = HF_PART_FIELDS, .key = key, .table = table});
}

void hf_document_table(hf_document *document, const char *key, const char *title, hf_table *table)
{
    char *text = title ? hf_text_copy(hf_text_of(title)) : NULL;
    HF_PUSH(&document->parts,
            (hf_part){.type = HF_PART_TABLE, .key = key, .text = text, .table = table});
}

static void keep_rows(hf_document *document, size_t skipped, size_t limit)
{
    size_t kept = 0;
    for (size_t i = 0; i < document->parts.count; i++) {
        hf_part part = document->parts.items[i];
        if (part.row && (part.row <= skipped || part.row - skipped > limit)) {
            clear_part(&part);
            continue;
        }
        part.row -= part.row ? skipped : 0;
        if (part.type == HF_PART_TABLE && !part.table->stays_whole) {
            hf_table_skip(part.table, skipped);
            hf_table_limit(part.table, limit);
        }
        document->parts.items[kept++] = part;
    }
    document->parts.count = kept;
}

void hf_document_skip(hf_document *document, size_t count)
{
    keep_rows(document, count, SIZE_MAX);
}

void hf_document_limit(hf_document *document, size_t limit)
{
    keep_rows(document, 0, limit);
}
