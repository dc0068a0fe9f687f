/* Where a recording and its rendering go, settled before anything is recorded. */
#ifndef HF_RECORD_RESULTS_OUTPUT_H
#define HF_RECORD_RESULTS_OUTPUT_H

#include "answers/request.h"

typedef enum {
    HF_RENDER_PAGE,
    HF_RENDER_FLAMEGRAPH,
    HF_RENDER_TABLES,  /* a series' verdict, or else the overview */
    HF_RENDER_NOTHING, /* -o names the recording itself */
} hf_rendering;

typedef struct {
    hf_rendering rendering;
    hf_output_format format;
    const char *recording_ending; /* as in ".heapprofile", if nothing is rendered */
    const char *path;             /* NULL for standard output, or a page that nobody named */
    bool is_unnamed_page;         /* which takes the recordings' stem */
    bool opens;                   /* in a browser */
    char *folder;
    char *stem; /* that the recordings' paths start with, unless it is taken */
} hf_record_output;

/* The caller clears *out in any case. */
hf_status hf_record_output_choose(hf_record_output *out, hf_output_request asked, bool is_series,
                                  bool opens, hf_error *err);
void hf_record_output_clear(hf_record_output *output);

static inline bool hf_renders_to_file(const hf_record_output *output)
{
    return output->path || output->is_unnamed_page;
}

/* NULL for standard output. The caller frees it. */
char *hf_rendering_path(const hf_record_output *output, const char *stem);

/*
 * The first of STEM, STEM-2, STEM-3... that no recording uses. No other heapflame gets it until it
 * is released. The caller frees it.
 */
char *hf_claim_stem(const hf_record_output *output);
void hf_release_stem(const char *stem);

/*
 * These make a folder beside an output that is a file, or else in the current one: a hidden one for
 * staging, or the first of NAME, NAME-2... that is free. The caller frees *out in any case.
 */
hf_status hf_make_staging_folder(char **out, const hf_request *request, hf_error *err);
hf_status hf_make_result_folder(char **out, const hf_request *request, const char *name,
                                hf_error *err);

#endif
