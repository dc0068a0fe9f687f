/* Reads any stack format into a profile. Each format is a file in import/ and a row in import.c. */
#ifndef HF_ALLOC_IMPORT_H
#define HF_ALLOC_IMPORT_H

#include "alloc/profile.h"
#include "base/source.h"

typedef struct {
    hf_warnings *warnings; /* may be NULL */
} hf_import_options;

typedef struct {
    const char *name; /* for --input-format */
    bool (*sniff)(hf_text head);
    /* Adds the file's metrics and stacks to a new profile. */
    hf_status (*read)(hf_profile *profile, hf_source *in, const hf_import_options *options,
                      hf_error *err);
} hf_importer;

/* The importer for a file that starts with `head`, or with this name; or NULL. */
const hf_importer *hf_importer_for(hf_text head);
const hf_importer *hf_importer_named(const char *name);

/* The caller frees *out, which is NULL on failure. */
hf_status hf_import(hf_profile **out, const hf_importer *importer, hf_source *in,
                    const hf_import_options *options, hf_error *err);

#endif
