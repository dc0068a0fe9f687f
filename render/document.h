/* Writes a command's answer as text, Markdown, JSON or CSV. */
#ifndef HF_RENDER_DOCUMENT_H
#define HF_RENDER_DOCUMENT_H

#include "base/document.h"
#include "base/sink.h"

typedef struct {
    const hf_warnings *warnings; /* JSON repeats them; may be NULL */
    bool colour;
    unsigned terminal_columns; /* text narrows its tables to this; 0 for no limit */
} hf_document_style;

typedef void hf_document_writer(hf_sink *sink, const hf_document *document,
                                const hf_document_style *style);

hf_document_writer hf_write_text, hf_write_markdown, hf_write_json, hf_write_csv;

/* A table as a JSON array of objects. */
void hf_write_json_table(hf_sink *sink, const hf_table *table);

#endif
