#include "record/present.h"

#include "cli/terminal.h"
#include "record/browser.h"

typedef struct {
    const char *command;
    const char *format, *path, *view; /* each may be NULL */
    char *const *files;
    size_t file_count;
} request;

typedef HF_ARRAY(const char *) word_list;

static void add_option(word_list *words, const char *name, const char *value)
{
    if (!value)
        return;
    HF_PUSH(words, name);
    HF_PUSH(words, value);
}

static hf_status run_command(hf_invocation *run, request r, hf_error *err)
{
    const hf_command *command = hf_command_named(r.command);
    word_list words = {0};
    HF_PUSH(&words, r.command);
    add_option(&words, "--format", r.format);
    add_option(&words, "--output", r.path);
    add_option(&words, "--view", r.view);
    HF_PUSH(&words, "--");
    for (size_t i = 0; i < r.file_count; i++)
        HF_PUSH(&words, r.files[i]);

    hf_invocation inner;
    hf_status status = hf_invocation_parse(&inner, command, (int)words.count - 1,
                                           (char *const *)words.items + 1, err);
    if (status == HF_OK)
        status = hf_invocation_run(&inner, err);
    for (size_t i = 0; i < inner.warnings.count; i++)
        hf_warn(&run->warnings, "%s", inner.warnings.items[i]);
    run->exit_status = HF_MAX(run->exit_status, inner.exit_status);
    hf_invocation_clear(&inner);
    hf_free(words.items);
    return status;
}

static request rendering_of(const hf_record_output *output, const hf_kept *kept)
{
    const hf_names *paths = &kept->paths;
    request all = {NULL, output->format, output->path, NULL, paths->items, paths->count};
    if (output->rendering == HF_RENDER_TABLES) {
        all.command = paths->count > 1 ? "leaks" : "overview";
        return all;
    }
    bool is_timeline = kept->kind == HF_STAGED_TIMELINE;
    if (output->rendering == HF_RENDER_PAGE && kept->kind > HF_STAGED_PROFILE && !is_timeline)
        return (request){"report", NULL, output->path, NULL, paths->items, paths->count};
    return (request){"flame",         output->format,
                     output->path,    is_timeline ? "allocations" : NULL,
                     &HF_LAST(paths), 1};
}

hf_status hf_present(hf_invocation *run, const hf_record_output *output, const hf_kept *kept,
                     hf_error *err)
{
    bool renders = output->rendering != HF_RENDER_NOTHING;
    request rendering = rendering_of(output, kept);
    if (!rendering.path)
        rendering.path = "-";
    hf_status status = renders ? run_command(run, rendering, err) : HF_OK;
    if (status == HF_OK && renders && output->path) {
        hf_terminal_note("wrote %s", output->path);
        if (hf_arg_given(run, "open"))
            hf_open_in_browser(output->path, &run->warnings);
    }
    if (status != HF_OK || kept->paths.count < 2 || output->rendering == HF_RENDER_TABLES)
        return status;
    /* The verdict must not spoil a drawing on standard output. */
    request verdict = {"leaks", .path = output->path ? NULL : "/dev/null",
                       .files = kept->paths.items, .file_count = kept->paths.count};
    return run_command(run, verdict, err);
}
