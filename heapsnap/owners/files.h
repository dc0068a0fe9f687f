/* The program's source files, and the short names that they are shown under. */
#ifndef HF_HEAPSNAP_OWNERS_FILES_H
#define HF_HEAPSNAP_OWNERS_FILES_H

#include "alloc/profile.h"
#include "heapsnap/graph.h"

/* The script that `heapflame record` adds to a program. */
#define HF_RECORDER_FILE "heapflame-preload.js"

/* That one, or a script that it loads from its temporary folder. All are shown under its name. */
static inline bool hf_is_recorder_script(hf_text path)
{
    return hf_text_ends(path, HF_RECORDER_FILE) ||
           (hf_text_contains(path, ".heapflame-") && hf_text_ends(path, ".js"));
}

typedef struct {
    hf_strings paths;
    uint32_t alias_end; /* up to here, paths are pairs: one that ran, then the one to show */
    hf_strings slashed; /* per path: the same with "/" if it is a Windows path, or else empty */
    hf_text local_root, remote_root; /* what the app's paths have in common */
    const hf_graph *graph;           /* NULL for a profile's files */
    hf_map bundles;                  /* by file: the graph's string that stands for its path */
} hf_files;

typedef struct {
    hf_frame_kind kind; /* app, package or runtime code */
    hf_text package;    /* empty outside packages */
    hf_text name;       /* relative to the app's root, or to the package; with "/" on any system */
    hf_text path;
} hf_file;

/* Lists the files of the graph's scripts. The graph must outlive them. */
hf_files hf_find_files(const hf_graph *graph);
void hf_files_clear(hf_files *files);

/* Sets the two roots and `slashed`, once all the paths are there. */
void hf_find_roots(hf_files *files);

/* The number of the file at this URL, or HF_NONE if none of the scripts is from it. */
uint32_t hf_file_at(const hf_files *files, hf_text url);

/* The file of a script's node, or HF_NONE. */
uint32_t hf_file_of_script(const hf_files *files, const hf_graph *graph, uint32_t script);

/* The file that ran a function, and the one that it was written in, which differ in a bundle. */
uint32_t hf_file_of_closure(const hf_files *files, const hf_graph *graph, uint32_t closure);
uint32_t hf_source_file_of_closure(const hf_files *files, const hf_graph *graph, uint32_t closure);

/* A mapped bundle has a new name with each build, so all that is left in them goes under this one.
 */
#define HF_BUNDLES_FILE "(bundles)"

hf_file hf_describe_file(const hf_files *files, uint32_t file);

/* The same, but a bundle has its own name. */
hf_file hf_describe_bundle(const hf_files *files, uint32_t file);

/* A URL as a path: without "file://", and without a query, which may be a secret or a counter. */
hf_text hf_path_of_url(hf_text url);

/* The path of a location's script; empty if it has none. */
hf_text hf_location_path(const hf_graph *graph, uint32_t location);

/* The line in that file; 0 if the script is a text that was compiled from it in memory. */
uint32_t hf_location_line(const hf_graph *graph, uint32_t location);

/* Writes "path:line", with the path as short as it can be without ambiguity. */
void hf_write_location(hf_sink *out, const hf_files *files, hf_text path, uint32_t line);

/* The same for a location; nothing for HF_NONE. */
void hf_write_graph_location(hf_sink *out, const hf_files *files, const hf_graph *graph,
                             uint32_t location);

#endif
