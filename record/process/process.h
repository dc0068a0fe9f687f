/* The processes of a program and their threads, whether heapflame started them or came later. */
#ifndef HF_RECORD_PROCESS_PROCESS_H
#define HF_RECORD_PROCESS_PROCESS_H

#include "direct/direct.h"
#include "heapsnap/outside/log.h"
#include "heapsnap/series/memory_log.h"
#include "inspector/link.h"
#include "record/plan.h"
#include "record/process/staging.h"
#include "system/procfs.h"

typedef struct hf_process hf_process;
typedef struct hf_capture hf_capture;

/* Of garbage, without those that heapflame caused. */
typedef struct {
    bool are_counted;
    int64_t count, full_count, microseconds;
    double asked_seconds;
} hf_collections;

typedef struct {
    hf_process *process;
    uint64_t id;      /* Node's threadId; 0 for the main thread */
    char *session;    /* by which the inspector reaches a worker */
    uint64_t isolate; /* by which a direct read knows it */
    double started_seconds;
    double leaving_seconds; /* since when it waits for its last recording to be saved, or 0 */
    bool has_ended, ran_out_of_memory;
    uint32_t test_file_count; /* that it has run, or come to */
    bool awaits_test_file;    /* it is held before the last of those */

    /* From the readings of its heap: */
    double heard_seconds;
    double heard_starved_seconds; /* that its process had waited for a CPU by then */
    bool awaits_reading;
    bool owes_end_row; /* of the memory log, without which a snapshot's RSS is not judged */

    bool has_baseline;  /* false if we have changed its heap since the last reading */
    int64_t used_bytes; /* garbage included */
    int64_t heap_bytes; /* what V8 has set aside */
    int64_t rising_bytes;
    int64_t allocated_bytes; /* at least this much so far, in the heap or outside */
    double stirred_at;       /* when it last allocated much, not counting its waits for a CPU */
    int64_t stirred_bytes;   /* its allocated bytes then */

    hf_staging_file file; /* the recording that is being saved */
    bool has_last_recording;
    int64_t checkpoint_bytes; /* the size of heap at which its profile is next saved */
    struct {
        hf_staged_name name;
        int64_t bytes;
        double seconds;
    } heaviest_profile;         /* of those that were saved; zeroed if there is none */
    hf_collections collections; /* so far, if the plan includes freed objects */
    uint32_t snapshot_count;
    bool is_silent; /* it is blocked, and no longer waited for */
    bool missed_snapshot;
} hf_thread;

typedef HF_ARRAY(hf_thread *) hf_threads;

/* A look at the memory outside the heap, beside a snapshot: see signs.h. */
typedef struct {
    bool is_after_snapshot;
    hf_outside_reading reading;
    int64_t heap_used_bytes;
} hf_sign;

/* What the processes of one program share. One that ends keeps its place in the lists. */
typedef struct {
    const hf_record_plan *plan;
    const char *staging;
    hf_warnings *warnings;
    HF_ARRAY(hf_process *) processes;
    hf_threads threads;
    uint32_t round;   /* of snapshots */
    bool is_ours;     /* heapflame started the program */
    bool has_spawned; /* and it has handed our preload to another program */
    bool is_closing, saves_no_more;
    char *problem;    /* the last that cost a recording, or NULL */
    hf_error failure; /* the first that ends the recording */
} hf_process_family;

struct hf_process {
    hf_process_family *family;
    uint64_t id;
    char *script, *node;  /* `node` is its executable, or NULL */
    hf_threads threads;   /* the main one first; none until it is known */
    char *unseen_because; /* it cannot be recorded at all; or NULL */

    /* The ways in. It has the link, or a direct read, or both. */
    hf_link link;
    bool is_connected;
    bool has_agent;             /* our preload is in it */
    uint64_t watcher_id;        /* the agent's own thread */
    bool hears_console;         /* then the inspector holds whatever is logged, for us to look at */
    bool is_unstarted;          /* it waited for a debugger */
    hf_event_handler *on_event; /* also gets the events, during tracing */
    void *event_context;
    hf_direct_process *direct;
    char *direct_refusal;      /* why there is none, or NULL */
    const hf_capture *capture; /* that took its snapshots */
    hf_direct_copy *last_copy; /* of a heap that is near its limit, or NULL */
    int64_t copied_bytes;
    bool is_filling;
    bool is_being_copied; /* by `peak`; a leaving thread waits until that sets its
                             `has_last_recording` */
    bool handles_sigusr1; /* as the last direct read saw */

    hf_vitals vitals; /* `start_ticks` is 0 unless it is on this machine, and this is Linux */
    double born_seconds, next_reading_seconds, earlier_starved_seconds;
    int64_t heap_limit_bytes, room_bytes; /* as it says itself; negative if it does not */
    int64_t highest_rss_bytes;            /* since its last snapshot */
    hf_memory_log log;
    HF_ARRAY(hf_sign) signs;
    hf_sink outside_log; /* an hf_outside_log, if that memory needs explaining */
    bool is_server;
    int64_t visits; /* by clients, since its first snapshot */

    bool has_ended, has_left; /* `has_left`: it announced its end, or we let it go */
    bool lost_snapshot, was_killed_for_memory;
    double ended_seconds;
    uint64_t oom_kills; /* on the machine, at its last reading */
    hf_ending ending;   /* as far as we have learned it */
};

void hf_process_family_clear(hf_process_family *family);

/* Warns of it, and remembers it as the cause of what may go missing. */
void hf_family_note_problem(hf_process_family *family, const char *problem);

bool hf_family_has_threads(const hf_process_family *family); /* that have not ended */

/* The newest with this id, or NULL. */
hf_process *hf_family_find(const hf_process_family *family, uint64_t id);

hf_process *hf_process_add(hf_process_family *family, uint64_t id);

/* Calls it after its script, or its tab's title. */
void hf_process_rename(hf_process *process, hf_text script);

/* Takes in the value of the probe `describe`, and adds the main thread if there is none. */
void hf_process_describe(hf_process *process, hf_text description);

/* Writes nothing if the log is empty. */
hf_status hf_write_memory_log(const hf_process *process, const char *path, hf_error *err);

void hf_process_close_direct(hf_process *process);

/* Closes its link. */
void hf_process_end(hf_process *process);

/* The newest with this id, or NULL. */
hf_thread *hf_thread_find(const hf_process *process, uint64_t id);
hf_thread *hf_thread_add(hf_process *process, uint64_t id);

/* As in "worker 2 of server.js, process 4711". The caller frees it. */
char *hf_thread_name(const hf_thread *thread);
char *hf_process_name(const hf_process *process);

/* Sends a call, with the thread as its context. False if the inspector does not reach the thread.
 */
bool hf_thread_call(hf_thread *thread, hf_rpc call);

/* The caller frees the path. */
char *hf_snapshot_path(const hf_thread *thread, uint32_t round);
bool hf_has_snapshot(const hf_thread *thread, uint32_t round);
void hf_discard_snapshot(hf_thread *thread, uint32_t round);

/* Opens the thread's file, under the present round. A failure is the family's. */
bool hf_thread_open_file(hf_thread *thread, hf_staged_type type);

/* Keeps the file if it is whole. It may have been closed already. */
void hf_thread_close_file(hf_thread *thread, bool is_whole);

#endif
