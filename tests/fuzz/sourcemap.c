/* Fuzzes source maps. An input is a map, then a NUL, then the generated script. */
#include "sourcemap/comment.h"
#include "sourcemap/syntax.h"

enum { MOST_QUESTIONS = 200 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void ask(hf_mapped_script *script, hf_position position, hf_text name, hf_sink *out)
{
    hf_original origin = hf_function_origin(script, position);
    if (origin.source != HF_NONE)
        hf_sink_write(out, hf_strings_get(&script->paths, origin.source));
    hf_write_original_name(out, script, position, name);
    hf_write_original_name(out, script, position, hf_text_of("get a.b"));
    hf_variable variable = {.name = name};
    uint32_t scope = hf_restore_variables(
        &variable, 1, script, (hf_scope_clues){position, position, HF_NONE, true, false});
    if (scope != HF_NONE && hf_is_top_level(script, scope))
        hf_free(hf_restore_exports(script).items);
    hf_sink_write(out, variable.original);
    (void)hf_script_fits(script, &(hf_positions){&position, 1, 1});
}

/* What a finding asks by original names. tests/fuzz/js.c has the other questions. */
static void ask_of_syntax(hf_syntax code, uint32_t token, hf_sink *out)
{
    uint32_t block = hf_block_of(code.outline, token);
    const hf_bindings *bindings = &code.mapped->bindings;
    hf_write_enclosing_name(out, code, block);
    if (bindings->scopes.count)
        (void)hf_find_variable(code, bindings, bindings->scope_of[token], hf_text_of("e"));
    (void)hf_find_field(code, block, hf_token_text(code.outline, token));
}

static void ask_everywhere(hf_mapped_script *script, hf_text code, hf_sink *out)
{
    for (size_t i = 0; i < HF_MIN(script->map.mappings.count, MOST_QUESTIONS); i++) {
        hf_position position = script->map.mappings.items[i].generated;
        position.column += i % 2 ? (uint32_t)strlen("constructor") : 0;
        ask(script, position, hf_text_of("e"), out);
    }
    const hf_outline *outline = &script->outline;
    (void)hf_outline_read(&script->outline, code);
    for (uint32_t token = 0; token < HF_MIN(outline->tokens.count, MOST_QUESTIONS); token++)
        ask(script, hf_token_position(outline, token),
            hf_token_text(outline, token - 1 - token % 2), out);
    for (uint32_t token = 0; token < HF_MIN(outline->tokens.count, MOST_QUESTIONS); token++)
        ask_of_syntax((hf_syntax){outline, script}, token, out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    hf_text code = {(const char *)data, size};
    hf_source *in = hf_source_from_memory(hf_text_split(&code, '\0'), 0);
    hf_sourcemap map;
    hf_error err = {0};
    if (hf_sourcemap_read(&map, in, &err) != HF_OK)
        hf_sourcemap_clear(&map);
    hf_source_close(in);

    hf_sink out = {0};
    (void)hf_write_data_url(&out, hf_map_url_in(code));
    /* Against a remote URL, no source is a local file. */
    hf_mapped_script *script = HF_NEW_ZEROED(hf_mapped_script, 1);
    hf_mapped_script_set_map(script, map, hf_text_of("fuzz://host/dist/a.js.map"));
    ask_everywhere(script, code, &out);
    hf_mapped_script_free(script);
    hf_sink_free(&out);
    return 0;
}
