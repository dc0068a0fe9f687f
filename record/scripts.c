#include "record/scripts.h"

#include "base/json_writer.h"
#include "record/folder.h"

#include <stdlib.h>
#include <unistd.h>

#define PRELOAD_SCRIPT "heapflame-preload.js" /* `leaks` knows this name */
#define PLAN_FILE "plan.json"
#define STAGING_LINK "staging"

extern const hf_text hf_embedded_heapflame_preload_js, hf_embedded_heapflame_watcher_js,
    hf_embedded_heapflame_protocol_js, hf_embedded_heapflame_relay_js,
    hf_embedded_heapflame_tracer_js, hf_embedded_heapflame_hooks_js,
    hf_embedded_heapflame_scripts_js, hf_embedded_heapflame_remote_js,
    hf_embedded_heapflame_debugger_js, hf_embedded_heapflame_routes_js,
    hf_embedded_heapflame_stores_js, hf_embedded_heapflame_traps_js;

#define MANIFEST "{\"type\":\"commonjs\"}\n" /* whatever lies above */
static const hf_text manifest = {MANIFEST, sizeof MANIFEST - 1};

static const struct {
    const char *name;
    const hf_text *contents;
    bool is_preloaded;
} scripts[] = {
    {"package.json", &manifest, true},
    {PRELOAD_SCRIPT, &hf_embedded_heapflame_preload_js, true},
    {"heapflame-watcher.js", &hf_embedded_heapflame_watcher_js, true},
    {"heapflame-protocol.js", &hf_embedded_heapflame_protocol_js, true},
    {HF_RELAY_SCRIPT, &hf_embedded_heapflame_relay_js, false},
    {"heapflame-tracer.js", &hf_embedded_heapflame_tracer_js, false},
    {"heapflame-hooks.js", &hf_embedded_heapflame_hooks_js, false},
    {"heapflame-scripts.js", &hf_embedded_heapflame_scripts_js, false},
    {"heapflame-remote.js", &hf_embedded_heapflame_remote_js, false},
    {"heapflame-debugger.js", &hf_embedded_heapflame_debugger_js, false},
    {"heapflame-routes.js", &hf_embedded_heapflame_routes_js, false},
    {"heapflame-stores.js", &hf_embedded_heapflame_stores_js, false},
    {"heapflame-traps.js", &hf_embedded_heapflame_traps_js, false},
};

hf_status hf_scripts_write(const hf_control *control, hf_error *err)
{
    hf_status status = HF_OK;
    for (size_t i = 0; status == HF_OK && i < HF_COUNT(scripts); i++)
        status =
            hf_write_private_file_in(control->folder, scripts[i].name, *scripts[i].contents, err);
    return status;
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

static void write_plan(hf_sink *out, const hf_control *control, const hf_record_plan *plan,
                       const char *staging, hf_text options)
{
    static const char *const modes[] = {
        [HF_RECORD_PROFILE] = "profile",
        [HF_RECORD_TIMELINE] = "timeline",
        [HF_RECORD_SERIES] = "series",
        [HF_RECORD_DIAGNOSIS] = "diagnosis",
    };
    char *sampling = hf_record_sampling_json(plan);
    hf_json_writer json = {.sink = out};
    hf_put_object(&json, NULL, HF_JSON_TIGHT);
    hf_put_string(&json, "mode", modes[plan->mode]);
    hf_put_boolean(&json, "stacks", plan->stacks);
    hf_sink_puts(hf_put_value(&json, "sampling"), sampling);
    hf_put_integer(&json, "timeoutMs", (int64_t)HF_MIN(plan->timeout_seconds * 1000, INT32_MAX));
    hf_put_string(&json, "folder", staging);
    hf_put_string(&json, "control", control->address);
    hf_put_text(&json, "options", options);
    hf_put_end(&json);
    hf_free(sampling);
}

hf_status hf_scripts_plan(char **node_options, const hf_control *control,
                          const hf_record_plan *plan, const char *staging, hf_error *err)
{
    char *link = hf_format("%s/" STAGING_LINK, control->folder);
    if (!hf_node_can_name(staging) && symlink(staging, link) == 0)
        staging = link;

    /* Ours loads first, so that the user's own preloads are recorded too. */
    hf_sink options = {0};
    write_path_option(&options, "--require", control->folder, PRELOAD_SCRIPT);
    if (plan->near_heap_limit)
        write_path_option(&options, " --heapsnapshot-near-heap-limit=1 --diagnostic-dir", staging,
                          "");
    hf_sink json = {0};
    write_plan(&json, control, plan, staging, hf_sink_contents(&options));
    hf_status status =
        hf_write_private_file_in(control->folder, PLAN_FILE, hf_sink_contents(&json), err);

    const char *theirs = getenv("NODE_OPTIONS");
    if (theirs && theirs[0])
        hf_sink_printf(&options, " %s", theirs);
    *node_options = hf_sink_take(&options);
    hf_sink_free(&json);
    hf_free(link);
    return status;
}

static void remove_from(const hf_control *control, const char *name)
{
    char *path = hf_format("%s/%s", control->folder, name);
    (void)unlink(path);
    hf_free(path);
}

void hf_scripts_remove(const hf_control *control, bool keeps_preload)
{
    if (!control->folder)
        return;
    remove_from(control, PLAN_FILE);
    remove_from(control, STAGING_LINK);
    for (size_t i = 0; i < HF_COUNT(scripts); i++)
        if (!keeps_preload || !scripts[i].is_preloaded)
            remove_from(control, scripts[i].name);
}
