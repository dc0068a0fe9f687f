#include "record/agent/scripts.h"

#include "base/json_writer.h"
#include "system/folder.h"
#include "system/system.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define HF_EMBEDDED(name, symbol) extern const hf_text symbol;
#include "scripts.inc"
#undef HF_EMBEDDED

#define MANIFEST "{\"type\":\"commonjs\"}\n" /* whatever lies above */
static const hf_text manifest = {MANIFEST, sizeof MANIFEST - 1};

static const struct {
    const char *name;
    const hf_text *contents;
} files[] = {
    {"package.json", &manifest},
#define HF_EMBEDDED(name, symbol) {name, &(symbol)},
#include "scripts.inc"
};

/* A descendant that runs as another user must be able to load them, or it would fail to start. */
static hf_status write_scripts(const hf_scripts *scripts, hf_error *err)
{
    hf_status status = HF_OK;
    for (size_t i = 0; status == HF_OK && i < HF_COUNT(files); i++) {
        char *path = hf_format("%s/%s", scripts->folder, files[i].name);
        status = hf_write_private_file(path, *files[i].contents, err);
        (void)chmod(path, 0644);
        hf_free(path);
    }
    if (chmod(scripts->address, 0600) == 0)
        (void)chmod(scripts->folder, 0711);
    return status;
}

static hf_status listen_in(hf_scripts *out, const char *parent, hf_error *err)
{
    *out = (hf_scripts){.listener = HF_NO_SOCKET};
    hf_status status = hf_folder_create(&out->folder, parent, err);
    int failure =
        status == HF_OK ? hf_system_listen(&out->listener, &out->address, out->folder) : 0;
    if (failure)
        return hf_fail(err, HF_IO, HF_NO_OFFSET, "cannot make a socket in %s: %s", parent,
                       strerror(failure));
    return status;
}

hf_status hf_scripts_open(hf_scripts *out, hf_error *err)
{
    hf_status status = listen_in(out, hf_system_temporary_folder(true), err);
    if (status != HF_OK || !hf_node_can_name(out->folder)) {
        hf_scripts_close(out, false);
        status = listen_in(out, hf_system_temporary_folder(false), err);
    }
    return status == HF_OK ? write_scripts(out, err) : status;
}

/* In the quoting of NODE_OPTIONS. */
static void write_path_option(hf_sink *options, const char *name, const char *folder,
                              const char *file)
{
    hf_sink_printf(options, "%s \"", name);
    for (const char *c = folder; *c; c++) {
        if (*c == '"' || *c == '\\')
            hf_sink_putc(options, '\\');
        hf_sink_putc(options, *c);
    }
    hf_sink_printf(options, "/%s\"", file);
}

static hf_status write_plan(const hf_scripts *scripts, const hf_record_plan *plan, hf_text options,
                            hf_error *err)
{
    char *params = NULL;
    hf_sink out = {0};
    hf_json_writer json = {.sink = &out};
    hf_put_object(&json, NULL, HF_JSON_TIGHT);
    hf_put_string(&json, "method", hf_starting_call(&params, plan));
    hf_sink_puts(hf_put_value(&json, "params"), params);
    hf_put_boolean(&json, "isSeries", hf_compares_snapshots(plan));
    hf_put_boolean(&json, "followsTests", plan->follows_tests);
    hf_put_boolean(&json, "waitsAtStart", plan->waits_at_start);
    hf_put_boolean(&json, "savesAtEnd", plan->mode != HF_RECORD_DIAGNOSIS);
    hf_put_string(&json, "control", scripts->address);
    hf_put_text(&json, "options", options);
    hf_put_end(&json);
    hf_status status =
        hf_write_private_file_in(scripts->folder, "plan.json", hf_sink_contents(&out), err);
    hf_sink_free(&out);
    hf_free(params);
    return status;
}

hf_status hf_scripts_plan(char **node_options, const hf_scripts *scripts,
                          const hf_record_plan *plan, const char *staging, hf_error *err)
{
    char *link = hf_format("%s/staging", scripts->folder);
    if (!hf_node_can_name(staging) && symlink(staging, link) == 0)
        staging = link;

    /* Ours loads first, so that the user's own preloads are recorded too. */
    hf_sink options = {0};
    write_path_option(&options, "--require", scripts->folder, "heapflame-preload.js");
    if (plan->near_heap_limit)
        write_path_option(&options, " --heapsnapshot-near-heap-limit=1 --diagnostic-dir", staging,
                          "");
    hf_status status = write_plan(scripts, plan, hf_sink_contents(&options), err);
    const char *theirs = getenv("NODE_OPTIONS");
    if (theirs && theirs[0])
        hf_sink_printf(&options, " %s", theirs);
    *node_options = hf_sink_take(&options);
    hf_free(link);
    return status;
}

bool hf_scripts_know_launcher(const hf_scripts *scripts, int pid)
{
    char *path = hf_format("%s/%d.launcher", scripts->folder, pid);
    bool is_there = access(path, F_OK) == 0;
    hf_free(path);
    return is_there;
}

void hf_scripts_close(hf_scripts *scripts, bool keeps_preload)
{
    if (!scripts->folder)
        return;
    hf_system_close(scripts->listener);
    hf_names names = hf_folder_list(scripts->folder);
    for (size_t i = 0; i < names.count; i++) {
        char *path = hf_format("%s/%s", scripts->folder, names.items[i]);
        hf_text name = hf_text_of(names.items[i]);
        if (!keeps_preload || !(hf_text_is(name, files[0].name) || hf_text_ends(name, ".js")))
            (void)unlink(path);
        hf_free(path);
    }
    (void)rmdir(scripts->folder);
    hf_names_clear(&names);
    hf_free(scripts->address);
    hf_free(scripts->folder);
    *scripts = (hf_scripts){0};
}
