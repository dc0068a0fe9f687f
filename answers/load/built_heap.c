#include "answers/load/built_heap.h"

#include <sys/stat.h>

void hf_built_heap_offer(hf_built_heap *built, hf_graph *graph, int descriptor)
{
    struct stat file;
    if (!built || (built->graph && built->graph->total_bytes > graph->total_bytes) ||
        fstat(descriptor, &file) != 0) {
        hf_graph_free(graph);
        return;
    }
    hf_graph_free(built->graph);
    *built = (hf_built_heap){graph, file.st_dev, file.st_ino};
}

hf_graph *hf_built_heap_take(hf_built_heap *built, const char *path)
{
    struct stat file;
    if (!built || stat(path, &file) != 0 || file.st_dev != built->device ||
        file.st_ino != built->inode)
        return NULL;
    hf_graph *graph = built->graph;
    built->graph = NULL;
    return graph;
}
