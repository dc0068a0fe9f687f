#include "answers/load/heap_importers.h"

#include "direct/direct.h"
#include "heapsnap/read/read.h"

static hf_status read_snapshot(hf_graph **out, hf_source *in, const char *path,
                               const hf_reading *reading, hf_warnings *warnings, hf_error *err)
{
    (void)path, (void)reading;
    return hf_graph_read(out, in, warnings, err);
}

static hf_status read_core(hf_graph **out, hf_source *in, const char *path,
                           const hf_reading *reading, hf_warnings *warnings, hf_error *err)
{
    bool may_run = reading->binaries.count && !reading->runs_no_program;
    return hf_core_read(out, in, path, may_run ? HF_LAST(&reading->binaries) : NULL, warnings, err);
}

static const hf_heap_importer importers[] = {
    {"core", "core file", hf_core_sniff, read_core},
    {"heapsnapshot", "heap snapshot", hf_snapshot_sniff, read_snapshot},
    {"heaptimeline", "heap snapshot", hf_snapshot_sniff, read_snapshot},
};

const hf_heap_importer *hf_heap_importer_for(hf_text head)
{
    for (size_t i = 0; i < HF_COUNT(importers); i++)
        if (importers[i].sniff(head))
            return &importers[i];
    return NULL;
}

const hf_heap_importer *hf_heap_importer_named(const char *name)
{
    for (size_t i = 0; name && i < HF_COUNT(importers); i++)
        if (strcmp(importers[i].name, name) == 0)
            return &importers[i];
    return NULL;
}
