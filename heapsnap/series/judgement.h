/* The verdicts on a user's files, which may be of several processes and threads. */
#ifndef HF_HEAPSNAP_SERIES_JUDGEMENT_H
#define HF_HEAPSNAP_SERIES_JUDGEMENT_H

#include "heapsnap/series/series.h"

typedef struct {
    HF_ARRAY(hf_series) series; /* worst first; only that one keeps its newest heap */
    hf_survey survey;           /* for what it left out, and whether the files are profiles */
    char *unread_log;           /* the path of a memory log that told nothing, or NULL */
} hf_judgement;

/* There may be no series in the end. The caller clears *out, also on failure, before `paths`. */
hf_status hf_judge_files(hf_judgement *out, const hf_names *paths, const hf_judge_options *options,
                         hf_warnings *warnings, hf_error *err);
void hf_judgement_clear(hf_judgement *judgement);

#endif
