/* Loads a page in a tab, and works it: the user's clicks again and again, or else its own links. */
#ifndef HF_LIVE_PAGE_PAGE_H
#define HF_LIVE_PAGE_PAGE_H

#include "answers/request.h"
#include "record/program/recorder.h"
#include "record/program/work.h"

typedef struct {
    const char *url; /* NULL for a program that is no page */
    hf_names clicks;
    bool signs_in; /* the user does, before anything is measured */
} hf_page_plan;

typedef struct {
    hf_recorder *recorder;
    hf_work *work;
    int64_t only_link;    /* to visit in a round; or -1 for all */
    size_t watched_count; /* the tab's first so many threads have their object URLs watched */
} hf_page;

/*
 * Loads the page in the recorder's tab, and does a first round. Each run of `work` is then a round.
 * Neither *out nor *work may move until the recorder is closed.
 */
hf_status hf_page_open(hf_page *out, hf_recorder *recorder, hf_work *work, const hf_page_plan *plan,
                       hf_error *err);

/* Calls a function of heapflame-page.js, as in "link(0)", and replaces *out by the reply. */
hf_status hf_page_ask(hf_sink *out, hf_page *page, const char *call, hf_error *err);

/* Visits each link by itself, and adds those that account for what a round leaks, worst first. */
hf_status hf_measure_links(hf_leaking_links *out, hf_page *page, int64_t bytes_a_round,
                           hf_error *err);

/* Saves the page's scripts that have source maps, with those, in a new folder. Says how many. */
hf_status hf_save_source_maps(size_t *count, hf_page *page, const char *folder, hf_error *err);

#endif
