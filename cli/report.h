/* What the report says about each kind of input. Each adds views and facts to a page. */
#ifndef HF_CLI_REPORT_H
#define HF_CLI_REPORT_H

#include "cli/page.h"

/* The stacks, their weight by kind of code, the biggest sites, and the table of functions. */
void hf_report_profile(hf_page *page, const hf_invocation *run, const hf_profile *profile);

#endif
