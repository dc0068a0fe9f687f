#include "gate/measure.h"

#include "alloc/sites.h"
#include "alloc/tree.h"
#include "base/path.h"
#include "heapsnap/devtools/detached.h"
#include "heapsnap/queries/classes.h"

static uint32_t child_named(hf_tally *tally, uint32_t parent, hf_text name)
{
    return hf_tally_child(tally, parent, (hf_frame){.name = name});
}

static void add(hf_tally *tally, uint32_t item, int64_t bytes, int64_t count)
{
    tally->items.items[item].bytes.high += bytes;
    tally->items.items[item].count += count;
}

/* Turns each item's own bytes into a band of one run, with its descendants'. */
static hf_tally *finish(hf_tally *tally)
{
    for (uint32_t at = tally->tree->node_count; at-- > 0;) {
        hf_item *item = &tally->items.items[at];
        item->bytes.low = item->bytes.high;
        bool in_total = item->area <= HF_AREA_LIBRARY;
        bool in_engine = item->area == HF_AREA_ENGINE && item->type != HF_ITEM_GROUP;
        if (at != HF_ROOT && (in_total || in_engine))
            add(tally, tally->tree->parent[at], item->bytes.high, 0);
    }
    return tally;
}

/*
 * Files that have only the top of the disk in common are named by their whole paths, which differ
 * between machines. Folders are written with "/" on all of them.
 */
static uint32_t add_file(hf_tally *tally, uint32_t parent, hf_text name, hf_text path)
{
    bool is_whole_path = hf_text_starts(path, "/") && path.length - name.length <= 1;
    if (is_whole_path || (path.length - name.length <= 3 && hf_text_contains(path, ":\\")))
        name = hf_short_path(path);
    char *portable = hf_slashed_copy(name);
    hf_frame frame = {.name = hf_text_of(portable), .file = path};
    uint32_t file = hf_tally_child(tally, parent, frame);
    hf_free(portable);
    return file;
}

/* Cuts off ids and addresses, as in "system / Context / scope @7" and "Window / https://…". */
static hf_text lasting_name(hf_text name)
{
    hf_text rest = name;
    (void)hf_text_consume(&rest, HF_DETACHED_PREFIX);
    if (!hf_text_consume(&rest, "system / "))
        (void)hf_text_consume(&rest, "Node / ");
    size_t end = hf_text_find(rest, hf_text_of(" / "));
    return end == HF_NOT_FOUND ? name : hf_text_take(name, name.length - rest.length + end);
}

/* Source text and vm contexts are there because the program asked for them. */
static bool is_engine_frame(hf_frame frame)
{
    if (frame.kind == HF_KIND_ENGINE)
        return frame.type != HF_FRAME_SOURCE && frame.type != HF_FRAME_REALM;
    return frame.type == HF_FRAME_UNREACHABLE ||
           (frame.type == HF_FRAME_FILE && hf_text_ends(frame.file, HF_RECORDER_FILE));
}

/* Frames of one name are one holder, and one that has most of its objects stands for it. */
static void add_objects(hf_tally *tally, uint32_t item, hf_frame frame, hf_heap_note note)
{
    hf_item *holder = &tally->items.items[item];
    if (note.object_count > holder->count && holder->type == HF_ITEM_HOLDER) {
        if (holder->count)
            hf_tally_relocate(tally, item, frame);
        holder->example_id = note.example_ids[0];
    }
    holder->count += note.object_count;
}

/* The engine's memory is gathered in one group, wherever the owner tree has it. */
static void add_holders(hf_tally *tally, const hf_profile *owners)
{
    uint32_t engine = hf_tally_group(tally, HF_FRAME_ENGINE);
    uint32_t *places = HF_NEW_ZEROED(uint32_t, owners->node_count);
    for (uint32_t node = 1; node < owners->node_count; node++) {
        hf_frame frame = hf_profile_node_frame(owners, node);
        uint32_t parent = places[owners->parent[node]];
        if (is_engine_frame(frame))
            places[node] = child_named(tally, engine, frame.name);
        else if (tally->items.items[parent].area == HF_AREA_ENGINE)
            places[node] = parent;
        else if (frame.kind == HF_KIND_GROUP && frame.file.length)
            places[node] = add_file(tally, parent, frame.name, frame.file);
        else
            places[node] = hf_tally_child(tally, parent, frame);
        add(tally, places[node], owners->metrics.items[0].self[node], 0);
        if (tally->items.items[places[node]].area != HF_AREA_ENGINE)
            add_objects(tally, places[node], frame, owners->notes[node]);
    }
    add(tally, engine, owners->metrics.items[0].self[HF_ROOT], 0);
    hf_free(places);
}

/* "Object" is all plain objects, whichever shapes they are also counted under. */
static void add_classes(hf_tally *tally, hf_heap *heap)
{
    uint32_t group = hf_tally_child(tally, HF_ROOT, hf_area_frame(HF_AREA_CLASSES));
    hf_class_total *totals = hf_class_totals(heap);
    for (uint32_t i = 0; i < heap->classes->classes.count; i++) {
        hf_text name = lasting_name(hf_class_name(heap->classes, i));
        hf_class_total total = totals[i];
        if (total.count)
            add(tally, child_named(tally, group, name), total.shallow_bytes, total.count);
        if (total.count && hf_is_shape_name(name))
            add(tally, child_named(tally, group, hf_text_of("Object")), total.shallow_bytes,
                total.count);
    }
    hf_free(totals);
}

static void add_categories(hf_tally *tally, const hf_categories *categories)
{
    uint32_t group = hf_tally_child(tally, HF_ROOT, hf_area_frame(HF_AREA_CATEGORIES));
    for (size_t i = 0; i < HF_CATEGORY_COUNT; i++)
        add(tally, child_named(tally, group, hf_text_of(hf_category_columns[i].key)),
            HF_MAX(categories->bytes[i], 0), 0);
}

/* "11.3.244.8" of "11.3.244.8-node.38"; empty for anything else. */
static hf_text version_in(hf_text text)
{
    text = hf_text_split(&text, '-');
    size_t dots = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] != '.' && !hf_is_digit(text.data[i]))
            return (hf_text){0};
        dots += text.data[i] == '.';
    }
    return dots == 3 ? text : (hf_text){0};
}

/* No file says which V8 wrote it, but `process.versions.v8` is on the heap of Node and Deno. */
static void find_v8_version(hf_tally *tally, const hf_graph *graph)
{
    uint32_t name = 0;
    while (name < hf_strings_count(&graph->strings) &&
           !hf_text_is(hf_graph_string(graph, name), "v8"))
        name++;
    for (uint32_t edge = 0; edge < graph->edge_count; edge++) {
        if (graph->edge_name[edge] != name || hf_edge_type_of(graph, edge) != HF_EDGE_PROPERTY)
            continue;
        hf_text version = version_in(hf_node_text(graph, hf_edge_to(graph, edge)));
        if (version.length && version.length < sizeof tally->v8_version) {
            memcpy(tally->v8_version, version.data, version.length);
            return;
        }
    }
}

static void add_to_bundle(hf_tally *tally, hf_map *known, uint32_t bundle, uint32_t file)
{
    if (file == HF_NONE || hf_map_add(known, hf_pair(bundle, file), 1) > 1)
        return;
    HF_PUSH(&tally->bundled, (hf_bundled_file){bundle, file});
    add(tally, bundle, tally->items.items[file].bytes.high, 0);
}

/* What is left in the bundles is one file, which counts for each of them. */
static void add_bundles(hf_tally *tally, const hf_files *files)
{
    const hf_graph *graph = files->graph;
    hf_map by_path = {0};
    for (uint32_t at = 1; graph->bundled_sources.count && at < tally->items.count; at++)
        if (tally->items.items[at].type == HF_ITEM_FILE)
            hf_map_put(&by_path, hf_text_hash(hf_item_frame(tally, at).file) >> 1, at);
    hf_map known = {0};
    for (size_t i = 0; i < graph->bundled_sources.count; i++) {
        hf_bundled_source source = graph->bundled_sources.items[i];
        uint32_t ran = hf_file_of_script(files, graph, graph->scripts.items[source.script].node);
        if (ran == HF_NONE)
            continue;
        hf_file own = hf_describe_bundle(files, ran);
        uint32_t group = hf_tally_child(tally, HF_ROOT, hf_area_frame(HF_AREA_BUNDLES));
        uint32_t bundle = add_file(tally, group, own.name, own.path);
        const hf_text paths[] = {hf_path_of_url(hf_graph_string(graph, source.path)),
                                 hf_describe_file(files, ran).path};
        for (size_t j = 0; j < HF_COUNT(paths); j++)
            add_to_bundle(tally, &known, bundle,
                          hf_map_index(&by_path, hf_text_hash(paths[j]) >> 1));
    }
    hf_map_clear(&known);
    hf_map_clear(&by_path);
}

hf_tally *hf_measure_heap(hf_heap *heap)
{
    if (heap->as_devtools) /* a baseline is JSON, but it is made to be shared */
        hf_heap_drop_classes(heap);
    heap->as_devtools = false;
    hf_heap_need(heap, HF_NEED_OWNERS | HF_NEED_CLASSES | HF_NEED_CATEGORIES);
    hf_tally *tally = hf_tally_new(false);
    add_holders(tally, heap->owners.profile);
    add_classes(tally, heap);
    add_categories(tally, &heap->categories);
    find_v8_version(tally, heap->graph);
    add_bundles(finish(tally), &heap->files);
    return tally;
}

/* Names a profile's files as a snapshot's are named. The caller clears them. */
static hf_files files_of(const hf_profile *profile)
{
    hf_files files = {0};
    for (uint32_t i = 0; i < hf_profile_frame_count(profile); i++) {
        hf_text path = hf_path_of_url(hf_profile_frame(profile, i).file);
        if (path.length)
            hf_strings_intern(&files.paths, path);
    }
    hf_find_roots(&files);
    return files;
}

static uint32_t place_of_site(hf_tally *tally, const hf_files *files, hf_frame site)
{
    uint32_t number = hf_file_at(files, site.file);
    if (site.kind == HF_KIND_ENGINE || hf_is_recorder_script(site.file))
        return hf_tally_group(tally, HF_FRAME_ENGINE);
    if (number == HF_NONE)
        return child_named(tally, HF_ROOT, hf_text_of("(no file)"));
    hf_file file = hf_describe_file(files, number);
    uint32_t parent = HF_ROOT;
    if (file.kind == HF_KIND_PACKAGE_CODE)
        parent = child_named(tally, hf_tally_group(tally, HF_FRAME_PACKAGES), file.package);
    else
        parent =
            hf_tally_group(tally, file.kind == HF_KIND_APP_CODE ? HF_FRAME_APP : HF_FRAME_RUNTIME);
    return add_file(tally, parent, file.name, file.path);
}

/* A site is a function's name in a file: its line moves with every edit above it. */
hf_tally *hf_measure_profile(const hf_profile *profile, uint32_t metric)
{
    hf_tally *tally = hf_tally_new(true);
    hf_sites sites = {0};
    hf_sites_add(&sites, profile, metric);
    hf_files files = files_of(sites.stacks);
    hf_site_column column = sites.columns.items[0];
    for (uint32_t site = 0; site < column.count; site++) {
        hf_frame frame = hf_profile_frame(sites.stacks, site);
        if (column.weights[site])
            add(tally, hf_tally_child(tally, place_of_site(tally, &files, frame), frame),
                column.weights[site], 0);
    }
    tally->sample_bytes = hf_sample_weight(&sites);
    hf_files_clear(&files);
    hf_sites_clear(&sites);
    return finish(tally);
}
