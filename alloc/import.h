/* Reads any stack format into a profile. Each format is a file in import/ and a row in import.c. */
#ifndef HF_ALLOC_IMPORT_H
#define HF_ALLOC_IMPORT_H

#include "alloc/perf_map.h"
#include "alloc/profile.h"
#include "base/source.h"

/* How much of a file's start tells its format. */
#define HF_IMPORT_HEAD_BYTES ((size_t)64 << 10)

/* Events or sample types in one file. Each costs a column of the tree. */
#define HF_MAX_METRICS 1024

typedef struct {
    const char *path;            /* named in warnings; may be NULL */
    hf_warnings *warnings;       /* may be NULL */
    const hf_perf_map *perf_map; /* may be NULL */
    const char *const *binaries; /* that name native addresses; with none, no program is run */
    size_t binary_count;
    bool is_strict; /* a verdict will rest on it, so refuse what may be cut off, or be no profile */
} hf_import_options;

typedef bool hf_import_sniffer(hf_text head);

/* Adds the file's metrics and stacks to a new profile. */
typedef hf_status hf_import_reader(hf_profile *profile, hf_source *in,
                                   const hf_import_options *options, hf_error *err);

typedef struct {
    const char *name; /* for --input-format */
    hf_import_sniffer *sniff;
    hf_import_reader *read;
} hf_importer;

/* The importer for a file that starts with `head`, with this name, or with this number; or NULL. */
const hf_importer *hf_importer_for(hf_text head);
const hf_importer *hf_importer_named(const char *name);
const hf_importer *hf_importer_at(size_t index);

/* The caller frees *out, which is NULL on failure. */
hf_status hf_import(hf_profile **out, const hf_importer *importer, hf_source *in,
                    const hf_import_options *options, hf_error *err);

/* For importers: adds a warning that names the file. */
void hf_import_warn(const hf_import_options *options, const char *format, ...) HF_PRINTF(2, 3);

#endif
