#include "sourcemap/paths.h"

#include "alloc/frame.h"
#include "sourcemap/files.h"

#define MODULES "node_modules/"

/*
 * If a package is itself a bundle, as Next's server is, the paths of its sources are relative to
 * that package.
 */
static char *in_project(hf_text map_url, hf_text path)
{
    char *base = hf_format("%.*s%s", HF_TEXT_ARGS(hf_package_folder(map_url)),
                           hf_package_folder(map_url).length ? "/" : "");
    char *resolved = hf_resolve_url(hf_text_of(base), path);
    hf_free(base);
    return resolved;
}

static char *in_package(const char *package, hf_text path)
{
    char *base = hf_format(MODULES "%s/", package);
    while (hf_text_consume(&path, "../") || hf_text_consume(&path, "/"))
        continue;
    char *resolved = hf_resolve_url(hf_text_of(base), path);
    hf_free(base);
    return resolved;
}

/* webpack://project/./src/a.js, where the project's name may have a scope. */
static char *of_webpack(hf_text map_url, hf_text path)
{
    hf_text project = hf_text_split(&path, '/');
    if (hf_text_starts(project, "@"))
        (void)hf_text_split(&path, '/');
    if (hf_text_consume(&path, "webpack/"))
        return in_package("webpack", path);
    if (hf_text_starts(path, "?") || hf_text_starts(path, "external ") ||
        hf_text_starts(path, "ignored|"))
        return in_package("webpack", hf_text_of("(generated)"));
    /* Next hands webpack the maps of its own files, whose paths webpack does not rebase. */
    bool is_next = hf_text_is(project, "_N_E") || hf_text_contains(map_url, "/.next");
    hf_text climbed = path;
    while (hf_text_consume(&climbed, "../"))
        continue;
    if (is_next && hf_text_starts(path, "../../") && hf_text_starts(climbed, "src/"))
        return in_package("next", climbed);
    return in_project(map_url, path);
}

/* turbopack:///[project]/src/a.js, or the same with [turbopack] or [next]. */
static char *of_turbopack(hf_text map_url, hf_text path)
{
    if (hf_text_consume(&path, "[next]/"))
        return in_package("next", path);
    if (hf_text_consume(&path, "[project]/"))
        return in_project(map_url, path);
    (void)hf_text_consume(&path, "[turbopack]/");
    return in_package("turbopack", path);
}

char *hf_path_of_source(hf_text map_url, hf_text source)
{
    char *path = NULL;
    /* Rollup and Vite mark the modules that they make up with a NUL. */
    size_t mark = hf_text_find(source, (hf_text){"", 1});
    if (mark != HF_NOT_FOUND)
        path = in_package("vite", hf_base_name(hf_text_drop(source, mark + 1)));
    else if (hf_text_consume(&source, "webpack://"))
        path = of_webpack(map_url, source);
    else if (hf_text_consume(&source, "turbopack:///"))
        path = of_turbopack(map_url, source);
    else
        path = hf_resolve_url(map_url, source);
    path[strcspn(path, "?")] = '\0'; /* as in App.vue?6a1b, which is a part of App.vue */
    return path;
}
