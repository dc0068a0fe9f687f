/* A file of the cache is a hash of its contents, and then the contents. */
#include "direct/learn/cache.h"

#include "base/sink.h"
#include "direct/layout/build_id.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

/* A hash of the sources in direct/. Other code may learn, or read, a layout in another way. */
extern const char hf_direct_version[];

/*
 * Remembering a refusal saves a second on each later run. It is forgotten after a day, in case the
 * machine's state was the cause.
 */
enum { REFUSAL_SECONDS = 24 * 60 * 60 };

/* NULL if the user has no folder for caches. The caller frees it. */
static char *path_of(const hf_build_id *id, const char *ending)
{
    const char *caches = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    hf_sink path = {0};
    if (caches && caches[0] == '/')
        hf_sink_puts(&path, caches);
    else if (home && home[0] == '/')
        hf_sink_printf(&path, "%s/.cache", home);
    else
        return NULL;
    hf_sink_puts(&path, "/heapflame/");
    for (size_t i = 0; i < id->length; i++)
        hf_sink_printf(&path, "%02x", id->bytes[i]);
    hf_sink_printf(&path, "-%s.%s", hf_direct_version, ending);
    return hf_sink_take(&path);
}

typedef struct {
    char *bytes; /* with a NUL after them; NULL if the file is missing or damaged */
    size_t length;
    time_t written;
} entry;

static entry read_entry(const hf_build_id *id, const char *ending)
{
    char *path = path_of(id, ending);
    int file = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    hf_free(path);
    if (file < 0)
        return (entry){0};

    entry found = {0};
    uint64_t hash = 0;
    struct stat facts;
    if (fstat(file, &facts) == 0 && S_ISREG(facts.st_mode) &&
        (facts.st_uid == geteuid() || facts.st_uid == 0) &&
        (size_t)facts.st_size - sizeof hash <= sizeof(hf_layout)) {
        size_t length = (size_t)facts.st_size - sizeof hash;
        char *bytes = HF_NEW_ZEROED(char, length + 1);
        struct iovec parts[] = {{&hash, sizeof hash}, {bytes, length}};
        if (readv(file, parts, 2) == facts.st_size &&
            hash == hf_text_hash((hf_text){bytes, length}))
            found = (entry){bytes, length, facts.st_mtime};
        else
            hf_free(bytes);
    }
    close(file);
    return found;
}

/*
 * Makes the folders on the way to a file. Under sudo, HOME may be another user's: we leave it be.
 */
static bool make_folders(char *path)
{
    uid_t owner = 0;
    bool is_usable = true;
    for (char *slash = strchr(path + 1, '/'); slash && is_usable; slash = strchr(slash + 1, '/')) {
        struct stat facts;
        *slash = '\0';
        if (owner == 0 || owner == geteuid())
            (void)mkdir(path, S_IRWXU);
        is_usable = stat(path, &facts) == 0;
        owner = is_usable ? facts.st_uid : owner;
        *slash = '/';
    }
    return is_usable && owner == geteuid();
}

/* The file appears whole or not at all, so runs at the same time need no lock. */
static void write_entry(const hf_build_id *id, const char *ending, hf_text contents)
{
    char *path = path_of(id, ending);
    char *temporary = path && make_folders(path) ? hf_format("%s.XXXXXX", path) : NULL;
    int file = temporary ? mkostemp(temporary, O_CLOEXEC) : -1;
    if (file >= 0) {
        uint64_t hash = hf_text_hash(contents);
        struct iovec parts[] = {{&hash, sizeof hash}, {(char *)contents.data, contents.length}};
        bool is_written = writev(file, parts, 2) == (ssize_t)(sizeof hash + contents.length);
        if (close(file) != 0 || !is_written || rename(temporary, path) != 0)
            (void)unlink(temporary);
    }
    hf_free(temporary);
    hf_free(path);
}

hf_layout *hf_cached_layout(const hf_build_id *id)
{
    entry found = read_entry(id, "layout");
    hf_layout *layout = (hf_layout *)found.bytes;
    if (found.length == sizeof *layout && hf_layout_is_sound(layout) &&
        hf_build_id_equal(&layout->build_id, id))
        return layout;
    hf_free(layout);
    return NULL;
}

char *hf_cached_refusal(const hf_build_id *id)
{
    entry found = read_entry(id, "refusal");
    if (found.bytes && time(NULL) - found.written < REFUSAL_SECONDS)
        return found.bytes;
    hf_free(found.bytes);
    return NULL;
}

void hf_cache_layout(const hf_layout *layout)
{
    write_entry(&layout->build_id, "layout", (hf_text){(const char *)layout, sizeof *layout});
}

void hf_cache_refusal(const hf_build_id *id, const char *reason)
{
    write_entry(id, "refusal", hf_text_of(reason));
}
