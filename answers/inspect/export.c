/* `export`: a snapshot as an SQLite database, or a core file as a snapshot. */
#include "answers/answers.h"
#include "answers/load/input.h"
#include "base/outfile.h"
#include "base/phase.h"
#include "heapsnap/queries/relations.h"
#include "heapsnap/write.h"
#include "render/sqlite.h"

#include <sys/stat.h>

/* The file holds the heap's strings, so it is as private as Node makes a snapshot. */
static hf_status open_private(hf_outfile *file, const char *path, hf_error *err)
{
    struct stat info;
    if (hf_is_standard_output(path) || (stat(path, &info) == 0 && !S_ISREG(info.st_mode)))
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "a database needs a file of its own\nName one, as in `-o heap.sqlite`.");
    return hf_outfile_open_private(file, path, err);
}

/* An index costs as much as several scans, so only columns that queries look up have one. */
static hf_status write_database(const hf_outfile *file, hf_heap *heap, hf_error *err)
{
    heap->as_devtools = true;
    hf_relations relations = hf_heap_relations(heap);
    const hf_sql_table tables[] = {
        {"totals", relations.totals, 0, {0}},
        {"objects", relations.objects, 1, {"id", "class", "dominator"}},
        {"edges", relations.edges, 2, {"to_node"}},
        {"holders", relations.holders, 1, {"parent"}},
    };
    hf_phase phase = hf_phase_begin("writing");
    hf_status status = hf_write_sqlite(file->temporary_path, tables, HF_COUNT(tables), err);
    if (status != HF_OK)
        hf_error_in(err, file->path);
    hf_phase_end(phase);
    for (size_t i = 0; i < HF_COUNT(tables); i++)
        hf_table_free(tables[i].table);
    return status;
}

static hf_status export_database(const hf_outfile *file, const hf_request *request, hf_error *err)
{
    hf_heap *heap = NULL;
    hf_status status = hf_input_read_heap(&heap, request, request->files.items[0], err);
    if (status == HF_OK)
        status = write_database(file, heap, err);
    hf_heap_free(heap);
    return status;
}

static hf_status export_snapshot(hf_outfile *file, const hf_request *request, hf_error *err)
{
    const char *path = request->files.items[0];
    hf_source *in = NULL;
    hf_graph *graph = NULL;
    hf_status status = hf_source_open(&in, path, err);
    if (status == HF_OK)
        status = hf_input_read_graph(&graph, request, in, path, err);
    if (status == HF_OK) {
        hf_phase phase = hf_phase_begin("writing");
        hf_graph_write(&file->sink, graph, NULL);
        hf_phase_end(phase);
    }
    hf_graph_free(graph);
    hf_source_close(in);
    return status;
}

hf_status hf_answer_export(hf_answer *out, const hf_request *request, hf_error *err)
{
    out->is_written = true;
    const char *path = request->output.path;
    hf_outfile file;
    hf_status status = open_private(&file, path, err);
    if (status != HF_OK)
        return status;
    status = hf_text_ends(hf_text_of(path), ".heapsnapshot") ? export_snapshot(&file, request, err)
                                                             : export_database(&file, request, err);
    return hf_outfile_close(&file, status, err);
}
