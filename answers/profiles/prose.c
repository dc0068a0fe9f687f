#include "answers/profiles/prose.h"

enum { LONGEST_NAME = 100 };

static void write_name(hf_sink *sink, hf_text name)
{
    hf_sink_write(sink, hf_text_clip(name, LONGEST_NAME));
    hf_sink_puts(sink, name.length > LONGEST_NAME ? "…" : "");
}

void hf_write_function(hf_sink *sink, hf_frame frame)
{
    write_name(sink, frame.name);
    if (!frame.file.length)
        return;
    hf_sink_puts(sink, " (");
    hf_frame_write_location(sink, frame);
    hf_sink_putc(sink, ')');
}

void hf_say_callers(hf_document *out, const hf_sites *sites, uint32_t site)
{
    enum { LINE_BYTES = 60 };
    hf_indexes callers = hf_site_callers(sites, site);
    bool in_users_code = hf_is_users_code(hf_profile_frame(sites->stacks, site));
    hf_sink line = {0};
    for (size_t i = 0; i < callers.count && line.length < LINE_BYTES; i++) {
        hf_frame caller = hf_profile_frame(sites->stacks, callers.items[i]);
        if (in_users_code && line.length && !hf_is_users_code(caller))
            continue;
        hf_sink_puts(&line, line.length ? ", from " : "");
        if (hf_text_is(caller.name, "(anonymous)"))
            hf_write_function(&line, caller);
        else
            write_name(&line, caller.name);
    }
    if (line.length)
        hf_document_say(out, HF_PART_DETAIL, "called from %.*s",
                        HF_TEXT_ARGS(hf_sink_contents(&line)));
    hf_sink_free(&line);
    hf_free(callers.items);
}

hf_status hf_same_metric(uint32_t *out, const hf_profile *profile, const char *name, hf_unit unit,
                         hf_error *err)
{
    *out = hf_profile_find_metric(profile, hf_text_of(name));
    const hf_metric *found =
        &profile->metrics.items[*out == HF_NONE ? profile->default_metric : *out];
    if (*out != HF_NONE && strcmp(found->unit.name, unit.name) == 0)
        return HF_OK;
    return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                   "the profiles measure different things: %s (%s) and %s (%s)\n"
                   "Compare files from one profiler, or choose a metric of both with --metric.",
                   name, unit.name, found->name, found->unit.name);
}
