#include "answers/load/session.h"

#include <pthread.h>
#include <sys/stat.h>

/* Differs once a file has been written to or replaced. */
typedef struct {
    uint64_t size_bytes;
    struct timespec modified, changed;
} file_version;

typedef struct kept kept;

struct kept {
    kept *older;
    char *reading; /* the path, and the options that it was read with */
    uint64_t device, inode;
    file_version version;
    hf_input input;
    hf_warnings warnings; /* of reading it, which every answer repeats */
    unsigned loans;
};

struct hf_session {
    kept *newest;
};

static pthread_mutex_t dropping = PTHREAD_MUTEX_INITIALIZER;

static void drop(kept **link)
{
    kept *file = *link;
    *link = file->older;
    hf_input_clear(&file->input);
    hf_names_clear(&file->warnings);
    hf_free(file->reading);
    hf_free(file);
}

hf_session *hf_session_new(void)
{
    return HF_NEW_ZEROED(hf_session, 1);
}

void hf_session_free(hf_session *session)
{
    while (session && session->newest)
        drop(&session->newest);
    hf_free(session);
}

bool hf_session_drop_oldest(hf_session *session)
{
    pthread_mutex_lock(&dropping);
    kept **oldest = NULL;
    for (kept **link = &session->newest; *link; link = &(*link)->older)
        oldest = (*link)->loans ? oldest : link;
    if (oldest)
        drop(oldest);
    pthread_mutex_unlock(&dropping);
    return oldest != NULL;
}

static void spell(hf_sink *out, const char *text)
{
    hf_sink_printf(out, "%zu:%s", text ? strlen(text) : 0, text ? text : "");
}

/* The caller frees it. */
static char *spell_reading(const hf_reading *reading, const char *path)
{
    hf_sink out = {0};
    spell(&out, path);
    spell(&out, reading->format);
    hf_sink_putc(&out, reading->ignores_map_comments ? '-' : '+');
    hf_sink_putc(&out, reading->is_strict ? '!' : '.');
    const hf_names lists[] = {reading->map_folders, reading->perf_maps, reading->binaries};
    for (size_t i = 0; i < HF_COUNT(lists); i++) {
        for (size_t j = 0; j < lists[i].count; j++)
            spell(&out, lists[i].items[j]);
        hf_sink_putc(&out, ';');
    }
    return hf_sink_take(&out);
}

/* The limit on memory may be the whole machine's, and others have a use for that too. */
static void make_room_for_a_file(hf_session *session)
{
    enum { MOST_FILES = 4 };
    size_t count = 0;
    for (const kept *file = session->newest; file; file = file->older)
        count++;
    if (count >= MOST_FILES)
        (void)hf_session_drop_oldest(session);
}

static bool is_same_time(struct timespec a, struct timespec b)
{
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

static bool is_current(const kept *file, const struct stat *now)
{
    return file->device == now->st_dev && file->inode == now->st_ino &&
           file->version.size_bytes == (uint64_t)now->st_size &&
           is_same_time(file->version.modified, now->st_mtim) &&
           is_same_time(file->version.changed, now->st_ctim);
}

/* Takes the file out of the session, or drops it if it is out of date. */
static kept *take(hf_session *session, const char *reading, const struct stat *now)
{
    kept **link = &session->newest;
    while (*link && ((*link)->loans || strcmp((*link)->reading, reading) != 0))
        link = &(*link)->older;
    kept *file = *link;
    if (file && !is_current(file, now)) {
        drop(link);
        return NULL;
    }
    if (file)
        *link = file->older;
    return file;
}

hf_status hf_input_borrow(hf_input *out, const hf_request *request, const char *path, hf_error *err)
{
    hf_session *session = request->session;
    struct stat now;
    if (!session || strcmp(path, "-") == 0 || stat(path, &now) != 0 || !S_ISREG(now.st_mode))
        return hf_input_read(out, request, path, err);

    hf_status status = HF_OK;
    char *reading = spell_reading(&request->reading, path);
    kept *file = take(session, reading, &now);
    if (file) {
        hf_free(reading);
    } else {
        make_room_for_a_file(session);
        file = HF_NEW(kept, 1);
        *file = (kept){.reading = reading,
                       .device = now.st_dev,
                       .inode = now.st_ino,
                       .version = {(uint64_t)now.st_size, now.st_mtim, now.st_ctim}};
        hf_request loading = *request;
        loading.warnings = &file->warnings;
        status = hf_input_read(&file->input, &loading, path, err);
    }
    for (size_t i = 0; i < file->warnings.count; i++)
        hf_warn(request->warnings, "%s", file->warnings.items[i]);
    *out = file->input;
    if (status != HF_OK) {
        drop(&file);
        return status;
    }
    out->loans = &file->loans;
    file->loans++;
    file->older = session->newest;
    session->newest = file;
    if (out->heap)
        hf_set_what_shows(out->heap, request);
    return HF_OK;
}

hf_status hf_input_borrow_heap(hf_input *out, const hf_request *request, const char *path,
                               hf_error *err)
{
    hf_status status = hf_input_borrow(out, request, path, err);
    return out->profile ? hf_refuse_profile(out, request, path, err) : status;
}
