/* Puts the preload script on disk, and into an environment. */
#ifndef HF_RECORD_PRELOAD_H
#define HF_RECORD_PRELOAD_H

#include "record/plan.h"

typedef struct {
    char *folder;                 /* temporary and private; also has room for the control socket */
    char *node_options;           /* as "NODE_OPTIONS=..." */
    HF_ARRAY(char *) environment; /* ours with that variable, then NULL */
} hf_preload;

/* The script will write into `staging`. The caller removes *out in any case. */
hf_status hf_preload_install(hf_preload *out, const hf_record_plan *plan, const char *staging,
                             hf_error *err);
void hf_preload_remove(hf_preload *preload);

#endif
