/* Takes the source maps that a page's own origin serves. */
#include "base/escape.h"
#include "inspector/message.h"
#include "live/page/page.h"
#include "system/folder.h"

#include <sys/stat.h>

enum { MOST_SCRIPTS = 5000, MOST_STEP_BYTES = 200 };

/* Makes the folders on the way. The page chose the path, so none of it may lead out. */
static char *local_path(const char *folder, const char *url_path)
{
    hf_sink decoded = {0};
    hf_sink_unescaped_url(&decoded, hf_text_of(url_path));
    char *path = hf_format("%s", folder);
    for (hf_text rest = hf_sink_contents(&decoded); rest.length;) {
        char *step = hf_text_copy(hf_text_clip(hf_text_split(&rest, '/'), MOST_STEP_BYTES));
        for (char *c = step; *c; c++)
            if ((unsigned char)*c < ' ' || hf_is_one_of(*c, "\\:") || (c == step && *c == '.'))
                *c = '_';
        (void)mkdir(path, 0700);
        char *longer = hf_format("%s%s%s", path, step[0] ? "/" : "", step);
        hf_free(path);
        hf_free(step);
        path = longer;
    }
    hf_sink_free(&decoded);
    return path;
}

/* A script that cannot be saved only keeps its minified names. */
static bool save_member(hf_text value, const char *member, const char *path, const char *ending)
{
    hf_sink contents = {0};
    hf_error unimportant;
    char *file = hf_format("%s%s", path, ending);
    bool is_saved = hf_message_write(&contents, value, member) &&
                    hf_write_private_file(file, hf_sink_contents(&contents), &unimportant) == HF_OK;
    hf_free(file);
    hf_sink_free(&contents);
    return is_saved;
}

hf_status hf_save_source_maps(size_t *count, hf_page *page, const char *folder, hf_error *err)
{
    hf_inspector *inspector = &page->recorder->family.processes.items[0]->link.inspector;
    hf_sink listing = {0};
    hf_sink reply = {0};
    hf_status status =
        hf_inspector_ask(&listing, inspector, (hf_rpc){.method = "Page.getResourceTree"}, err);
    hf_text tree = hf_message_part(hf_sink_contents(&listing), "result.frameTree");
    *count = 0;
    for (int i = 0; status == HF_OK && i < MOST_SCRIPTS && hf_recorder_goes_on(page->recorder);
         i++) {
        /* The list is sent once. */
        char *call = hf_format("script(%d, %.*s)", i, HF_TEXT_ARGS(i ? hf_text_of("") : tree));
        status = hf_page_ask(&reply, page, call, err);
        hf_free(call);
        hf_text value = hf_message_part(hf_sink_contents(&reply), HF_VALUE);
        if (!value.length || hf_message_number(value, "isOver") == 1)
            break;
        char *url_path = hf_message_string(value, "path");
        char *path = local_path(folder, url_path);
        *count += url_path[0] && save_member(value, "script", path, "");
        (void)save_member(value, "map", path, ".map");
        hf_free(path);
        hf_free(url_path);
    }
    hf_sink_free(&reply);
    hf_sink_free(&listing);
    return status;
}
