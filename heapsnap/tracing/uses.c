#include "heapsnap/tracing/uses.h"

#include "js/calls.h"

enum { MOST_USES = 2, MOST_FRAMES = 200 };

typedef struct {
    hf_locator *locator;
    uint32_t script;
    hf_js_index index;
} bundle;

static hf_text package_at(hf_locator *locator, uint32_t frame)
{
    return hf_package_in_path(hf_locate(locator, locator->catches->frames.items[frame]).path);
}

/* The package with the most frames. It runs all components, so its uses say nothing. */
static hf_text framework_of(hf_locator *locator, hf_caught_stack stack)
{
    hf_strings packages = {0};
    uint32_t counts[MOST_FRAMES] = {0};
    uint32_t most = 0;
    hf_text framework = hf_text_of("");
    for (uint32_t frame = stack.first_frame; frame < stack.frame_end; frame++) {
        hf_text package = package_at(locator, frame);
        if (package.length && ++counts[hf_strings_intern(&packages, package)] > most) {
            most++;
            framework = package;
        }
    }
    hf_strings_clear(&packages);
    return framework;
}

static hf_original_line line_of(const bundle *b, uint32_t token)
{
    return hf_locate(b->locator,
                     (hf_caught_frame){.script = b->script,
                                       .position = hf_token_position(b->index.outline, token)});
}

/*
 * Where a call uses the package by this word, or HF_NONE. What a file does as it loads cannot leak,
 * but a function that it hands over can, as in "styled.div`width: ${(props) => props.width}`".
 */
static uint32_t use_by(const bundle *b, const hf_js_call *call, uint32_t word, hf_text package)
{
    const hf_outline *outline = b->index.outline;
    uint32_t declaration = word == HF_NONE ? HF_NONE : hf_declaring_token(&b->index, word);
    if (declaration == HF_NONE || line_of(b, word).kind != HF_KIND_APP_CODE ||
        !hf_text_equal(hf_package_in_path(line_of(b, declaration).path), package))
        return HF_NONE;
    bool runs_once = hf_block_of(outline, word) == hf_block_of(outline, declaration);
    return runs_once ? hf_first_function_given(outline, call) : word;
}

static void add_line(hf_places *out, const bundle *b, uint32_t token)
{
    hf_original_line line = line_of(b, token);
    hf_place place = hf_place_new(b->locator->files, line.path, line.line, hf_text_of(""));
    if (out->count && HF_LAST(out).line == place.line && strcmp(HF_LAST(out).path, place.path) == 0)
        hf_place_clear(&place);
    else
        HF_PUSH(out, place);
}

/* It stops once there are too many. */
static void find_uses(hf_places *out, const bundle *b, hf_text package)
{
    for (size_t i = 0; i < b->index.calls.count && out->count <= MOST_USES; i++) {
        const hf_js_call *call = &b->index.calls.items[i];
        uint32_t use = use_by(b, call, call->variable, package);
        if (use == HF_NONE)
            use = use_by(b, call, hf_component_argument(b->index.outline, call), package);
        if (use != HF_NONE)
            add_line(out, b, use);
    }
}

void hf_find_uses_of_stack(hf_finding *finding, hf_locator *locator, hf_caught_stack stack)
{
    stack.frame_end = HF_MIN(stack.frame_end, stack.first_frame + MOST_FRAMES);
    hf_text framework = framework_of(locator, stack);
    const hf_caught_frame *frames = locator->catches->frames.items;
    bundle b = {locator, .script = frames[stack.first_frame].script};
    const hf_mapped_script *script = locator->mapped[b.script];
    if (!script || !script->outline.blocks.count)
        return;
    b.index = hf_js_index_of(&script->outline);
    hf_places uses = {0};
    hf_text package = hf_text_of("");
    for (uint32_t frame = stack.first_frame; frame < stack.frame_end && !uses.count; frame++) {
        hf_text next = package_at(locator, frame);
        if (hf_text_equal(next, framework))
            break;
        if (next.length && !hf_text_equal(next, package))
            find_uses(&uses, &b, package = next);
    }
    hf_js_index_clear(&b.index);
    if (!uses.count || uses.count > MOST_USES) {
        hf_places_clear(&uses);
        return;
    }
    hf_places_clear(&finding->uses);
    hf_free(finding->used);
    finding->uses = uses;
    finding->used = hf_text_copy(package);
    if (uses.count == 1) {
        finding->app_code = hf_place_copy(uses.items[0]);
        finding->evidence = HF_EVIDENCE_SOURCE;
    }
}
