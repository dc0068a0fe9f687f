#include "direct/core.h"

#include "base/phase.h"
#include "base/units.h"
#include "direct/direct.h"
#include "direct/graph/build.h"
#include "direct/layout/build_id.h"
#include "direct/learn/learn.h"
#include "direct/memory/core.h"

/* Node and its libraries come first, so this bounds only the work on a made-up core. */
enum { MOST_FILES = 512 };

static size_t file_count(const hf_space *space)
{
    return HF_MIN(space->files.count, MOST_FILES);
}

/*
 * The path that the core gives for its binary. It is only shown and never run, since a core could
 * name any program.
 */
static const char *named_binary(const hf_space *space)
{
    return space->files.count ? space->files.items[0].path : "unknown";
}

static hf_status find_known_layout(hf_layout **out, const hf_space *space, hf_error *err)
{
    hf_build_id id;
    for (size_t i = 0; i < file_count(space); i++)
        if (hf_build_id_of(&id, space, &space->files.items[i]) &&
            (*out = hf_layout_from_cache(&id)))
            return HF_OK;
    return hf_fail(
        err, HF_USAGE, HF_NO_OFFSET,
        "reading a core needs the Node binary that wrote it, which the core says was %.300s\nIf you trust that binary, name it with `--binary`. heapflame runs it once, to learn how it lays out its heap.",
        named_binary(space));
}

/* Two builds of one version can differ so little that no later check would notice. */
static hf_status check_binary(const hf_layout *layout, const hf_space *space, const char *binary,
                              hf_error *err)
{
    hf_build_id id;
    for (size_t i = 0; i < file_count(space); i++)
        if (hf_build_id_of(&id, space, &space->files.items[i]) &&
            hf_build_id_equal(&id, &layout->build_id))
            return HF_OK;
    return hf_fail(
        err, HF_USAGE, HF_NO_OFFSET,
        "%s is not the build of Node that wrote this core, which the core says was %.300s\nName that very binary with `--binary`. If it ran in a container, copy it out of the image.",
        binary, named_binary(space));
}

static size_t choose_heap(const hf_found_heaps *heaps, const hf_space *space)
{
    size_t largest = 0;
    for (size_t i = 0; i < heaps->count; i++) {
        if (space->has_crashed &&
            hf_thread_of_heap(space, &heaps->items[i]) == space->threads.items)
            return i;
        largest = heaps->items[i].used_bytes > heaps->items[largest].used_bytes ? i : largest;
    }
    return largest;
}

static void warn_of_other_heaps(hf_warnings *warnings, const hf_found_heaps *heaps, size_t chosen)
{
    uint64_t other_bytes = 0;
    for (size_t i = 0; i < heaps->count; i++)
        other_bytes += i == chosen ? 0 : heaps->items[i].used_bytes;
    if (heaps->count > 1)
        hf_warn(warnings, "this is the heap of %s, and the process's other threads had %s more",
                chosen ? "a worker" : "the main thread", hf_bytes_text((int64_t)other_bytes).text);
}

/* A heap that ran out has just been collected, so here even a small gap may hide the holder. */
static void warn_of_gap(hf_warnings *warnings, const hf_graph *graph)
{
    enum { ONE_IN = 10 };
    if (graph->unreached_bytes > graph->total_bytes / ONE_IN)
        hf_warn(
            warnings,
            "another %s of the heap is unattributed, since no root that heapflame knows leads to it\nIf the process ran out of memory, what held those bytes is missing here. If not, they are probably garbage.",
            hf_bytes_text((int64_t)graph->unreached_bytes).text);
}

hf_status hf_read_core_heap(hf_graph **out, const hf_space *space, const hf_layout *layout,
                            hf_warnings *warnings, hf_error *err)
{
    hf_found_heaps heaps = {0};
    hf_find_heaps(&heaps, space, layout);
    if (!heaps.count)
        return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET, "the core has no JavaScript heap");
    size_t chosen = choose_heap(&heaps, space);
    warn_of_other_heaps(warnings, &heaps, chosen);

    hf_heap_copy copy;
    hf_phase phase = hf_phase_begin("copying");
    hf_status status = hf_copy_core_heap(&copy, space, layout, &heaps.items[chosen], err);
    hf_phase_end(phase);
    if (status == HF_OK)
        status = hf_build_graph(out, &copy, 0, (hf_build_options){0}, err);
    if (status == HF_OK)
        warn_of_gap(warnings, *out);
    hf_heap_copy_clear(&copy);
    hf_found_heaps_clear(&heaps);
    return status;
}

hf_status hf_core_read(hf_graph **out, hf_source *in, const char *path, const char *binary,
                       hf_warnings *warnings, hf_error *err)
{
    *out = NULL;
    hf_space *space = NULL;
    hf_layout *layout = NULL;
    hf_status status = hf_space_of_core(&space, in, path, err);
    if (status == HF_OK)
        status = binary ? hf_layout_of_binary(&layout, binary, err)
                        : find_known_layout(&layout, space, err);
    if (status == HF_OK && binary)
        status = check_binary(layout, space, binary, err);
    if (status == HF_OK)
        status = hf_read_core_heap(out, space, layout, warnings, err);
    hf_free(layout);
    hf_space_free(space);
    return status;
}
