#include "heapsnap/source/packages.h"

#include "base/json.h"
#include "base/path.h"
#include "base/strings.h"
#include "sourcemap/files.h"

#include <stdlib.h>

#define MODULES "/node_modules/"

enum { LONGEST_NAME = 214, MOST_MANIFESTS = 3000 };

typedef struct {
    char *version;
    hf_names dependencies;
} manifest;

static void read_dependencies(hf_names *out, hf_json *json)
{
    hf_json_enter_object(json);
    for (hf_text name; hf_json_key(json, &name); hf_json_skip(json))
        if (name.length <= LONGEST_NAME && !hf_text_contains(name, ".."))
            HF_PUSH(out, hf_text_copy(name));
}

/* Whatever cannot be read is left out. Only the app's devDependencies are installed. */
static manifest read_manifest(hf_text folder, bool is_app)
{
    manifest out = {0};
    char *path = hf_format("%.*s/package.json", HF_TEXT_ARGS(folder));
    uint64_t size = 0;
    int descriptor = hf_open_regular(&size, path);
    hf_free(path);
    if (descriptor < 0)
        return out;
    hf_source *in = hf_source_from_descriptor(descriptor);
    hf_json *json = hf_json_open(in);
    hf_json_enter_object(json);
    for (hf_text key; hf_json_key(json, &key);) {
        bool is_version = hf_text_is(key, "version");
        bool is_list = hf_text_is(key, "dependencies") || hf_text_is(key, "optionalDependencies") ||
                       (is_app && hf_text_is(key, "devDependencies"));
        if (is_version && !out.version && hf_json_peek(json) == HF_JSON_STRING)
            out.version = hf_text_copy(hf_text_clip(hf_json_string(json), LONGEST_NAME));
        else if (is_list && hf_json_peek(json) == HF_JSON_OBJECT)
            read_dependencies(&out.dependencies, json);
        else
            hf_json_skip(json);
    }
    hf_json_close(json);
    hf_source_close(in);
    return out;
}

static void clear_manifest(manifest *m)
{
    hf_free(m->version);
    hf_names_clear(&m->dependencies);
}

/* As Node finds a package from a folder, through links as pnpm makes them. Else NULL. */
static char *resolve(hf_text folder, const char *name)
{
    char *found = NULL;
    while (folder.length && !found) {
        char *path = hf_format("%.*s" MODULES "%s", HF_TEXT_ARGS(folder), name);
        char *real = hf_path_is_safe_to_open(path) ? realpath(path, NULL) : NULL;
        found = real ? hf_text_copy(hf_text_of(real)) : NULL;
        free(real);
        hf_free(path);
        size_t slash = hf_text_find_last(folder, hf_text_of("/"));
        folder.length = slash == HF_NOT_FOUND ? 0 : slash;
    }
    return found;
}

/* A breadth-first search from the app's dependencies. */
typedef struct {
    hf_strings folders;
    hf_indexes through; /* per folder: the app's dependency that led to it */
} search;

static void visit(search *s, hf_text from, const char *name, uint32_t through)
{
    char *folder = resolve(from, name);
    if (folder && hf_strings_intern(&s->folders, hf_text_of(folder)) == s->through.count)
        HF_PUSH(&s->through, through);
    hf_free(folder);
}

static bool lists(const manifest *m, hf_text name)
{
    for (size_t i = 0; i < m->dependencies.count; i++)
        if (hf_text_is(name, m->dependencies.items[i]))
            return true;
    return false;
}

static char *find_dependent(hf_text app_folder, hf_text name)
{
    manifest app = read_manifest(app_folder, true);
    search s = {0};
    char *found = NULL;
    for (uint32_t i = 0; i < app.dependencies.count && !lists(&app, name); i++)
        visit(&s, app_folder, app.dependencies.items[i], i);
    for (uint32_t i = 0; i < s.through.count && i < MOST_MANIFESTS && !found; i++) {
        char *folder = hf_text_copy(hf_strings_get(&s.folders, i));
        manifest m = read_manifest(hf_text_of(folder), false);
        if (lists(&m, name))
            found = hf_text_copy(hf_text_of(app.dependencies.items[s.through.items[i]]));
        for (size_t j = 0; !found && j < m.dependencies.count; j++)
            visit(&s, hf_text_of(folder), m.dependencies.items[j], s.through.items[i]);
        clear_manifest(&m);
        hf_free(folder);
    }
    hf_strings_clear(&s.folders);
    hf_free(s.through.items);
    clear_manifest(&app);
    return found;
}

hf_package hf_package_of(hf_text path, hf_text name)
{
    hf_package package = {.name = hf_text_copy(name)};
    size_t last = hf_text_find_last(path, hf_text_of(MODULES));
    if (last == HF_NOT_FOUND)
        return package;
    manifest own = read_manifest(hf_text_take(path, last + strlen(MODULES) + name.length), false);
    package.version = own.version;
    hf_names_clear(&own.dependencies);
    package.dependent =
        find_dependent(hf_text_take(path, hf_text_find(path, hf_text_of(MODULES))), name);
    return package;
}

void hf_package_clear(hf_package *package)
{
    hf_free(package->name);
    hf_free(package->version);
    hf_free(package->dependent);
    *package = (hf_package){0};
}
