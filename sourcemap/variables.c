/*
 * A heap has a scope's variables, and the functions that use it, but not where it is declared.
 * It is in one of the blocks around those functions, and that block mentions all its variables
 * outside any inner function. So where all such blocks agree on a name, the name is right.
 */
#include "sourcemap/script.h"

enum { DEEPEST = 256 };

/* A mention is kept as the mapping that first names the word in a block, or as this. */
#define DISPUTED ((uint64_t)HF_NONE)

static hf_text name_of(const hf_mapped_script *script, uint64_t mention)
{
    return hf_strings_get(&script->map.names, script->map.mappings.items[mention].name);
}

/*
 * The first mention is as a rule the declaration. If it has no name, the variable has kept its
 * own or is a compiler's, whose uses are mapped to the names of what they stand for.
 */
static void note_mention(hf_mapped_script *script, uint32_t token, const hf_mapping *mapping)
{
    const hf_outline *outline = &script->outline;
    uint32_t word = hf_strings_intern(&script->words, hf_token_text(outline, token));
    uint64_t *known =
        hf_map_slot(&script->mentions, hf_pair(outline->tokens.items[token].block, word));
    uint64_t mention = mapping && mapping->name != HF_NONE
                           ? (uint64_t)(mapping - script->map.mappings.items)
                           : DISPUTED;
    if (*known == HF_MAP_ABSENT)
        *known = mention;
    else if (*known != DISPUTED && mapping &&
             (mention == DISPUTED ||
              !hf_text_equal(name_of(script, *known), name_of(script, mention))))
        *known = DISPUTED;
}

/* A word that an inner block may mean in the same way is shared with it. */
static void note_sharing(hf_mapped_script *script, hf_map_entry inner)
{
    const hf_block *blocks = script->outline.blocks.items;
    uint32_t block = blocks[inner.key >> 32].parent;
    for (int depth = 0; block != HF_NONE && depth < DEEPEST;
         depth++, block = blocks[block].parent) {
        uint64_t key = hf_pair(block, (uint32_t)inner.key);
        uint64_t outer = hf_map_get(&script->mentions, key);
        if (outer != HF_MAP_ABSENT &&
            (outer == DISPUTED || inner.value == DISPUTED ||
             hf_text_equal(name_of(script, outer), name_of(script, inner.value))))
            hf_map_put(&script->shared, key, 1);
    }
}

static bool is_property(const hf_outline *outline, uint32_t token)
{
    return hf_token_is(outline, token - 1, ".") ||
           (hf_token_is(outline, token + 1, ":") &&
            (hf_token_is(outline, token - 1, "{") || hf_token_is(outline, token - 1, ",")));
}

static void find_mentions(hf_mapped_script *script)
{
    const hf_outline *outline = &script->outline;
    for (uint32_t token = 0; token < outline->tokens.count; token++)
        if (hf_token_has_kind(outline, token, HF_TOKEN_WORD) && !is_property(outline, token))
            note_mention(script, token,
                         hf_mapping_at(&script->map, hf_token_position(outline, token)));
    for (size_t i = 0; i < script->mentions.capacity; i++)
        if (script->mentions.entries[i].key != HF_MAP_ABSENT)
            note_sharing(script, script->mentions.entries[i]);
}

/* V8 and Node add variables that no text declares. */
static bool is_declared(hf_text name)
{
    return name.length && name.data[0] != '#' && hf_leading_word(name).length == name.length &&
           !hf_is_listed(name, " this arguments require module exports __filename __dirname ");
}

static uint64_t look_up(const hf_map *words, const hf_mapped_script *script, uint32_t block,
                        hf_text name)
{
    uint32_t word = hf_strings_find(&script->words, name);
    return word == HF_NONE ? HF_MAP_ABSENT : hf_map_get(words, hf_pair(block, word));
}

/* V8 keeps only the variables that are shared, but for the top level and a user of `arguments`. */
static bool could_own(const hf_mapped_script *script, uint32_t block, const hf_variable *variables,
                      size_t count)
{
    bool keeps_all = block == 0 || look_up(&script->mentions, script, block,
                                           hf_text_of("arguments")) != HF_MAP_ABSENT;
    const hf_map *kept = keeps_all ? &script->mentions : &script->shared;
    for (size_t i = 0; i < count; i++)
        if (is_declared(variables[i].name) &&
            look_up(kept, script, block, variables[i].name) == HF_MAP_ABSENT)
            return false;
    return true;
}

/* Blocks are heard from the inside out, so the origin ends up at the outermost mention. */
static void hear_block(hf_variable *variable, const hf_mapped_script *script, uint32_t block,
                       bool is_first)
{
    uint64_t mention = is_declared(variable->name)
                           ? look_up(&script->mentions, script, block, variable->name)
                           : DISPUTED;
    hf_text name = mention == DISPUTED ? (hf_text){0} : name_of(script, mention);
    variable->original = is_first || hf_text_equal(name, variable->original) ? name : (hf_text){0};
    if (variable->original.length) {
        const hf_mapping *mapping = &script->map.mappings.items[mention];
        variable->origin = (hf_original){mapping->source, mapping->original.line + 1,
                                         mapping->original.column + 1};
    }
}

static uint32_t block_around(const hf_outline *outline, hf_position position)
{
    uint32_t own = hf_block_at(outline, position);
    uint32_t token = hf_token_near(outline, position);
    if (own != HF_NONE)
        return outline->blocks.items[own].parent;
    return token == HF_NONE ? HF_NONE : outline->tokens.items[token].block;
}

uint32_t hf_restore_variables(hf_variable *variables, size_t count, hf_mapped_script *script,
                              hf_scope_clues clues)
{
    const hf_outline *outline = &script->outline;
    if (!outline->blocks.count || !hf_strings_count(&script->map.names))
        return HF_NONE;
    if (!script->mentions.count)
        find_mentions(script);
    uint32_t last_token = hf_token_near(outline, clues.last);
    uint32_t found = HF_NONE;
    size_t found_count = 0;
    uint32_t block = block_around(outline, clues.first);
    for (int depth = 0; block != HF_NONE && block != clues.outer_block;
         block = outline->blocks.items[block].parent) {
        if (++depth > DEEPEST) { /* not every block can be heard */
            for (size_t i = 0; i < count; i++)
                variables[i].original = (hf_text){0};
            return HF_NONE;
        }
        if (last_token >= outline->blocks.items[block].end ||
            !could_own(script, block, variables, count))
            continue;
        for (size_t i = 0; i < count; i++)
            hear_block(&variables[i], script, block, found_count == 0);
        found = block;
        found_count++;
    }
    return found_count == 1 ? found : HF_NONE;
}
