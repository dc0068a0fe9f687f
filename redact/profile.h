/* Copies a .heapprofile as it is read. Members that are not known to be harmless are left out. */
#ifndef HF_REDACT_PROFILE_H
#define HF_REDACT_PROFILE_H

#include "base/source.h"
#include "redact/redactor.h"

hf_status hf_redact_profile(hf_sink *out, hf_source *in, hf_redactor *redactor, hf_error *err);

#endif
