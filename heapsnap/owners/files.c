#include "heapsnap/owners/files.h"

#include "base/path.h"
#include "base/privacy.h"
#include "heapsnap/owners/modules.h"

static bool is_remote(hf_text path)
{
    return hf_text_contains(path, "://");
}

static bool is_absolute(hf_text path)
{
    return is_remote(path) || hf_path_is_absolute(path);
}

hf_text hf_path_of_url(hf_text url)
{
    url = hf_without_query(hf_without_system_prefix(url));
    (void)hf_text_consume(&url, "file://");
    return url;
}

/* Node puts "[eval]" and "[stdin]" in the working directory, which says nothing of the app's. */
static bool is_typed_in(hf_text path)
{
    return hf_text_starts(hf_base_name(path), "[") && hf_text_ends(path, "]") && !is_remote(path);
}

static hf_text shown_path(const hf_files *files, uint32_t file)
{
    return hf_strings_get(&files->paths, file < files->alias_end ? file | 1 : file);
}

static hf_text common_root(const hf_files *files, bool remote)
{
    hf_text root = hf_text_of("");
    bool is_first = true;
    for (uint32_t i = 0; i < hf_strings_count(&files->paths); i++) {
        hf_text path = shown_path(files, i);
        if (hf_kind_of_script(path) != HF_KIND_APP_CODE || !is_absolute(path) ||
            is_remote(path) != remote || is_typed_in(path) || hf_is_recorder_script(path))
            continue;
        root = is_first ? path : root;
        is_first = false;
        size_t same = 0;
        while (same < root.length && same < path.length && root.data[same] == path.data[same])
            same++;
        while (same && !hf_is_path_separator(path.data[same - 1]))
            same--;
        root = hf_text_take(path, same);
    }
    return root;
}

static void add_slashed(hf_files *files, hf_text path)
{
    bool is_windows = hf_path_root_length(path) > 1;
    char *copy = hf_slashed_copy(path);
    hf_strings_append(&files->slashed, (hf_text){copy, is_windows ? path.length : 0});
    hf_free(copy);
}

void hf_find_roots(hf_files *files)
{
    for (uint32_t i = 0; i < hf_strings_count(&files->paths); i++)
        add_slashed(files, hf_strings_get(&files->paths, i));
    files->local_root = common_root(files, false);
    files->remote_root = common_root(files, true);
}

/* A source map renames a script, but its node and its module still know it by the file that ran. */
static void add_aliases(hf_files *files, const hf_graph *graph)
{
    for (size_t i = 0; i < graph->scripts.count; i++) {
        hf_script script = graph->scripts.items[i];
        hf_text ran = script.node == HF_NONE ? (hf_text){0}
                                             : hf_path_of_url(hf_node_text(graph, script.node));
        hf_text source = hf_path_of_url(hf_graph_string(graph, script.name));
        if (ran.length && source.length && !hf_text_equal(ran, source) &&
            hf_strings_intern(&files->paths, ran) == files->alias_end)
            files->alias_end = hf_strings_append(&files->paths, source) + 1;
    }
}

hf_files hf_find_files(const hf_graph *graph)
{
    hf_files files = {.graph = graph};
    add_aliases(&files, graph);
    for (size_t i = 0; i < graph->scripts.count; i++) {
        hf_text path = hf_path_of_url(hf_graph_string(graph, graph->scripts.items[i].name));
        uint32_t file = path.length ? hf_strings_intern(&files.paths, path) : HF_NONE;
        if (file != HF_NONE && hf_map_has(&graph->bundles, i))
            hf_map_put(&files.bundles,
                       hf_file_of_script(&files, graph, graph->scripts.items[i].node),
                       hf_map_get(&graph->bundles, i));
    }
    for (uint32_t node = 0; node < graph->node_count; node++) {
        /* A file of plain data has a script, or a module, but no function with a location. */
        hf_text url = hf_module_url(graph, node);
        hf_text path = url.length ? hf_path_of_url(url) : url;
        if (path.length)
            hf_strings_intern(&files.paths, path);
    }
    hf_find_roots(&files);
    return files;
}

void hf_files_clear(hf_files *files)
{
    hf_strings_clear(&files->paths);
    hf_strings_clear(&files->slashed);
    hf_map_clear(&files->bundles);
}

uint32_t hf_file_at(const hf_files *files, hf_text url)
{
    return hf_strings_find(&files->paths, hf_path_of_url(url));
}

uint32_t hf_file_of_script(const hf_files *files, const hf_graph *graph, uint32_t script)
{
    return script == HF_NONE ? HF_NONE : hf_file_at(files, hf_node_text(graph, script));
}

uint32_t hf_file_of_closure(const hf_files *files, const hf_graph *graph, uint32_t closure)
{
    uint32_t script = hf_script_of_shared(graph, hf_field(graph, closure, HF_WORD_SHARED));
    return hf_file_of_script(files, graph, script);
}

uint32_t hf_source_file_of_closure(const hf_files *files, const hf_graph *graph, uint32_t closure)
{
    uint32_t location = graph->location[closure];
    bool is_original =
        location != HF_NONE &&
        graph->scripts.items[graph->locations.items[location].script].id & HF_ORIGINAL_SCRIPT;
    return is_original ? hf_file_at(files, hf_location_path(graph, location))
                       : hf_file_of_closure(files, graph, closure);
}

static hf_text with_slashes(const hf_files *files, hf_text path)
{
    uint32_t file = hf_strings_find(&files->paths, path);
    hf_text slashed =
        file < hf_strings_count(&files->slashed) ? hf_strings_get(&files->slashed, file) : path;
    return slashed.length ? slashed : path;
}

static hf_file describe_path(const hf_files *files, hf_text path)
{
    hf_text shown = with_slashes(files, path);
    hf_file file = {.kind = hf_kind_of_script(path), .name = shown, .path = path};
    if (file.kind == HF_KIND_PACKAGE_CODE) {
        file.package = hf_package_in_path(shown);
        hf_text inside = hf_text_drop(shown, (size_t)(file.package.data - shown.data));
        size_t length = file.package.length;
        file.name = length < inside.length ? hf_text_drop(inside, length + 1) : inside;
    } else if (hf_is_recorder_script(path)) {
        file.kind = HF_KIND_RUNTIME_CODE;
        file.name = hf_text_of(HF_RECORDER_FILE);
    } else if (is_typed_in(path)) {
        file.name = hf_base_name(path);
    } else if (file.kind == HF_KIND_APP_CODE && is_absolute(path)) {
        hf_text root = is_remote(path) ? files->remote_root : files->local_root;
        if (hf_text_equal(hf_text_take(path, root.length), root))
            file.name =
                root.length < path.length ? hf_text_drop(shown, root.length) : hf_text_of("(page)");
    }
    return file;
}

hf_file hf_describe_bundle(const hf_files *files, uint32_t file)
{
    return describe_path(files, shown_path(files, file));
}

hf_file hf_describe_file(const hf_files *files, uint32_t file)
{
    uint32_t stand_in = hf_map_index(&files->bundles, file);
    return describe_path(files, stand_in == HF_NONE ? shown_path(files, file)
                                                    : hf_graph_string(files->graph, stand_in));
}

hf_text hf_location_path(const hf_graph *graph, uint32_t location)
{
    uint32_t script = graph->locations.items[location].script;
    return hf_path_of_url(hf_graph_string(graph, graph->scripts.items[script].name));
}

uint32_t hf_location_line(const hf_graph *graph, uint32_t location)
{
    hf_location at = graph->locations.items[location];
    return hf_map_has(&graph->compiled, at.script) ? 0 : at.line;
}

void hf_write_location(hf_sink *out, const hf_files *files, hf_text path, uint32_t line)
{
    hf_file file = describe_path(files, path);
    if (file.package.length)
        hf_sink_printf(out, "%.*s/", HF_TEXT_ARGS(file.package));
    hf_sink_write(out, file.name.length ? file.name : hf_text_of("(eval)"));
    if (line)
        hf_sink_printf(out, ":%u", line);
}

void hf_write_graph_location(hf_sink *out, const hf_files *files, const hf_graph *graph,
                             uint32_t location)
{
    if (location != HF_NONE)
        hf_write_location(out, files, hf_location_path(graph, location),
                          hf_location_line(graph, location));
}
