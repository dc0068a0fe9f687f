/* Drives a program that is already running, over one connection to its inspector. */
#ifndef HF_RECORD_ATTACH_H
#define HF_RECORD_ATTACH_H

#include "record/subject.h"

hf_status hf_attach(hf_subject *subject, const hf_whereabouts *whereabouts, hf_error *err);

#endif
