#include "heapsnap/source/mentions.h"

#include "js/fields.h"
#include "sourcemap/files.h"

/* False, with *out empty, if the file cannot be read. The caller clears *out. */
static bool read_outline(hf_outline *out, hf_text path)
{
    *out = (hf_outline){0};
    hf_sink text = {0};
    char *name = hf_text_copy(path);
    bool is_read = hf_read_code_file(&text, name) && hf_outline_read(out, hf_sink_contents(&text));
    hf_free(name);
    hf_sink_free(&text);
    return is_read;
}

/* Frees the tokens. */
static uint32_t only_line(const hf_outline *outline, hf_indexes tokens)
{
    uint32_t line = tokens.count == 1 ? hf_token_position(outline, tokens.items[0]).line + 1 : 0;
    hf_free(tokens.items);
    return line;
}

uint32_t hf_line_that_sets(hf_text path, hf_text property, hf_text value)
{
    hf_outline outline;
    if (!read_outline(&outline, path))
        return 0;
    hf_indexes all = {0};
    hf_indexes fitting = {0};
    hf_js_index index = hf_js_index_of(&outline);
    HF_FOR_MENTIONS (token, &index, property) {
        if (!hf_sets_property(&outline, token) ||
            hf_is_listed(hf_name_of_set_value(&outline, token), " undefined null void "))
            continue;
        HF_PUSH(&all, token);
        if (hf_text_equal(hf_name_of_set_value(&outline, token), value))
            HF_PUSH(&fitting, token);
    }
    uint32_t any_line = only_line(&outline, all);
    uint32_t fitting_line = only_line(&outline, fitting);
    hf_js_index_clear(&index);
    hf_outline_clear(&outline);
    return any_line ? any_line : fitting_line;
}

uint32_t hf_line_that_declares(hf_text path, hf_text name)
{
    hf_outline outline = {0};
    if (!read_outline(&outline, path))
        return 0;
    hf_js_index index = hf_js_index_of(&outline);
    hf_indexes declarations = {0};
    HF_FOR_MENTIONS (token, &index, name)
        if (hf_declaring_token(&index, token) == token)
            HF_PUSH(&declarations, token);
    uint32_t line = only_line(&outline, declarations);
    hf_js_index_clear(&index);
    hf_outline_clear(&outline);
    return line;
}

uint32_t hf_line_that_calls(hf_text path, const char *callees)
{
    hf_outline outline;
    if (!read_outline(&outline, path))
        return 0;
    hf_indexes calls = {0};
    hf_js_index index = hf_js_index_of(&outline);
    for (size_t i = 0; i < index.calls.count; i++)
        if (hf_is_listed(hf_token_text(&outline, index.calls.items[i].callee), callees))
            HF_PUSH(&calls, index.calls.items[i].callee);
    uint32_t line = only_line(&outline, calls);
    hf_js_index_clear(&index);
    hf_outline_clear(&outline);
    return line;
}
