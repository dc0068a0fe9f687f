#include "answers/load/heap_readers.h"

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

static const hf_heap_reader readers[] = {
    {"core", "core file", hf_core_sniff, read_core},
    {"heapsnapshot", "heap snapshot", hf_snapshot_sniff, read_snapshot},
    {"heaptimeline", "heap snapshot", hf_snapshot_sniff, read_snapshot},
};

const hf_heap_reader *hf_heap_reader_for(hf_text head)
{
    for (size_t i = 0; i < HF_COUNT(readers); i++)
        if (readers[i].sniff(head))
            return &readers[i];
    return NULL;
}

const hf_heap_reader *hf_heap_reader_named(const char *name)
{
    for (size_t i = 0; name && i < HF_COUNT(readers); i++)
        if (strcmp(readers[i].name, name) == 0)
            return &readers[i];
    return NULL;
}
