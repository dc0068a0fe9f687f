#include "sourcemap/syntax.h"

#include "js/fields.h"
#include "js/functions.h"

bool hf_token_spells(hf_syntax code, uint32_t token, hf_text name)
{
    if (hf_text_equal(hf_token_text(code.outline, token), name))
        return true;
    if (!code.mapped)
        return false;
    /* Rollup numbers the second of a name, as in `cache$1`. */
    hf_text rest = hf_name_at(code.mapped, hf_token_position(code.outline, token));
    uint64_t number = 0;
    return hf_text_consume_text(&rest, name) &&
           (!rest.length || (hf_text_consume(&rest, "$") && hf_text_to_u64(&number, rest, 10)));
}

uint32_t hf_find_variable(hf_syntax code, const hf_bindings *bindings, uint32_t scope, hf_text name)
{
    for (; scope != HF_NONE; scope = bindings->scopes.items[scope].parent)
        for (uint32_t at = bindings->scopes.items[scope].last_binding; at != HF_NONE;
             at = bindings->all.items[at].previous)
            if (hf_token_spells(code, bindings->all.items[at].token, name))
                return bindings->all.items[at].token;
    return HF_NONE;
}

uint32_t hf_find_field(hf_syntax code, uint32_t block, hf_text name)
{
    hf_indexes fields = {0};
    hf_find_field_declarations(&fields, code.outline, block);
    uint32_t found = HF_NONE;
    for (size_t i = 0; i < fields.count && found == HF_NONE; i++)
        if (hf_token_spells(code, fields.items[i], name))
            found = fields.items[i];
    hf_free(fields.items);
    return found;
}

void hf_write_enclosing_name(hf_sink *out, hf_syntax code, uint32_t block)
{
    const hf_outline *outline = code.outline;
    for (; block != HF_NONE; block = outline->blocks.items[block].parent) {
        uint32_t name = hf_block_name(outline, block);
        if (name == HF_NONE || hf_text_is(hf_token_text(outline, name), "constructor"))
            continue;
        hf_text text = hf_token_text(outline, name);
        if (memchr(text.data, HF_FOREIGN_LETTER, text.length))
            return; /* the outline does not keep such letters */
        if (code.mapped)
            hf_write_original_name(out, code.mapped, hf_extent_of_block(outline, block).start,
                                   text);
        else
            hf_sink_write(out, text);
        return;
    }
}
