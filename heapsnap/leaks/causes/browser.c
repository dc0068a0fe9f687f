/* What a page's document and window hold. */
#include "heapsnap/blame/blame.h"
#include "heapsnap/leaks/causes/causes.h"

static bool is_animation_controller(hf_frame frame)
{
    return hf_frame_is_instance(frame, HF_ORIGIN_BROWSER, "ScriptedAnimationController");
}

static bool recognize_animation_frames(hf_cause_facts *out, hf_inspection *q)
{
    return hf_first_frame(q, &q->path, is_animation_controller) != HF_NONE &&
           hf_count_for_cause(out, q, q->leak->entries);
}

const hf_cause_descriptor hf_cause_animation_frames = {
    .code = "animation-frames",
    .role = HF_CAUSE_RETAINS,
    .recognize = recognize_animation_frames,
    .search = hf_search_registrations,
    .registrars = " requestAnimationFrame ",
    .hook = HF_NO_HOOK,
    .sentence = "{count} requestAnimationFrame callbacks[ calling {function}]",
    .fix = "call cancelAnimationFrame() when the animation ends",
};

static bool recognize_attached_dom(hf_cause_facts *out, hf_inspection *q)
{
    if (q->example == HF_NONE)
        return false;
    hf_frame entries = hf_frame_at(q, q->leak->entries);
    if (entries.type != HF_FRAME_DOM_NODE || entries.detached)
        return false;
    out->subject = hf_text_copy(entries.class_name);
    return hf_count_for_cause(out, q, q->leak->entries);
}

/* The package that a property of the node is an object of: frameworks mark their elements so. */
static hf_text marking_file(const hf_inspection *q, uint32_t node)
{
    const hf_graph *graph = q->graph;
    HF_FOR_EDGES (edge, graph, node) {
        uint32_t location = graph->location[hf_edge_to(graph, edge)];
        if (hf_edge_type_of(graph, edge) == HF_EDGE_PROPERTY && location != HF_NONE &&
            hf_package_in_path(hf_location_path(graph, location)).length)
            return hf_location_path(graph, location);
    }
    return (hf_text){0};
}

/* A framework leaves comments as placeholders, and may mark only the element around them. */
static hf_text renderer_file(const hf_inspection *q)
{
    hf_text path = marking_file(q, q->steps[q->example].node);
    bool is_comment = strcmp(q->out->entry_class, "Comment") == 0;
    for (size_t i = 0; is_comment && !path.length && i < q->path.count; i++) {
        uint32_t step = q->explainer->first_steps[q->path.items[i]];
        if (step != HF_NONE)
            path = marking_file(q, q->steps[step].node);
    }
    return path;
}

const hf_cause_descriptor hf_cause_attached_dom = {
    .code = "attached-dom",
    .role = HF_CAUSE_RETAINS,
    .recognize = recognize_attached_dom,
    .search = hf_search_nothing,
    .find_maker = renderer_file,
    .hook = "children",
    .sentence = "{count} {subject} nodes that are added to the document and never removed",
    .fix = "remove the nodes, or use them again",
};

static bool is_style_sheet(hf_frame frame)
{
    return hf_frame_is_instance(frame, HF_ORIGIN_BROWSER, "CSSStyleSheet");
}

/* Libraries mark their sheets with an attribute of their own: `<style data-emotion="css">`. */
static void name_style_element(hf_inspection *q, uint32_t step)
{
    hf_text tag = hf_node_text(q->graph, q->steps[step].node);
    hf_text rest = hf_text_drop(tag, hf_text_find(tag, hf_text_of(" data-")));
    hf_text name = hf_text_trim(hf_text_split(&rest, '='));
    if (hf_text_starts(tag, "<style data-") && hf_is_event_name(name))
        hf_rename_holder(q, hf_format("<style %.*s>", HF_TEXT_ARGS(name)));
}

static bool recognize_css_rules(hf_cause_facts *out, hf_inspection *q)
{
    uint32_t sheet = hf_first_frame(q, &q->path, is_style_sheet);
    if (sheet == HF_NONE)
        return false;
    uint32_t step = q->explainer->first_steps[sheet];
    if (step != HF_NONE && (step = hf_holder_step(q, step)) != HF_NONE)
        name_style_element(q, step);
    (void)out;
    return true;
}

static void search_rule_insertions(hf_spots *out, const hf_inspection *q)
{
    hf_find_calls(out, q->explainer->sources, NULL, "insertRule");
}

const hf_cause_descriptor hf_cause_css_rules = {
    .code = "css-rules",
    .role = HF_CAUSE_RETAINS,
    .recognize = recognize_css_rules,
    .search = search_rule_insertions,
    .hook = "rules",
    .sentence = "CSS rules are added to its sheet and never removed, as when a style depends on"
                " a changing value",
    .fix = "put the changing value in a CSS variable or an inline style, or call "
           "deleteRule()",
};

/* record/trace/heapflame-object-urls.js keeps this Map. Its script has no file. */
static bool is_object_url_map(hf_frame frame)
{
    return hf_text_is(frame.class_name, "ObjectURLs") && !frame.file.length;
}

static bool recognize_object_urls(hf_cause_facts *out, hf_inspection *q)
{
    if (hf_first_frame(q, &q->path, is_object_url_map) == HF_NONE)
        return false;
    hf_rename_holder(q, hf_format("object URLs"));
    (void)out;
    return true;
}

static void search_object_urls(hf_spots *out, const hf_inspection *q)
{
    hf_find_calls(out, q->explainer->sources, NULL, "createObjectURL");
}

const hf_cause_descriptor hf_cause_object_urls = {
    .code = "object-urls",
    .role = HF_CAUSE_RETAINS,
    .recognize = recognize_object_urls,
    .search = search_object_urls,
    .hook = HF_NO_HOOK,
    .sentence = "the browser keeps the Blob or File of each URL from URL.createObjectURL()",
    .fix = "call URL.revokeObjectURL() as soon as the URL is no longer needed",
    .entry = "URL",
    .entries = "URLs",
};

static bool recognize_event_sources(hf_cause_facts *out, hf_inspection *q)
{
    if (q->leak->entries == HF_NONE ||
        !hf_is_pending_activities(q->explainer->sizes->tree, q->leak->pile))
        return false;
    hf_frame entries = hf_frame_at(q, q->leak->entries);
    if (entries.type != HF_FRAME_INSTANCE)
        return false;
    out->subject = hf_text_copy(entries.class_name);
    return hf_count_for_cause(out, q, q->leak->entries);
}

/* `query.addEventListener('change', f)`, or else `new WebSocket(url)`. */
static void search_event_sources(hf_spots *out, const hf_inspection *q)
{
    hf_search_registrations(out, q);
    if (!out->count)
        hf_find_constructions(out, q->explainer->sources, q->out->retention.subject);
}

const hf_cause_descriptor hf_cause_event_sources = {
    .code = "event-sources",
    .role = HF_CAUSE_RETAINS,
    .recognize = recognize_event_sources,
    .search = search_event_sources,
    .registrars = " addEventListener addListener ",
    .hook = HF_NO_HOOK,
    .sentence =
        "{count} {subject} objects that the browser keeps, since they can still fire events",
    .fix = "close each one, or remove its listener, when its owner is done",
};

static bool is_removed_document(hf_frame frame)
{
    return frame.detached && (hf_frame_is_instance(frame, HF_ORIGIN_BROWSER, "HTMLDocument") ||
                              hf_frame_is_instance(frame, HF_ORIGIN_BROWSER, "Window"));
}

static bool is_realm(hf_frame frame)
{
    return frame.type == HF_FRAME_REALM;
}

static uint32_t growing_child(const hf_inspection *q, uint32_t frame, hf_frame_test *test)
{
    const hf_size_tree *sizes = q->explainer->sizes;
    for (uint32_t at = sizes->children.first[frame]; at < sizes->children.first[frame + 1]; at++)
        if (test(hf_frame_at(q, sizes->children.nodes[at])) &&
            hf_bytes_gained(sizes, sizes->children.nodes[at]) > 0)
            return sizes->children.nodes[at];
    return HF_NONE;
}

/* A document that DOMParser or a template made is detached too, but has no realm of its own. */
static bool recognize_iframes(hf_cause_facts *out, hf_inspection *q)
{
    uint32_t realm = HF_NONE;
    for (size_t i = 0; i < q->contents.count && realm == HF_NONE; i++)
        realm = growing_child(q, q->contents.items[i], is_realm);
    if (realm == HF_NONE)
        return false;
    uint32_t documents = hf_first_frame(q, &q->contents, is_removed_document);
    if (documents == HF_NONE)
        documents = growing_child(q, realm, is_removed_document);
    return hf_count_for_cause(out, q, documents);
}

const hf_cause_descriptor hf_cause_iframes = {
    .code = "iframes",
    .role = HF_CAUSE_WEIGHS,
    .recognize = recognize_iframes,
    .hook = HF_NO_HOOK,
    .sentence = "{count} removed iframes stay alive, each with its whole document",
    .fix = "drop this reference when the iframe is removed",
};

static bool is_detached_element(hf_frame frame)
{
    return frame.type == HF_FRAME_DOM_NODE && frame.detached &&
           !hf_is_listed(frame.class_name, " Text Comment ");
}

static bool recognize_detached_dom(hf_cause_facts *out, hf_inspection *q)
{
    uint32_t elements = hf_first_frame(q, &q->contents, is_detached_element);
    if (!hf_count_for_cause(out, q, elements))
        return false;
    out->subject = hf_text_copy(hf_frame_at(q, elements).class_name);
    return true;
}

const hf_cause_descriptor hf_cause_detached_dom = {
    .code = "detached-dom",
    .role = HF_CAUSE_WEIGHS,
    .recognize = recognize_detached_dom,
    .hook = HF_NO_HOOK,
    .sentence = "{count} {subject} elements that are out of the document, with their trees",
    .fix = "drop this reference when the element is removed",
};
