/*
 * Where recordings wait until all are there: a private folder beside the output. Each file is
 * called PROCESS.THREAD.NUMBER.KIND, and has ".part" added until it is whole.
 */
#ifndef HF_RECORD_PROCESS_STAGING_H
#define HF_RECORD_PROCESS_STAGING_H

#include "base/sink.h"
#include "base/source.h"

/* A thread's files are sorted in this order. */
typedef enum {
    HF_STAGED_CHECKPOINT, /* the profile so far, in case there is no other */
    HF_STAGED_PROFILE,
    HF_STAGED_SNAPSHOT,
    HF_STAGED_TIMELINE,
    HF_STAGED_NEAR_LIMIT,
    HF_STAGED_LAST_LOOK, /* a direct read, shortly before the process died */
} hf_staged_type;

typedef struct {
    char *path;
    uint64_t process, thread, number;
    hf_staged_type type;
} hf_staged;

typedef HF_ARRAY(hf_staged) hf_staged_list;

typedef struct {
    uint64_t process, thread;
    uint32_t number;
    hf_staged_type type;
} hf_staged_name;

/* Makes the folder, in `parent`. The caller frees *out. */
hf_status hf_staging_create(char **out, const char *parent, hf_error *err);

/* The caller frees it. */
char *hf_staged_path(const char *folder, hf_staged_name name);

/* Node may die, or the disk fill, before it has written the end. */
bool hf_is_whole_snapshot(const char *path);

/* The bytes that a profile's samples stand for; 0 if it cannot be read. Closes the source. */
int64_t hf_weigh_profile(hf_source *source);

/* The whole files, by process, thread, kind and number. The caller clears the list. */
hf_staged_list hf_staging_list(const char *folder);
void hf_staged_list_clear(hf_staged_list *list);

/*
 * Removes the folder, unless keeping its recordings failed. --diagnostic-dir also sends the
 * program's own profiles and reports there, so these first go to the current folder, where Node
 * would have put them.
 */
void hf_staging_finish(const char *folder, hf_status keeping, hf_warnings *warnings);

/* A file that is being written, to its sink or by the program to its `part_path`. */
typedef struct {
    hf_sink sink;
    char *path, *part_path; /* NULL while it is closed */
    hf_staged_type type;
    uint64_t received_bytes;
} hf_staging_file;

/* On failure, *out is closed. */
hf_status hf_staging_open(hf_staging_file *out, const char *folder, hf_staged_name name,
                          hf_error *err);

/* Closes the file, and keeps it if `status` is HF_OK. Returns the first failure. */
hf_status hf_staging_close(hf_staging_file *file, hf_status status, hf_error *err);

#endif
