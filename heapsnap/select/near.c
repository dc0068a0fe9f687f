#include "heapsnap/select/near.h"

#include "base/similar.h"
#include "base/sort.h"
#include "heapsnap/owners/labels.h"
#include "heapsnap/select/frames.h"

enum { MOST_TYPED = 8, MOST_SUGGESTIONS = 4, SHOWN_BYTES = 200 };

/* A path's first step is as a rule a file, whose dots part no names. */
hf_near_names hf_near_names_for(hf_text target)
{
    hf_near_names near = {.target = target};
    size_t first_step = hf_text_find(target, hf_text_of(HF_PATH_SEPARATOR));
    if (first_step != HF_NOT_FOUND || hf_text_ends(target, "js") || hf_text_ends(target, ".ts")) {
        HF_PUSH(&near.typed, hf_text_take(target, first_step));
        target = hf_text_drop(target, first_step);
    }
    for (hf_text name; near.typed.count < MOST_TYPED && (name = hf_next_name(&target)).length;)
        HF_PUSH(&near.typed, name);
    return near;
}

static unsigned score_of(hf_text typed, hf_text name)
{
    enum { SHORTEST_PART = 4, LONGEST_NAME = 60, PART_SCORE = 2 };
    unsigned score = hf_edit_distance(typed, name);
    bool is_part = score == HF_DISSIMILAR && typed.length >= SHORTEST_PART &&
                   name.length <= LONGEST_NAME &&
                   hf_text_find(name, hf_text_drop(typed, 1)) != HF_NOT_FOUND;
    return is_part ? PART_SCORE + (unsigned)name.length : score;
}

void hf_consider_name(hf_near_names *near, hf_text name)
{
    for (uint32_t i = 0; name.length && i < near->typed.count; i++) {
        hf_text *typed = &near->typed.items[i];
        if (hf_text_equal(*typed, name))
            typed->length = 0;
        unsigned score = typed->length ? score_of(*typed, name) : HF_DISSIMILAR;
        if (score != HF_DISSIMILAR)
            HF_PUSH(&near->candidates,
                    (hf_near_name){hf_strings_intern(&near->names, name), i, score});
    }
}

void hf_consider_frames(hf_near_names *near, const hf_profile *tree)
{
    for (uint32_t i = 0; i < hf_profile_frame_count(tree); i++) {
        hf_frame frame = hf_profile_frame(tree, i);
        hf_consider_name(near, frame.slot_name);
        if (frame.kind != HF_KIND_STRING)
            hf_consider_name(near, frame.class_name.length ? frame.class_name : frame.name);
    }
}

static int by_score(const void *all, uint32_t a, uint32_t b)
{
    return HF_ORDER(((const hf_near_name *)all)[a].score, ((const hf_near_name *)all)[b].score);
}

static void write_suggestions(hf_sink *out, hf_near_names *near)
{
    HF_SORT_ARRAY(&near->candidates, by_score, near->candidates.items);
    hf_bits *given = hf_bits_new(hf_strings_count(&near->names));
    size_t count = 0;
    for (size_t i = 0; i < near->candidates.count && count < MOST_SUGGESTIONS; i++) {
        hf_near_name candidate = near->candidates.items[i];
        if (near->typed.items[candidate.typed].length && hf_bits_claim(given, candidate.name))
            hf_sink_printf(out, "%s%.*s", count++ ? ", " : "Did you mean ",
                           HF_TEXT_ARGS(hf_strings_get(&near->names, candidate.name)));
    }
    hf_sink_puts(out, count ? "?" : "");
    hf_free(given);
}

hf_status hf_fail_with_near_names(hf_near_names *near, const char *what, const char *advice,
                                  hf_error *err)
{
    hf_sink help = {0};
    write_suggestions(&help, near);
    hf_sink_puts(&help, help.length ? "" : advice);
    hf_error_set(err, HF_USAGE, HF_NO_OFFSET, "no %s is named '%.*s'\n%.*s", what,
                 HF_TEXT_ARGS(hf_text_clip(near->target, SHOWN_BYTES)),
                 HF_TEXT_ARGS(hf_sink_contents(&help)));
    hf_sink_free(&help);
    hf_free(near->typed.items);
    hf_free(near->candidates.items);
    hf_strings_clear(&near->names);
    return HF_USAGE;
}
