/*
 * SQLite's system layer, as far as `export` needs one. It writes a new file that nobody else has
 * open, with no journal, so there is nothing to lock, recover or flush.
 */
#include "wasm/host.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sqlite3.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    sqlite3_file base;
    int descriptor;
} open_file;

static int descriptor_of(sqlite3_file *file)
{
    return ((open_file *)file)->descriptor;
}

static int close_file(sqlite3_file *file)
{
    return close(descriptor_of(file)) == 0 ? SQLITE_OK : SQLITE_IOERR_CLOSE;
}

static int read_at(sqlite3_file *file, void *out, int length, sqlite3_int64 offset)
{
    ssize_t got = pread(descriptor_of(file), out, (size_t)length, offset);
    if (got < 0)
        return SQLITE_IOERR_READ;
    memset((char *)out + got, 0, (size_t)(length - got));
    return got == length ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

static int write_at(sqlite3_file *file, const void *bytes, int length, sqlite3_int64 offset)
{
    ssize_t written = pwrite(descriptor_of(file), bytes, (size_t)length, offset);
    if (written == length)
        return SQLITE_OK;
    return written >= 0 || errno == ENOSPC ? SQLITE_FULL : SQLITE_IOERR_WRITE;
}

/* Only a rollback would make the file shorter, and then it is thrown away. */
static int truncate_to(sqlite3_file *file, sqlite3_int64 size_bytes)
{
    (void)file, (void)size_bytes;
    return SQLITE_IOERR_TRUNCATE;
}

static int give_size(sqlite3_file *file, sqlite3_int64 *out)
{
    struct stat info = {0};
    int result = fstat(descriptor_of(file), &info);
    *out = info.st_size;
    return result == 0 ? SQLITE_OK : SQLITE_IOERR_FSTAT;
}

static int do_nothing(sqlite3_file *file, int how)
{
    (void)file, (void)how;
    return SQLITE_OK;
}

static int give_no_lock(sqlite3_file *file, int *out)
{
    (void)file;
    *out = 0;
    return SQLITE_OK;
}

static int refuse_control(sqlite3_file *file, int request, void *argument)
{
    (void)file, (void)request, (void)argument;
    return SQLITE_NOTFOUND;
}

static int give_default(sqlite3_file *file)
{
    (void)file;
    return 0;
}

static const sqlite3_io_methods file_methods = {
    .iVersion = 1,
    .xClose = close_file,
    .xRead = read_at,
    .xWrite = write_at,
    .xTruncate = truncate_to,
    .xSync = do_nothing,
    .xFileSize = give_size,
    .xLock = do_nothing,
    .xUnlock = do_nothing,
    .xCheckReservedLock = give_no_lock,
    .xFileControl = refuse_control,
    .xSectorSize = give_default,
    .xDeviceCharacteristics = give_default,
};

/* A file without a name is for sorting. */
static int open_named(sqlite3_vfs *system, const char *path, sqlite3_file *out, int flags,
                      int *granted_flags)
{
    (void)system;
    int descriptor = path ? open(path, O_RDWR) : host_open_scratch();
    *(open_file *)out = (open_file){{descriptor < 0 ? NULL : &file_methods}, descriptor};
    if (granted_flags)
        *granted_flags = flags;
    return descriptor < 0 ? SQLITE_CANTOPEN : SQLITE_OK;
}

static int give_no_journal(sqlite3_vfs *system, const char *path, int flags, int *exists)
{
    (void)system, (void)path, (void)flags;
    *exists = 0;
    return SQLITE_OK;
}

static int keep_path(sqlite3_vfs *system, const char *path, int capacity, char *out)
{
    (void)system;
    return strlcpy(out, path, (size_t)capacity) < (size_t)capacity ? SQLITE_OK : SQLITE_CANTOPEN;
}

static int give_randomness(sqlite3_vfs *system, int length, char *out)
{
    (void)system;
    return getentropy(out, (size_t)length) == 0 ? length : 0;
}

int sqlite3_os_init(void)
{
    static sqlite3_vfs system = {
        .iVersion = 1,
        .szOsFile = sizeof(open_file),
        .mxPathname = PATH_MAX,
        .zName = "host",
        .xOpen = open_named,
        .xAccess = give_no_journal,
        .xFullPathname = keep_path,
        .xRandomness = give_randomness,
    };
    return sqlite3_vfs_register(&system, 1);
}

int sqlite3_os_end(void)
{
    return SQLITE_OK;
}
