/* What a page's document and window hold. */
#include "heapsnap/leaks/causes/causes.h"

/* A target's listeners share a frame, so those of the leak are counted by their function. */
bool hf_cause_dom_listeners(hf_cause_facts *out, hf_inquiry *q)
{
    if (q->leak->entries == HF_NONE || !hf_is_dom_listener(hf_frame_at(q, q->leak->entries)))
        return false;
    uint32_t own = q->callback == HF_NONE ? HF_NONE : hf_frame_of_node(q->scene, q->callback);
    bool is_own = own != HF_NONE && q->scene->ledger->tree->parent[own] == q->leak->entries &&
                  hf_objects_gained(q->scene->ledger, own) >=
                      hf_objects_gained(q->scene->ledger, q->leak->entries);
    hf_settle_cause(out, q, HF_CAUSE_LISTENERS, q->leak->entries);
    /* A history takes functions of one name for one, and most listeners are anonymous. */
    const hf_owners *newest = &q->scene->heap->owners;
    if (is_own)
        out->count = newest->profile->notes[newest->frame_of[q->callback]].object_count;
    return true;
}

static bool is_animation_controller(hf_frame frame)
{
    return hf_frame_is_instance(frame, HF_ORIGIN_BROWSER, "ScriptedAnimationController");
}

bool hf_cause_animation_frames(hf_cause_facts *out, hf_inquiry *q)
{
    return hf_first_frame(q, &q->path, is_animation_controller) != HF_NONE &&
           hf_settle_cause(out, q, HF_CAUSE_ANIMATION_FRAMES, q->leak->entries);
}

bool hf_cause_attached_dom(hf_cause_facts *out, hf_inquiry *q)
{
    if (q->example == HF_NONE)
        return false;
    hf_frame entries = hf_frame_at(q, q->leak->entries);
    if (entries.type != HF_FRAME_DOM_NODE || entries.detached)
        return false;
    out->subject = hf_text_copy(entries.class_name);
    return hf_settle_cause(out, q, HF_CAUSE_ATTACHED_DOM, q->leak->entries);
}

static bool is_style_sheet(hf_frame frame)
{
    return hf_frame_is_instance(frame, HF_ORIGIN_BROWSER, "CSSStyleSheet");
}

/* Libraries mark their sheets with an attribute of their own: `<style data-emotion="css">`. */
static void name_style_element(hf_inquiry *q, uint32_t step)
{
    hf_text tag = hf_node_text(q->graph, q->steps[step].node);
    hf_text rest = hf_text_drop(tag, hf_text_find(tag, hf_text_of(" data-")));
    hf_text name = hf_text_trim(hf_text_split(&rest, '='));
    if (hf_text_starts(tag, "<style data-") && hf_is_event_name(name))
        hf_rename_holder(q, hf_format("<style %.*s>", HF_TEXT_ARGS(name)));
}

bool hf_cause_css_rules(hf_cause_facts *out, hf_inquiry *q)
{
    uint32_t sheet = hf_first_frame(q, &q->path, is_style_sheet);
    if (sheet == HF_NONE)
        return false;
    uint32_t step = q->scene->first_steps[sheet];
    if (step != HF_NONE && (step = hf_holder_step(q, step)) != HF_NONE)
        name_style_element(q, step);
    out->cause = HF_CAUSE_CSS_RULES;
    return true;
}

static bool is_removed_document(hf_frame frame)
{
    return frame.detached && (hf_frame_is_instance(frame, HF_ORIGIN_BROWSER, "HTMLDocument") ||
                              hf_frame_is_instance(frame, HF_ORIGIN_BROWSER, "Window"));
}

static bool is_realm(hf_frame frame)
{
    return frame.type == HF_FRAME_REALM;
}

static uint32_t growing_child(const hf_inquiry *q, uint32_t frame, hf_frame_test *test)
{
    const hf_ledger *ledger = q->scene->ledger;
    for (uint32_t at = ledger->children.first[frame]; at < ledger->children.first[frame + 1]; at++)
        if (test(hf_frame_at(q, ledger->children.nodes[at])) &&
            hf_bytes_gained(ledger, ledger->children.nodes[at]) > 0)
            return ledger->children.nodes[at];
    return HF_NONE;
}

/* A document that DOMParser or a template made is detached too, but has no realm of its own. */
bool hf_cause_iframes(hf_cause_facts *out, hf_inquiry *q)
{
    uint32_t realm = HF_NONE;
    for (size_t i = 0; i < q->contents.count && realm == HF_NONE; i++)
        realm = growing_child(q, q->contents.items[i], is_realm);
    if (realm == HF_NONE)
        return false;
    uint32_t documents = hf_first_frame(q, &q->contents, is_removed_document);
    if (documents == HF_NONE)
        documents = growing_child(q, realm, is_removed_document);
    return hf_settle_cause(out, q, HF_CAUSE_IFRAMES, documents);
}

static bool is_detached_element(hf_frame frame)
{
    return frame.type == HF_FRAME_DOM_NODE && frame.detached &&
           !hf_is_listed(frame.class_name, " Text Comment ");
}

bool hf_cause_detached_dom(hf_cause_facts *out, hf_inquiry *q)
{
    uint32_t elements = hf_first_frame(q, &q->contents, is_detached_element);
    if (!hf_settle_cause(out, q, HF_CAUSE_DETACHED_DOM, elements))
        return false;
    out->subject = hf_text_copy(hf_frame_at(q, elements).class_name);
    return true;
}
