/*
 * A command's answer, in the order that it is read: sentences for people, fields for machines,
 * and tables for both. Zeroed, a document is empty.
 */
#ifndef HF_BASE_DOCUMENT_H
#define HF_BASE_DOCUMENT_H

#include "base/table.h"

typedef enum {
    HF_PART_HEADLINE,  /* the answer, or a section's title; starts a paragraph */
    HF_PART_PARAGRAPH, /* starts a paragraph */
    HF_PART_LINE,      /* continues one */
    HF_PART_DETAIL,    /* indented under the line before */
    HF_PART_COMMAND,   /* a detail that can be copied into a shell */
    HF_PART_OMISSION,  /* a paragraph that says how many rows were left out */
    HF_PART_FIELDS, /* a table's only row, as members of the JSON object, or of one under `key` */
    HF_PART_TABLE,
} hf_part_type;

typedef struct {
    const char *name;
    char *value; /* NULL for a flag */
} hf_suggested_option;

typedef HF_ARRAY(hf_suggested_option) hf_suggested_options;

void hf_suggested_options_clear(hf_suggested_options *options);

/* The question to ask next. Each front end offers it in its own way. */
typedef struct {
    const char *command;
    char *file;
    char *target;                 /* may be NULL */
    char *line;                   /* all of it, for the user's shell */
    hf_suggested_options options; /* those that it needs to know the target */
} hf_suggestion;

typedef struct {
    hf_part_type type;
    const char *key; /* a table without one is for people alone */
    char *text;      /* the words, or a table's title; a table without one is for machines alone */
    hf_table *table;
    hf_suggestion *suggestion; /* of a command that is a question; else NULL */
    size_t row; /* of a table for machines, from 1, if these words tell of it; else 0 */
} hf_part;

typedef struct {
    HF_ARRAY(hf_part) parts;
    size_t row; /* set it around the words that tell of a row */
} hf_document;

void hf_document_clear(hf_document *document);

/* Adds a line for people. Writers escape all of it, so it may hold text from a file. */
void hf_document_say(hf_document *document, hf_part_type type, const char *format, ...)
    HF_PRINTF(3, 4);

/* Adds one value per column for JSON, in an object of their own unless `key` is NULL. */
void hf_document_fields(hf_document *document, const char *key, const hf_column *columns,
                        size_t column_count, const hf_cell *cells, hf_unit unit);

/* Takes over a table. An empty title shows it without one. CSV holds the first that has a key. */
void hf_document_table(hf_document *document, const char *key, const char *title, hf_table *table);

/* These drop the first rows of every table, or those after the first, and the words about them. */
void hf_document_skip(hf_document *document, size_t count);
void hf_document_limit(hf_document *document, size_t limit);

#endif
