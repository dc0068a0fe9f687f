#include "record/results/keep.h"

#include "base/phase.h"
#include "base/units.h"
#include "heapsnap/series/memory_log.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { MAX_LISTED_THREADS = 5 };

/* One thread's recordings. */
typedef struct {
    const hf_thread *thread; /* or NULL, if it never reached us */
    bool is_foremost;
    const hf_staged *checkpoint; /* or NULL */
    const hf_staged *profile;    /* the final one, or else the checkpoint, or NULL */
    const hf_staged *snapshots;
    size_t snapshot_count;
    const hf_staged *last; /* what would be drawn, or NULL */
    int64_t bytes;
} thread_files;

typedef HF_ARRAY(thread_files) thread_list;

/* 0 for a file that cannot be read: drawing it will say why. */
static int64_t weigh(const hf_staged *file)
{
    struct stat info;
    if (file->type > HF_STAGED_PROFILE)
        return stat(file->path, &info) == 0 ? info.st_size : 0;
    hf_source *source = NULL;
    hf_error unused;
    return hf_source_open(&source, file->path, &unused) == HF_OK ? hf_weigh_profile(source) : 0;
}

static void add_file(thread_files *thread, const hf_staged *file)
{
    if (file->type == HF_STAGED_CHECKPOINT)
        thread->checkpoint = file;
    if (file->type <= HF_STAGED_PROFILE)
        thread->profile = file;
    else if (thread->snapshot_count++ == 0)
        thread->snapshots = file;
    thread->last = file;
}

static thread_list group_by_thread(const hf_staged_list *files, const hf_process_family *family)
{
    thread_list threads = {0};
    for (size_t i = 0; i < files->count; i++) {
        const hf_staged *file = &files->items[i];
        const hf_staged *previous = threads.count ? HF_LAST(&threads).last : NULL;
        const hf_process *process = hf_family_find(family, file->process);
        if (file->type == HF_STAGED_LAST_LOOK)
            continue;
        if (!previous || previous->process != file->process || previous->thread != file->thread)
            HF_PUSH(
                &threads,
                (thread_files){.thread = process ? hf_thread_find(process, file->thread) : NULL});
        add_file(&HF_LAST(&threads), file);
    }
    return threads;
}

/* A thread that ran out of memory comes first, then one with a series to compare, then size. */
static int by_interest(const void *first, const void *second)
{
    const thread_files *a = first;
    const thread_files *b = second;
    int order = HF_ORDER(b->is_foremost, a->is_foremost);
    if (order == 0)
        order =
            HF_ORDER(b->last->type == HF_STAGED_NEAR_LIMIT, a->last->type == HF_STAGED_NEAR_LIMIT);
    if (order == 0)
        order = HF_ORDER(HF_MIN(b->snapshot_count, 3), HF_MIN(a->snapshot_count, 3));
    if (order == 0)
        order = HF_ORDER(b->bytes, a->bytes);
    return order ? order : HF_ORDER(a->last, b->last);
}

/* `paths` takes over `path`. */
static hf_status move_file(hf_names *paths, const hf_staged *file, char *path, hf_error *err)
{
    HF_PUSH(paths, path);
    return hf_move_file(file->path, path, err);
}

static char *snapshot_path(const char *stem, const thread_files *thread, size_t index)
{
    bool is_timeline = thread->snapshots[index].type == HF_STAGED_TIMELINE;
    const char *ending = is_timeline ? "heaptimeline" : "heapsnapshot";
    if (thread->snapshot_count == 1)
        return hf_format("%s.%s", stem, ending);
    int digits = snprintf(NULL, 0, "%zu", thread->snapshot_count); /* so that a glob sorts them */
    return hf_format("%s.%0*zu.%s", stem, digits, index + 1, ending);
}

/* `leaks` finds a process's log by the names of its main thread's snapshots. */
static hf_status keep_memory_log(const thread_files *thread, const char *stem, hf_error *err)
{
    if (!thread->thread || thread->thread->id || thread->snapshot_count < 2)
        return HF_OK;
    char *path = hf_format("%s" HF_MEMORY_LOG_ENDING, stem);
    hf_process *process = thread->thread->process;
    hf_status status = hf_write_memory_log(process, path, err);
    hf_free(path);
    path = hf_format("%s" HF_OUTSIDE_LOG_ENDING, stem);
    if (status == HF_OK && process->outside_log.length)
        status = hf_write_private_file(path, hf_sink_contents(&process->outside_log), err);
    hf_free(path);
    return status;
}

/* Gives the paths of what would be drawn. A profile beside snapshots is only kept. */
static hf_status move_thread(hf_names *paths, hf_kept *kept, const thread_files *thread,
                             const char *stem, hf_error *err)
{
    hf_status status = HF_OK;
    if (thread->profile)
        status = move_file(paths, thread->profile, hf_format("%s.heapprofile", stem), err);
    if (thread->snapshot_count)
        hf_names_clear(paths);
    for (size_t i = 0; status == HF_OK && i < thread->snapshot_count; i++) {
        status = move_file(paths, &thread->snapshots[i], snapshot_path(stem, thread, i), err);
        if (thread->snapshot_count > 1)
            HF_PUSH(&kept->series, hf_format("%s", HF_LAST(paths)));
    }
    return status == HF_OK ? keep_memory_log(thread, stem, err) : status;
}

static void announce(const char *verb, const hf_names *paths, const thread_files *thread,
                     bool among_others)
{
    bool counts_freed = thread->thread && thread->thread->process->family->plan->include_freed;
    hf_sink note = {0};
    hf_sink_printf(&note, "%s %s", verb, paths->items[0]);
    if (paths->count > 1)
        hf_sink_printf(&note, " to %s", HF_LAST(paths));
    hf_sink_printf(&note, " (%s%s %s", paths->count > 1 ? "the last is " : "",
                   hf_bytes_text(thread->bytes).text,
                   thread->snapshot_count ? "on disk"
                   : counts_freed         ? "allocated"
                                          : "of memory");
    if (among_others && thread->thread) {
        char *name = hf_thread_name(thread->thread);
        hf_sink_printf(&note, ", from %s", name);
        hf_free(name);
    }
    hf_note("%.*s)", HF_TEXT_ARGS(hf_sink_contents(&note)));
    hf_sink_free(&note);
}

/* A program that frees its data before it ends leaves an empty profile, and an earlier full one. */
static hf_status keep_peak(hf_kept *kept, const thread_files *thread, hf_error *err)
{
    if (!thread->checkpoint || thread->last->type != HF_STAGED_PROFILE)
        return HF_OK;
    kept->peak_bytes = weigh(thread->checkpoint);
    if (kept->peak_bytes / 2 <= thread->bytes)
        return HF_OK;
    kept->peak = hf_format("%s.peak.heapprofile", kept->stem);
    hf_status status = hf_move_file(thread->checkpoint->path, kept->peak, err);
    if (status == HF_OK)
        hf_note("the program held more (%s) before it ended: see %s",
                hf_bytes_text(kept->peak_bytes).text, kept->peak);
    return status;
}

static hf_status keep_other(hf_kept *kept, const thread_files *thread, bool listed, hf_error *err)
{
    const hf_staged *file = thread->last;
    const char *stem = kept->stem;
    char *own_stem = file->thread ? hf_format("%s-pid%" PRIu64 "-worker%" PRIu64, stem,
                                              file->process, file->thread)
                                  : hf_format("%s-pid%" PRIu64, stem, file->process);
    hf_names paths = {0};
    hf_status status = move_thread(&paths, kept, thread, own_stem, err);
    if (status == HF_OK && listed && !kept->is_quiet)
        announce("also saved", &paths, thread, true);
    hf_names_clear(&paths);
    hf_free(own_stem);
    return status;
}

static hf_status keep_threads(hf_kept *kept, thread_list *threads, hf_error *err)
{
    for (size_t i = 0; i < threads->count; i++) {
        thread_files *thread = &threads->items[i];
        thread->bytes = weigh(thread->last);
        thread->is_foremost = kept->foremost && thread->thread == kept->foremost;
    }
    qsort(threads->items, threads->count, sizeof(thread_files), by_interest);
    const thread_files *chosen = &threads->items[0];
    kept->type = chosen->last->type;
    kept->last_bytes = chosen->bytes;
    if (chosen->thread) {
        kept->seconds = chosen->thread->heaviest_profile.seconds - chosen->thread->started_seconds;
        kept->counts_freed = chosen->thread->process->family->plan->include_freed;
        kept->collections = chosen->thread->collections;
    }
    hf_status status = move_thread(&kept->paths, kept, chosen, kept->stem, err);
    if (status != HF_OK)
        return status;
    bool several = threads->count > 1;
    if (!kept->is_quiet)
        announce(several && chosen->snapshot_count < 2 ? "saved, and chose to draw," : "saved",
                 &kept->paths, chosen, several);
    status = keep_peak(kept, chosen, err);
    for (size_t i = 1; status == HF_OK && i < threads->count; i++)
        status = keep_other(kept, &threads->items[i], i < MAX_LISTED_THREADS, err);
    if (status == HF_OK && threads->count > MAX_LISTED_THREADS && !kept->is_quiet)
        hf_note("also saved %zu smaller, as %s-pid*", threads->count - MAX_LISTED_THREADS,
                kept->stem);
    return status;
}

static hf_status keep_last_looks(hf_kept *kept, const hf_staged_list *files, hf_error *err)
{
    hf_status status = HF_OK;
    for (size_t i = 0; status == HF_OK && i < files->count; i++) {
        const hf_staged *file = &files->items[i];
        if (file->type == HF_STAGED_LAST_LOOK)
            status = move_file(
                &kept->last_looks, file,
                hf_format("%s-pid%" PRIu64 "-died.heapsnapshot", kept->stem, file->process), err);
    }
    return status;
}

hf_status hf_keep_recordings(hf_kept *kept, const hf_process_family *family, hf_error *err)
{
    hf_staged_list files = hf_staging_list(family->staging);
    thread_list threads = group_by_thread(&files, family);
    hf_status status = threads.count ? keep_threads(kept, &threads, err) : HF_OK;
    if (status == HF_OK)
        status = keep_last_looks(kept, &files, err);
    hf_free(threads.items);
    hf_staged_list_clear(&files);
    return status;
}

void hf_kept_clear(hf_kept *kept)
{
    hf_free(kept->stem);
    hf_free(kept->peak);
    hf_names_clear(&kept->paths);
    hf_names_clear(&kept->series);
    hf_names_clear(&kept->last_looks);
    *kept = (hf_kept){0};
}
