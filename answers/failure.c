#include "answers/failure.h"

#include <inttypes.h>

/* For a fault inside a file, whose message has no advice of its own. */
static const char *usual_next_step(const hf_error *err)
{
    if (err->offset == HF_NO_OFFSET || strchr(err->message, '\n'))
        return "";
    switch (err->status) {
    case HF_MALFORMED:
        return "\nThe file was damaged or edited. Copy it again in binary mode, or make a new one.";
    case HF_TRUNCATED:
        return "\nIts writer was stopped, or the copy is incomplete. Copy it again, or make a new one.";
    case HF_LIMIT:
        return "\nReal files stay far below that, so this one is probably damaged. Make a new one.";
    default:
        return "";
    }
}

void hf_write_error(hf_sink *out, const hf_error *err)
{
    if (err->path[0])
        hf_sink_printf(out, "%s: ", err->path);
    if (err->offset != HF_NO_OFFSET)
        hf_sink_printf(out, "byte %" PRIu64 ": ", err->offset);
    hf_sink_printf(out, "%s%s", err->message, usual_next_step(err));
}
