/* The program behind a heap: its files and scopes, and the anchors that paths start from. */
#ifndef HF_HEAPSNAP_OWNERS_PROGRAM_H
#define HF_HEAPSNAP_OWNERS_PROGRAM_H

#include "heapsnap/owners/components.h"
#include "heapsnap/owners/dom.h"
#include "heapsnap/owners/files.h"
#include "heapsnap/owners/kin.h"
#include "heapsnap/owners/scopes.h"

/* In the order that they get to claim what several hold. */
typedef enum {
    HF_ANCHOR_GLOBAL, /* first, as the one true root: a file's variable only lives through another
                       */
    HF_ANCHOR_EXPORT, /* the cell of an ES module's export */
    HF_ANCHOR_SCOPE,  /* a file's top-level variables */
    HF_ANCHOR_MODULE, /* a file's CommonJS `module` */
    HF_ANCHOR_SOURCE,
    HF_ANCHOR_DOCUMENT,
    HF_ANCHOR_PROCESS,
    HF_ANCHOR_ENGINE,
    HF_ANCHOR_UNREACHABLE,
} hf_anchor_type;

typedef struct {
    hf_anchor_type type;
    uint32_t node;
    uint32_t file; /* or HF_NONE */
    uint32_t name; /* of an export */
} hf_anchor;

typedef struct {
    const hf_graph *graph;
    const hf_files *files;
    const hf_bits *detached;
    bool show_strings; /* labels then have the contents of strings, and all keys */
    hf_origin host;    /* Node or the browser, if either is recognized */
    uint8_t *roles;
    hf_scopes scopes;
    hf_dom_tree dom;
    hf_components components;
    hf_kin kin;
    hf_bits *sockets;      /* by node; NULL if there are none */
    hf_map variable_files; /* by edge from an anchored scope of a bundle: the declaring file */
    HF_ARRAY(hf_anchor) anchors; /* the app's first, then packages', then the runtime's */
} hf_program;

/* The arguments must outlive the result. */
hf_program *hf_program_new(const hf_graph *graph, const hf_files *files, const hf_bits *detached);
void hf_program_free(hf_program *program);

/* The file of what an anchor's edge leads to. In a bundle, that differs from one to the next. */
static inline uint32_t hf_file_of_edge(const hf_program *program, hf_anchor anchor, uint32_t edge)
{
    uint32_t file =
        anchor.type == HF_ANCHOR_SCOPE ? hf_map_index(&program->variable_files, edge) : HF_NONE;
    return file == HF_NONE ? anchor.file : file;
}

/* Whose code the script at this path is. */
hf_origin hf_origin_of_path(const hf_program *program, hf_text path);

/* The group at the top of the tree for an anchor that has no file. */
hf_frame_type hf_anchor_group(hf_anchor_type type);

/* How a path that starts at such an anchor begins. */
static inline const char *hf_anchor_name(hf_anchor_type type)
{
    return type == HF_ANCHOR_PROCESS ? "process" : hf_fixed_frame(hf_anchor_group(type)).name.data;
}

#endif
