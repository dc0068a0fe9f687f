/* Fuzzes the index of a script, and asks each question of its first tokens. */
#include "js/bounds.h"
#include "js/calls.h"
#include "js/fields.h"
#include "js/functions.h"
#include "js/modules.h"
#include "js/writes.h"
#include "tests/fuzz/support/target.h"

#include <assert.h>

enum { MOST_QUESTIONS = 200 };

static void ask_of_block(hf_indexes *found, const hf_js_index *index, uint32_t block)
{
    const hf_outline *outline = index->outline;
    hf_find_handovers(found, index, block);
    hf_find_field_declarations(found, outline, block);
    hf_find_telling_words(found, outline, block, &index->words);
    (void)hf_naming_words(outline, block);
    (void)hf_named_block(outline, block);
    (void)hf_block_on_line(outline, hf_extent_of_block(outline, block).start.line);
}

static void ask_of_word(hf_indexes *found, const hf_js_index *index, uint32_t token)
{
    const hf_outline *outline = index->outline;
    const hf_js_call *call = hf_call_at(index, token);
    if (call && hf_event_argument(outline, call).length)
        (void)hf_ends_in_function(outline, call);
    (void)hf_import_of(index, token);
    (void)hf_comes_from_outside(index, token);
    (void)hf_is_export(outline, token);
    (void)hf_is_taken_from_this(outline, token);
    (void)hf_scope_outside(&index->bindings, outline, token);
    for (hf_write_type type = HF_WRITE_MAP; type <= HF_WRITE_VALUE; type++)
        hf_find_writes_at(found, index, token, (hf_write_shape){type, token % 2});
    hf_js_bound option = hf_bound_at_declaration(index, token, token % 2);
    if (option.token != HF_NONE)
        HF_PUSH(found, option.token);
}

static void ask_of_holder(hf_indexes *found, const hf_js_index *index, hf_text name)
{
    hf_indexes accesses = {0};
    HF_FOR_MENTIONS (token, index, name) {
        if (token >= MOST_QUESTIONS)
            break;
        ask_of_word(found, index, token);
        hf_find_accesses(&accesses, index, token, name.length % 2 == 0);
    }
    hf_js_bounds trims = {0};
    hf_find_trims(&trims, index, &accesses);
    for (size_t i = 0; i < trims.count; i++) {
        assert(trims.items[i].most_entries >= 0);
        HF_PUSH(found, trims.items[i].token);
    }
    hf_free(trims.items);
    hf_free(accesses.items);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    hf_outline outline;
    (void)hf_outline_read(&outline, (hf_text){(const char *)data, size});
    hf_js_index index = hf_js_index_of(&outline);
    hf_indexes found = {0};
    for (uint32_t word = 0; word < hf_strings_count(&index.words); word++)
        ask_of_holder(&found, &index, hf_strings_get(&index.words, word));
    for (uint32_t block = 1; block < HF_MIN(outline.blocks.count, MOST_QUESTIONS); block++)
        ask_of_block(&found, &index, block);
    for (size_t i = 0; i < found.count; i++)
        assert(found.items[i] < outline.tokens.count);
    (void)hf_symbol_variable(&index, hf_text_of("a"));
    hf_free(hf_list_exports(&outline).items);
    hf_free(found.items);
    hf_js_index_clear(&index);
    hf_outline_clear(&outline);
    return 0;
}
