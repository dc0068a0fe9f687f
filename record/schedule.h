/* When `record` takes its snapshots, and when it stops. */
#ifndef HF_RECORD_SCHEDULE_H
#define HF_RECORD_SCHEDULE_H

#include "record/subject.h"

/* Returns once the subject's plan has been carried out, or it cannot go on. */
hf_status hf_follow_schedule(hf_subject *subject, hf_error *err);

#endif
