/* Scripts' paths and URLs, redacted part by part, so that files stay in their folders. */
#ifndef HF_REDACT_ADDRESS_H
#define HF_REDACT_ADDRESS_H

#include "redact/redactor.h"

void hf_write_redacted_address(hf_sink *out, hf_redactor *redactor, hf_text address);

#endif
