/*
 * Which holder is to blame for bytes, and what it is called. Follow the bytes down through fields,
 * and stop where objects pile up: all below that is only their contents.
 */
#ifndef HF_HEAPSNAP_BLAME_BLAME_H
#define HF_HEAPSNAP_BLAME_BLAME_H

#include "base/bits.h"
#include "heapsnap/blame/size_tree.h"

typedef struct {
    uint32_t holder;
    uint32_t entries;  /* the frame whose objects pile up, which may be the holder; or HF_NONE */
    uint32_t callback; /* the app's function in those, or what the runtime will call; or HF_NONE */
} hf_culprit;

hf_culprit hf_culprit_at(const hf_size_tree *sizes, uint32_t holder);

/* The same, where the entries are known. */
hf_culprit hf_culprit_with(const hf_size_tree *sizes, uint32_t holder, uint32_t entries);

/*
 * The frames that are blamed by their parts instead of as a whole: groups, and objects whose change
 * is nearly all in a few fields. The caller frees the result.
 */
hf_bits *hf_find_openable(const hf_size_tree *sizes);

/* Whether some fields have so much of an object's change that they are blamed in its place. */
static inline bool hf_is_nearly_all(int64_t in_fields, int64_t whole)
{
    return in_fields > whole / 4 * 3;
}

/* The frame whose slot names the culprit. For a list, that is the frame above its repeated link. */
uint32_t hf_culprit_head(const hf_profile *tree, hf_culprit culprit);

/* The timer, observer or listener that names a culprit that the app has no name for; or HF_NONE. */
uint32_t hf_culprit_runtime_holder(const hf_profile *tree, hf_culprit culprit);

/* What to look for in the source: "bus._events.update", or "Timeout > sendHeartbeat". */
void hf_write_culprit_name(hf_sink *out, const hf_profile *tree, hf_culprit culprit);

/* The runtime's objects that keep a function in order to call it. */
bool hf_is_timer(hf_frame frame);
bool hf_is_observer(hf_frame frame);
bool hf_is_dom_listener(hf_frame frame);
bool hf_is_node_listener(hf_frame frame);

/* The Map in which Node's EventTarget has its listeners. */
bool hf_is_event_map(hf_frame frame);

/* The browser's list of what can still fire an event, such as a socket or a media query. */
bool hf_is_pending_activities(const hf_profile *tree, uint32_t node);

#endif
