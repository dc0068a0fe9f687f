/* Turns Chrome's three arrays about scopes into the graph's tables. */
#include "heapsnap/read/reader.h"

/* Takes these columns, in this order. Ids may be negative, and are written with 32 bits. */
static hf_status take_columns(hf_indexes *out, const hf_reader *reader, hf_array_name name,
                              const char *const *fields, size_t count, hf_error *err)
{
    uint32_t at[HF_SCOPE_WIDTH];
    hf_status status = hf_find_columns(at, reader, name, fields, count, err);
    const hf_integers *rows = &reader->arrays[name].integers;
    uint32_t width = hf_schema_width(&reader->schema, name);
    for (size_t start = 0; status == HF_OK && start < rows->count; start += width)
        for (size_t i = 0; i < count; i++)
            HF_PUSH(out, (uint32_t)rows->items[start + at[i]]);
    return status;
}

hf_status hf_resolve_scopes(hf_reader *reader, hf_error *err)
{
    static const char *const scope_fields[] = {HF_SCOPE_FIELDS};
    static const char *const variable_fields[] = {HF_SCOPE_VARIABLE_FIELDS};
    static const char *const use_fields[] = {HF_SCOPE_USE_FIELDS};
    hf_scope_tables *tables = &reader->graph->scope_tables;
    hf_status status =
        take_columns(&tables->scopes, reader, HF_SCOPES, scope_fields, HF_COUNT(scope_fields), err);
    if (status == HF_OK)
        status = take_columns(&tables->variables, reader, HF_SCOPE_VARIABLES, variable_fields,
                              HF_COUNT(variable_fields), err);
    if (status == HF_OK)
        status = take_columns(&tables->uses, reader, HF_SCOPE_USES, use_fields,
                              HF_COUNT(use_fields), err);
    uint32_t node_width = hf_schema_width(&reader->schema, HF_NODES);
    for (size_t i = 0; status == HF_OK && i < tables->scopes.count; i += HF_SCOPE_WIDTH) {
        uint32_t *script = &tables->scopes.items[i];
        if (*script % node_width || (*script /= node_width) >= reader->graph->node_count)
            return hf_fail(err, HF_MALFORMED, reader->arrays[HF_SCOPES].offset,
                           "\"scopes\" has a script that is no node");
    }
    for (size_t i = 0; i < tables->variables.count; i++)
        reader->strings_used =
            HF_MAX(reader->strings_used, tables->variables.items[i] + UINT64_C(1));
    return status;
}
