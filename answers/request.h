/*
 * A question, as every front end puts it: the command line, MCP, the viewer and `record`. Zeroed
 * members mean defaults. A request owns nothing, and each answer reads only the parts that it
 * needs.
 */
#ifndef HF_ANSWERS_REQUEST_H
#define HF_ANSWERS_REQUEST_H

#include "base/document.h"
#include "base/pattern.h"
#include "base/sink.h"
#include "render/formats.h"

typedef struct hf_session hf_session;
typedef struct hf_request hf_request;

typedef struct {
    bool given;
    int64_t value;
} hf_given_integer;

typedef struct {
    bool given;
    double value;
} hf_given_number;

#define HF_GIVEN_OR(number, otherwise) ((number).given ? (number).value : (otherwise))

typedef struct {
    hf_names sources;
    hf_pattern *pattern; /* matches what any of them does; NULL if there are none */
} hf_regexes;

/* What decides the names and weights that a file is read with. */
typedef struct {
    const char *format; /* an importer's name, in place of sniffing */
    hf_names map_folders, perf_maps, binaries;
    bool ignores_map_comments;
    bool show_strings;
    bool hides_values;    /* even from `show`, `objects` and `strings`, which are asked for them */
    bool runs_no_program; /* such as perf, to read its own format */
    bool is_strict;       /* for a verdict: see hf_import_options */
    const char *metric;
    struct hf_built_heap *built;    /* may stand in for one of the files; usually NULL */
    struct hf_map_cache *map_cache; /* for the files of a series; usually NULL */
} hf_reading;

typedef enum {
    HF_VIEW_USUAL,
    HF_VIEW_OWNERS,
    HF_VIEW_DOMINATORS,
    HF_VIEW_ALLOCATIONS
} hf_view_type;

/* Which tree to make of a snapshot. */
typedef struct {
    hf_view_type type;
    hf_given_number from_seconds, to_seconds;
} hf_view_request;

typedef struct {
    hf_names bases; /* to draw the change from */
    bool only_growth, inverted;
    hf_regexes focus, hide;
    hf_given_number min_percent;
    const char *title;
} hf_drawing_request;

typedef struct {
    const char *source_url, *source_root;
    bool embeds_source;
} hf_page_request;

typedef struct {
    char *path; /* of its URL */
    int64_t bytes_a_visit;
} hf_leaking_link;

typedef HF_ARRAY(hf_leaking_link) hf_leaking_links;

typedef struct {
    hf_regexes ignore;
    hf_given_integer noise_floor;
    hf_given_integer iterations; /* of the work, in each interval */
    double seconds;              /* that the program ran, from the first snapshot to the last */
    bool is_of_page;             /* then an iteration is a round of clicks */
    hf_leaking_links links;      /* of that page */
    bool lists_probes;
    const char *pacing;      /* as it was typed, or NULL */
    const char *earlier;     /* the path of a diagnosis to compare with, or NULL */
    const char *result_path; /* where to keep what a later comparison needs, or NULL */
    bool lacks_evidence;     /* the run cannot rule out a leak, whatever its snapshots show */
} hf_series_request;

typedef struct {
    const char *baseline, *budgets; /* paths */
    const char *max_growth;         /* as a budgets file has it: "5%" or "2MB" */
    hf_given_integer max_total_bytes;
    bool includes_engine;
} hf_gate_request;

typedef struct {
    const char *class_name;
    hf_regexes name;
    bool only_detached;
    hf_names fields;
} hf_objects_request;

typedef struct {
    hf_regexes keep;
    bool is_strict;
} hf_redact_request;

typedef struct {
    const char *path;         /* NULL for standard output */
    hf_output_format format;  /* if unset, the path's ending decides */
    unsigned offered_formats; /* the set to choose from; if empty, any ending will do */
    hf_sink *sink;            /* if set, takes the output, and no file is written */
    const char *next_operand; /* the word after the path on the command line, if it is an input */
    bool lists_suggestions;   /* in JSON */
    bool has_values;          /* such as the contents of strings, whatever the options */
    /* If set, it writes documents to the sink in a front end's own way. */
    hf_status (*write)(hf_document *document, const hf_request *request, hf_error *err);
    const void *write_context;
} hf_output_request;

struct hf_request {
    const char *command;   /* its name, for messages */
    hf_warnings *warnings; /* where they are collected */
    hf_session *session;   /* NULL if this is the only question, whose answer may use up the heap */

    hf_names files;
    const char *target;
    hf_reading reading;
    hf_output_request output;
    hf_given_integer limit;  /* of rows; 0 for all */
    hf_given_integer offset; /* rows to skip, for a front end that turns pages */

    hf_given_integer depth; /* of `tree` */
    const char *under;      /* of `summary` and `objects`: a target */
    bool internals;         /* of `why` and `show` */
    hf_regexes avoid;       /* of `why` */
    hf_regexes match;       /* of `strings` */
    hf_objects_request objects;
    hf_view_request view;
    hf_drawing_request drawing;
    hf_page_request page;
    hf_series_request series;
    hf_gate_request gate;
    hf_redact_request redact;
};

typedef struct {
    hf_regexes all[7];
} hf_request_regexes;

static inline hf_request_regexes hf_regexes_of(const hf_request *request)
{
    return (hf_request_regexes){{request->avoid, request->match, request->objects.name,
                                 request->drawing.focus, request->drawing.hide,
                                 request->series.ignore, request->redact.keep}};
}

#endif
