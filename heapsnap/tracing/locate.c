#include "heapsnap/tracing/locate.h"

#include "js/functions.h"
#include "js/mask.h"

hf_locator hf_locator_new(const hf_catches *catches, const hf_files *files, hf_map_finder *finder)
{
    size_t count = catches->scripts.count;
    return (hf_locator){
        catches, files, finder, HF_NEW_ZEROED(hf_mapped_script *, count), hf_bits_new(count),
        false};
}

void hf_locator_clear(hf_locator *locator)
{
    for (size_t i = 0; i < locator->catches->scripts.count; i++)
        hf_mapped_script_free(locator->mapped[i]);
    hf_free(locator->mapped);
    hf_free(locator->looked_up);
}

static hf_script_facts facts_of(const hf_catches *catches, uint32_t number)
{
    hf_caught_script script = catches->scripts.items[number];
    hf_text source = hf_strings_get(&catches->texts, script.source);
    return (hf_script_facts){.url = hf_path_of_url(hf_strings_get(&catches->texts, script.url)),
                             .source = source,
                             .has_whole_source = source.length > 0};
}

/* NULL if the frame has no original. */
static const hf_mapping *mapping_of(hf_locator *locator, hf_caught_frame frame)
{
    hf_mapped_script **script = &locator->mapped[frame.script];
    if (hf_bits_claim(locator->looked_up, frame.script)) {
        hf_script_facts facts = facts_of(locator->catches, frame.script);
        *script = hf_find_mapped_script(locator->finder, &facts);
    }
    const hf_mapping *mapping =
        *script ? hf_mapping_covering(&(*script)->map, frame.position) : NULL;
    return mapping && mapping->source != HF_NONE ? mapping : NULL;
}

hf_original_line hf_locate(hf_locator *locator, hf_caught_frame frame)
{
    hf_text ran = facts_of(locator->catches, frame.script).url;
    hf_frame_kind kind = hf_kind_of_script(ran);
    const hf_mapping *mapping = mapping_of(locator, frame);
    const hf_mapped_script *script = locator->mapped[frame.script];
    /* The file to open in a package is the one that is installed. */
    if (!script || kind == HF_KIND_PACKAGE_CODE)
        return (hf_original_line){ran, frame.position.line + 1, kind};
    if (!mapping)
        return (hf_original_line){ran, frame.position.line + 1, HF_KIND_RUNTIME_CODE};
    hf_text path = hf_path_of_url(hf_strings_get(&script->paths, mapping->source));
    return (hf_original_line){path, mapping->original.line + 1, hf_kind_of_script(path)};
}

/* NULL for a line that is missing, empty or minified. */
static char *copy_line(const hf_locator *locator, hf_text script, uint32_t number)
{
    enum { LONGEST_LINE = 200 };
    hf_text rest = script;
    for (uint32_t i = 1; i < number && rest.length; i++)
        (void)hf_text_split(&rest, '\n');
    hf_text line = hf_text_trim(hf_text_split(&rest, '\n'));
    if (!line.length || line.length > LONGEST_LINE)
        return NULL;
    if (locator->shows_literals)
        return hf_text_copy(line);
    hf_sink masked = {0};
    hf_write_masked_line(&masked, script, line);
    return hf_sink_take(&masked);
}

static void write_function(hf_sink *out, hf_mapped_script *script, hf_position position,
                           hf_text name)
{
    const hf_outline *outline = &script->outline;
    uint32_t token = outline->blocks.count ? hf_token_near(outline, position) : HF_NONE;
    if (token == HF_NONE || !name.length) {
        hf_sink_write(out, name);
        return;
    }
    hf_position start = hf_extent_of_block(outline, hf_block_of(outline, token)).start;
    hf_write_original_name(out, script, start, name);
}

/* V8 guesses the name of a nameless function, and calls the one in `f(() => {}, { a: 1 })` "f.a".
 */
static bool is_wrong_guess(hf_text name, hf_text source)
{
    if (!hf_text_contains(name, ".") || !source.length)
        return false;
    hf_text member = hf_text_drop(name, hf_text_find_last(name, hf_text_of(".")));
    char *spaced = hf_format("%.*s =", HF_TEXT_ARGS(member));
    char *tight = hf_format("%.*s=", HF_TEXT_ARGS(member));
    bool is_assigned = hf_text_contains(source, spaced) || hf_text_contains(source, tight);
    hf_free(spaced);
    hf_free(tight);
    return !is_assigned;
}

hf_call hf_describe_call(hf_locator *locator, hf_caught_frame frame)
{
    hf_original_line spot = hf_locate(locator, frame);
    hf_script_facts facts = facts_of(locator->catches, frame.script);
    hf_mapped_script *script = locator->mapped[frame.script];
    const hf_mapping *mapping =
        hf_kind_of_script(facts.url) == HF_KIND_APP_CODE ? mapping_of(locator, frame) : NULL;
    hf_text name = hf_strings_get(&locator->catches->texts, frame.function);
    if (is_wrong_guess(name, facts.source))
        name = hf_text_of("");
    hf_sink function = {0};
    hf_call call = {.is_app = spot.kind == HF_KIND_APP_CODE};
    if (mapping) {
        write_function(&function, script, frame.position, name);
        name = hf_sink_contents(&function);
        hf_sink file = {0};
        call.source =
            copy_line(locator, hf_whole_original(&file, script, mapping->source), spot.line);
        hf_sink_free(&file);
    } else {
        call.source = copy_line(locator, facts.source, spot.line);
    }
    call.place = hf_place_new(locator->files, spot.path, spot.line, name);
    hf_sink_free(&function);
    return call;
}
