/* Hands a file to the desktop. */
#ifndef HF_RECORD_RESULTS_BROWSER_H
#define HF_RECORD_RESULTS_BROWSER_H

#include "base/error.h"

/* Starts $BROWSER or the system's opener, and leaves it running. A failure is only a warning. */
void hf_open_in_browser(const char *path, hf_warnings *warnings);

#endif
