/* What the report says about each kind of input. Each adds views and facts to a page. */
#ifndef HF_ANSWERS_PICTURES_REPORT_H
#define HF_ANSWERS_PICTURES_REPORT_H

#include "answers/pictures/page.h"
#include "answers/series/series.h"

#define HF_REPORT_NEEDS (HF_NEED_OWNERS | HF_NEED_DOMINATORS | HF_NEED_CATEGORIES | HF_NEED_CLASSES)

/* The stacks, their weight by kind of code, the biggest sites, and the table of functions. */
void hf_report_profile(hf_page *page, const hf_request *request, const hf_profile *profile);

/* The views of a heap, its categories, its biggest holders, and the table of classes. */
hf_status hf_report_heap(hf_page *page, const hf_request *request, hf_heap *heap, hf_error *err);

/* The same with a table of suspects, which it takes over, in place of the usual one. */
hf_status hf_report_heap_with(hf_page *page, const hf_request *request, hf_heap *heap,
                              hf_table *suspects, hf_error *err);

/* The leak findings and the views of what changed, and then the newest heap's report. */
hf_status hf_report_series(hf_page *page, const hf_request *request, const hf_judgement *judgement,
                           hf_error *err);

#endif
