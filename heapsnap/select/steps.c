#include "heapsnap/select/steps.h"

#include "heapsnap/owners/labels.h"

/*
 * Each piece between stars is matched at its first occurrence. A later one would only leave less
 * text for the other pieces, so there is no need to backtrack.
 */
bool hf_glob_matches(hf_text pattern, hf_text text)
{
    size_t last_star = hf_text_find_last(pattern, hf_text_of("*"));
    if (last_star == HF_NOT_FOUND)
        return hf_text_equal(pattern, text);
    hf_text tail = hf_text_drop(pattern, last_star + 1);
    hf_text middle = hf_text_take(pattern, last_star);
    hf_text head = hf_text_split(&middle, '*');
    if (head.length + tail.length > text.length ||
        !hf_text_equal(hf_text_take(text, head.length), head) ||
        !hf_text_equal(hf_text_drop(text, text.length - tail.length), tail))
        return false;
    text = hf_text_drop(hf_text_take(text, text.length - tail.length), head.length);
    while (middle.length) {
        hf_text piece = hf_text_split(&middle, '*');
        size_t at = piece.length ? hf_text_find(text, piece) : 0;
        if (at == HF_NOT_FOUND)
            return false;
        text = hf_text_drop(text, at + piece.length);
    }
    return true;
}

/* A pattern may give more of a file's folders than its short name has, or fewer. */
static bool ends_path(hf_text pattern, hf_text path)
{
    for (; path.length; (void)hf_text_split(&path, '/'))
        if (hf_glob_matches(pattern, path))
            return true;
    return false;
}

static bool matches_slot(hf_frame frame, hf_text step)
{
    if ((frame.slot == HF_SLOT_VARIABLE || frame.slot == HF_SLOT_PROPERTY) &&
        hf_glob_matches(step, frame.slot_name))
        return true;
    if (frame.slot == HF_SLOT_NONE || frame.slot == HF_SLOT_VARIABLE)
        return false;
    hf_sink slot = {0};
    hf_frame_write_slot(&slot, frame);
    bool matches = hf_glob_matches(step, hf_sink_contents(&slot));
    hf_sink_free(&slot);
    return matches;
}

static bool matches_class(hf_frame frame, hf_text step)
{
    if (frame.type == HF_FRAME_SCOPE || !frame.class_name.length)
        return false;
    if (frame.detached && !hf_text_consume(&step, "Detached ") && !hf_text_starts(step, "*"))
        return false;
    return hf_glob_matches(step, frame.class_name);
}

bool hf_step_matches(hf_frame frame, hf_text step)
{
    if (frame.type == HF_FRAME_FILE) {
        (void)hf_text_consume(&step, "./");
        return ends_path(step, frame.name) || ends_path(step, frame.file);
    }
    return hf_glob_matches(step, frame.name) || matches_slot(frame, step) ||
           matches_class(frame, step);
}

/* Removes the last step of a path, and returns it without the number of a namesake. */
static hf_text last_step(hf_text *path)
{
    size_t at = hf_text_find_last(*path, hf_text_of(HF_PATH_SEPARATOR));
    hf_text step = at == HF_NOT_FOUND ? *path : hf_text_drop(*path, at + strlen(HF_PATH_SEPARATOR));
    *path = hf_text_take(*path, at == HF_NOT_FOUND ? 0 : at);
    size_t mark = hf_text_find_last(step, hf_text_of(HF_NAMESAKE_MARK));
    uint64_t number = 0;
    bool is_numbered =
        mark != HF_NOT_FOUND &&
        hf_text_to_u64(&number, hf_text_drop(step, mark + strlen(HF_NAMESAKE_MARK)), 10);
    return is_numbered ? hf_text_take(step, mark) : step;
}

static bool matches_steps(const hf_profile *tree, uint32_t node, hf_text path)
{
    hf_frame frame = hf_profile_node_frame(tree, node);
    hf_text step = last_step(&path);
    if ((frame.kind == HF_KIND_GROUP && hf_text_contains(step, "*")) ||
        !hf_step_matches(frame, step))
        return false;
    while (path.length) {
        step = last_step(&path);
        do
            node = tree->parent[node];
        while (node != HF_ROOT && !hf_step_matches(hf_profile_node_frame(tree, node), step));
        if (node == HF_ROOT)
            return false;
    }
    return true;
}

static bool matches_expression(const hf_profile *tree, uint32_t node, hf_text pattern)
{
    hf_sink text = {0};
    hf_frame_write_slot(&text, hf_profile_node_frame(tree, node));
    bool matches =
        text.length && text.length < pattern.length &&
        hf_text_equal(hf_text_drop(pattern, pattern.length - text.length), hf_sink_contents(&text));
    if (matches) {
        hf_write_holder_name(hf_sink_reset(&text), tree, node);
        matches = hf_glob_matches(pattern, hf_sink_contents(&text));
    }
    hf_sink_free(&text);
    return matches;
}

bool hf_frame_matches(const hf_profile *tree, uint32_t node, hf_text pattern)
{
    return matches_steps(tree, node, pattern) || matches_expression(tree, node, pattern);
}
