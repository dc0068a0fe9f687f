/* Writes a command's answer as text, Markdown, JSON or CSV. */
#ifndef HF_RENDER_DOCUMENT_H
#define HF_RENDER_DOCUMENT_H

#include "base/document.h"
#include "base/json_writer.h"

typedef struct {
    const hf_warnings *warnings; /* JSON repeats them; may be NULL */
    bool colour;
    unsigned terminal_columns; /* text narrows its tables to this; 0 for no limit */
    bool lists_suggestions;    /* JSON gets `next`, for a page to offer */
    bool is_for_agent; /* text cuts no cell, and leaves it to the caller to say what is left out */
} hf_document_style;

typedef void hf_document_writer(hf_sink *sink, const hf_document *document,
                                const hf_document_style *style);

hf_document_writer hf_write_text, hf_write_markdown, hf_write_json, hf_write_csv;

/* As a part of other JSON: a table as an array of objects, and a document as an object. */
void hf_put_table(hf_json_writer *json, const char *key, const hf_table *table);
void hf_put_document(hf_json_writer *json, const char *key, const hf_document *document,
                     const hf_document_style *style);

#endif
