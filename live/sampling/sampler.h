/* Keeps V8's allocation sampler running in each thread of a program, and polls it. */
#ifndef HF_LIVE_SAMPLING_SAMPLER_H
#define HF_LIVE_SAMPLING_SAMPLER_H

#include "live/sampling/poll_log.h"
#include "record/program/recorder.h"

typedef struct {
    hf_thread *thread; /* NULL once it has ended */
    unsigned number;   /* in its files' names */
    hf_poll_log log;
    double started_seconds, due_seconds;
    bool has_news; /* a poll has come in; the sampler's user resets this */
    bool is_sampling;
    bool was_searched; /* for the holder of its leak */
    char *refusal;     /* why it gives no profile, or NULL */

    /* The poll that is under way: */
    double asked_seconds; /* 0 if there is none */
    bool is_answered;
    hf_sink profile;
    hf_poll_reply reply;
} hf_sampled_source;

typedef struct {
    hf_sampling_plan plan;
    HF_ARRAY(hf_sampled_source *) sources;
    unsigned last_number;
} hf_sampler;

/*
 * Does not wait. It starts on new threads, asks for the polls that are due, and judges those that
 * have come. Of the threads that have ended, it keeps the few that the verdict still needs.
 */
void hf_sampler_step(hf_sampler *sampler, hf_recorder *recorder);

/* Makes a poll due in each thread whose last one is no longer recent. */
void hf_sampler_refresh(hf_sampler *sampler);
bool hf_sampler_awaits_poll(const hf_sampler *sampler);

/* Lets go of all threads. Call it before their recorder is closed. */
void hf_sampler_detach(hf_sampler *sampler);
void hf_sampler_clear(hf_sampler *sampler);

/* Whether no process of the program can be sampled. hf_check_family says why. */
bool hf_is_out_of_reach(const hf_process_family *family);

/* The one with the gravest verdict, or NULL if none has any. */
hf_sampled_source *hf_sampler_worst(const hf_sampler *sampler);

/* The worst thread decides, but "No leak" must hold for all that have been there for the window. */
bool hf_sampler_is_sure(const hf_sampler *sampler);

/* Fails if a thread has stayed for so long, and still has no verdict. */
hf_status hf_sampler_check(const hf_sampler *sampler, const hf_process_family *family,
                           double staying_seconds, hf_error *err);

/*
 * Saves the polls that each verdict rests on, each whole or not at all. *paths has those of the
 * last call, and is replaced; files that are no longer among them are removed.
 */
hf_status hf_sampler_save(hf_names *paths, const hf_sampler *sampler, const char *folder,
                          hf_error *err);

#endif
