/* Drives a program that heapflame starts, through the preload in each of its processes. */
#ifndef HF_RECORD_LAUNCH_H
#define HF_RECORD_LAUNCH_H

#include "record/subject.h"

hf_status hf_launch(hf_subject *subject, const char *const *command, hf_error *err);

#endif
