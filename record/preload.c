#include "record/preload.h"

#include "base/escape.h"
#include "record/control.h"
#include "record/folder.h"

#include <stdlib.h>
#include <unistd.h>

#ifdef __APPLE__
extern char **environ;
#endif
extern const hf_text hf_embedded_heapflame_preload_js, hf_embedded_heapflame_watcher_js;

static hf_status create_folder(char **out, hf_error *err)
{
    const char *chosen = getenv("TMPDIR");
    hf_error unused;
    if (chosen && hf_folder_create(out, chosen, &unused) == HF_OK) {
        if (hf_control_fits(*out))
            return HF_OK;
        hf_folder_remove(*out);
        hf_free(*out);
    }
    return hf_folder_create(out, "/tmp", err);
}

static void write_plan(hf_sink *json, const hf_record_plan *plan, const char *staging)
{
    static const char *const modes[] = {
        [HF_RECORD_PROFILE] = "profile",
        [HF_RECORD_TIMELINE] = "timeline",
        [HF_RECORD_SERIES] = "series",
    };
    char *sampling = hf_record_sampling_json(plan);
    hf_sink_printf(json,
                   "{\"mode\":\"%s\",\"stacks\":%s,\"sampling\":%s,\"folder\":", modes[plan->mode],
                   plan->stacks ? "true" : "false", sampling);
    hf_sink_json(json, hf_text_of(staging));
    hf_sink_puts(json, "}\n");
    hf_free(sampling);
}

static hf_status write_files(const char *folder, const hf_record_plan *plan, const char *staging,
                             hf_error *err)
{
    hf_sink plan_json = {0};
    write_plan(&plan_json, plan, staging);
    const struct {
        const char *name;
        hf_text contents;
    } files[] = {
        {"heapflame-preload.js", hf_embedded_heapflame_preload_js}, /* `leaks` knows this name */
        {"heapflame-watcher.js", hf_embedded_heapflame_watcher_js},
        {"package.json", hf_text_of("{\"type\":\"commonjs\"}\n")}, /* whatever lies above */
        {"plan.json", hf_sink_contents(&plan_json)},
    };
    hf_status status = HF_OK;
    for (size_t i = 0; status == HF_OK && i < HF_COUNT(files); i++)
        status = hf_folder_write(folder, files[i].name, files[i].contents, err);
    hf_sink_free(&plan_json);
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

static char *node_options(const char *folder, const hf_record_plan *plan, const char *staging)
{
    /* Ours loads first, so that the user's own preloads are recorded too. */
    hf_sink options = {0};
    write_path_option(&options, "NODE_OPTIONS=--require", folder, "heapflame-preload.js");
    const char *theirs = getenv("NODE_OPTIONS");
    if (theirs && theirs[0])
        hf_sink_printf(&options, " %s", theirs);
    if (plan->near_heap_limit)
        write_path_option(&options, " --heapsnapshot-near-heap-limit=1 --diagnostic-dir", staging,
                          "");
    return hf_sink_take(&options);
}

hf_status hf_preload_install(hf_preload *out, const hf_record_plan *plan, const char *staging,
                             hf_error *err)
{
    *out = (hf_preload){0};
    hf_status status = create_folder(&out->folder, err);
    if (status != HF_OK)
        return status;
    out->node_options = node_options(out->folder, plan, staging);
    for (char **variable = environ; *variable; variable++)
        if (!hf_text_starts(hf_text_of(*variable), "NODE_OPTIONS="))
            HF_PUSH(&out->environment, *variable);
    HF_PUSH(&out->environment, out->node_options);
    HF_PUSH(&out->environment, NULL);
    return write_files(out->folder, plan, staging, err);
}

void hf_preload_remove(hf_preload *preload)
{
    if (preload->folder)
        hf_folder_remove(preload->folder);
    hf_free(preload->folder);
    hf_free(preload->node_options);
    hf_free(preload->environment.items);
    *preload = (hf_preload){0};
}
