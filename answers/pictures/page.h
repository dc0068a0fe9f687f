/* Puts the offline page together, as the request says. */
#ifndef HF_ANSWERS_PICTURES_PAGE_H
#define HF_ANSWERS_PICTURES_PAGE_H

#include "answers/request.h"
#include "render/page.h"

/* How much of each kind a page holds, so that it stays under 5 MB. */
enum {
    HF_PAGE_STACK_NODES = 100000,
    HF_PAGE_OWNER_NODES = 35000,
    HF_PAGE_EXTRA_NODES = 8000, /* in each further view of a heap */
    HF_PAGE_TABLE_ROWS = 2000,
    HF_PAGE_BIGGEST = 8,
};

/* Refuses a --source-url that would not make a link to a place. */
hf_status hf_check_page_options(const hf_request *request, hf_error *err);

/* Adds the view, with a pruned copy of the profile. Its sets are of the profile's nodes, and are
 * taken over. */
void hf_page_add_view(hf_page *page, const hf_request *request, hf_page_view view,
                      const hf_profile *profile, uint32_t max_nodes);

/* Adds the tables of functions for the view added last, from its profile before pruning. */
void hf_page_add_functions(hf_page *page, const hf_profile *profile);

/* Empty tables for the facts "categories" and "biggest". Weights are the profile's integers. */
hf_table *hf_page_category_table(void); /* name, weight */
hf_table *hf_page_biggest_table(void);  /* name, words, frame, weight */

/* Writes the page where --output says. After that, it is only fit to be cleared. */
hf_status hf_page_write(hf_page *page, const hf_request *request, hf_error *err);

#endif
