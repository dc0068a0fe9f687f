#include "record/results/browser.h"

#include "base/phase.h"
#include "system/system.h"

#include <limits.h>
#include <stdlib.h>

/* An opener that fails does so at once. One that works may stay for as long as the browser. */
static bool fails_soon(hf_started opener)
{
    hf_ending ending = {0};
    double end_seconds = hf_now_seconds() + 1;
    while (!hf_system_has_ended(&ending, opener) && hf_now_seconds() < end_seconds)
        hf_system_wait(NULL, 0);
    return ending.exit_status != 0;
}

void hf_open_in_browser(const char *path, hf_warnings *warnings)
{
    char absolute[PATH_MAX]; /* so that it cannot pass for an option or a URL */
    if (!realpath(path, absolute))
        return;
    const char *chosen = getenv("BROWSER");
    const char *words[] = {chosen && chosen[0] ? chosen : hf_system_opener(), absolute, NULL};

    /* A browser that kept our streams would keep a pipeline from ending. */
    hf_started opener;
    if (hf_system_start(&opener, &(hf_start_options){words, .streams = HF_STREAMS_NONE}) != 0 ||
        fails_soon(opener))
        hf_warn(warnings, "%s could not open %s\nOpen it yourself, or set BROWSER.", words[0],
                path);
}
