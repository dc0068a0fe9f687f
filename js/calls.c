#include "js/calls.h"

#include "js/functions.h"
#include "js/tokens.h"

const hf_js_call *hf_call_at(const hf_js_index *index, uint32_t callee)
{
    size_t low = 0;
    for (size_t high = index->calls.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (index->calls.items[middle].callee < callee)
            low = middle + 1;
        else
            high = middle;
    }
    bool is_there = low < index->calls.count && index->calls.items[low].callee == callee;
    return is_there ? &index->calls.items[low] : NULL;
}

static hf_text string_before(const hf_outline *outline, const hf_js_call *call, const char *ends)
{
    bool is_whole =
        call->arguments != HF_NONE && hf_token_is_one_of(outline, call->arguments + 2, ends);
    return is_whole ? hf_string_at(outline, call->arguments + 1) : hf_text_of("");
}

hf_text hf_first_string_argument(const hf_outline *outline, const hf_js_call *call)
{
    return string_before(outline, call, " , ) ");
}

hf_text hf_event_argument(const hf_outline *outline, const hf_js_call *call)
{
    return string_before(outline, call, " , ");
}

bool hf_ends_in_function(const hf_outline *outline, const hf_js_call *call)
{
    return call->arguments != HF_NONE &&
           hf_block_of(outline, hf_partner(outline, call->arguments) - 1) !=
               hf_block_of(outline, call->arguments);
}

uint32_t hf_component_argument(const hf_outline *outline, const hf_js_call *call)
{
    bool is_word = call->arguments != HF_NONE && hf_token_is_word(outline, call->arguments + 1) &&
                   hf_token_is(outline, call->arguments + 2, ",");
    return is_word ? call->arguments + 1 : HF_NONE;
}

uint32_t hf_first_function_given(const hf_outline *outline, const hf_js_call *call)
{
    uint32_t end = call->arguments == HF_NONE ? hf_expression_end(outline, call->callee)
                                              : hf_partner(outline, call->arguments);
    for (uint32_t token = call->callee + 1; token < end; token++)
        if (hf_block_of(outline, token) != hf_block_of(outline, call->callee))
            return token;
    return HF_NONE;
}

/* The callee of the call that the tokens from `first` up to `end` are a whole argument of. */
static uint32_t callee_of(const hf_js_index *index, uint32_t first, uint32_t end)
{
    const hf_outline *outline = index->outline;
    uint32_t bind = hf_method_at(outline, end, " bind ");
    if (bind != HF_NONE)
        end = hf_token_after(outline, bind + 1);
    if (!hf_token_is_one_of(outline, first - 1, " ( , ") ||
        !hf_token_is_one_of(outline, end, " ) , "))
        return HF_NONE;
    uint32_t arguments = hf_bracket_around(outline, first);
    if (arguments == HF_NONE)
        return HF_NONE;
    const hf_js_call *call =
        hf_call_at(index, arguments - 1 - hf_token_is(outline, arguments - 1, ")"));
    return call && call->arguments == arguments ? call->callee : HF_NONE;
}

/* A function is handed over as its variable, or else as a property of that name. */
static void add_named_handovers(hf_indexes *out, const hf_js_index *index, uint32_t name)
{
    const hf_outline *outline = index->outline;
    const hf_binding *binding = hf_binding_of(index, name);
    bool is_variable = binding && (binding->token == name || binding->again == name);
    HF_FOR_MENTIONS (at, index, hf_token_text(outline, name)) {
        bool is_same =
            is_variable ? hf_binding_of(index, at) == binding : hf_token_is(outline, at - 1, ".");
        uint32_t callee = is_same && at != name
                              ? callee_of(index, hf_member_start(outline, at), at + 1)
                              : HF_NONE;
        if (callee != HF_NONE && !hf_name_undoes(hf_token_text(outline, callee)))
            HF_PUSH(out, callee);
    }
}

void hf_find_handovers(hf_indexes *out, const hf_js_index *index, uint32_t block)
{
    hf_block own = index->outline->blocks.items[block];
    uint32_t first = HF_MIN(hf_function_head(index->outline, block), own.start);
    uint32_t direct = callee_of(index, first, own.end);
    uint32_t name = hf_block_name(index->outline, block);
    if (direct != HF_NONE)
        HF_PUSH(out, direct);
    else if (name != HF_NONE)
        add_named_handovers(out, index, name);
}
