/* SQLite's files, over the host's. One thread writes each database once, so nothing is locked. */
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

static int read_file(sqlite3_file *file, void *out, int length, sqlite3_int64 offset)
{
    ssize_t count = pread(descriptor_of(file), out, (size_t)length, offset);
    if (count < 0)
        return SQLITE_IOERR_READ;
    memset((char *)out + count, 0, (size_t)(length - count));
    return count == length ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

static int write_file(sqlite3_file *file, const void *bytes, int length, sqlite3_int64 offset)
{
    ssize_t count = pwrite(descriptor_of(file), bytes, (size_t)length, offset);
    return count == length ? SQLITE_OK : count < 0 ? SQLITE_IOERR_WRITE : SQLITE_FULL;
}

/* Only a rollback would make a file shorter, and after a failure the file is removed. */
static int truncate_file(sqlite3_file *file, sqlite3_int64 length)
{
    (void)file, (void)length;
    return SQLITE_IOERR_TRUNCATE;
}

static int measure_file(sqlite3_file *file, sqlite3_int64 *out)
{
    struct stat info;
    if (fstat(descriptor_of(file), &info) != 0)
        return SQLITE_IOERR_FSTAT;
    *out = info.st_size;
    return SQLITE_OK;
}

static int do_nothing(sqlite3_file *file, int level)
{
    (void)file, (void)level;
    return SQLITE_OK;
}

static int is_reserved(sqlite3_file *file, int *out)
{
    (void)file;
    *out = 0;
    return SQLITE_OK;
}

static int control_file(sqlite3_file *file, int operation, void *argument)
{
    (void)file, (void)operation, (void)argument;
    return SQLITE_NOTFOUND;
}

static int device_guarantees(sqlite3_file *file)
{
    (void)file;
    return 0;
}

/* A file without a name holds a part of a sort. */
static int open_named(sqlite3_vfs *system, const char *path, sqlite3_file *out, int flags,
                      int *opened_flags)
{
    static const sqlite3_io_methods methods = {
        .iVersion = 1,
        .xClose = close_file,
        .xRead = read_file,
        .xWrite = write_file,
        .xTruncate = truncate_file,
        .xSync = do_nothing,
        .xFileSize = measure_file,
        .xLock = do_nothing,
        .xUnlock = do_nothing,
        .xCheckReservedLock = is_reserved,
        .xFileControl = control_file,
        .xDeviceCharacteristics = device_guarantees,
    };
    (void)system;
    int descriptor = path ? open(path, O_RDWR) : hf_host_result(host_open_scratch());
    *(open_file *)out = (open_file){{descriptor < 0 ? NULL : &methods}, descriptor};
    if (opened_flags)
        *opened_flags = flags;
    return descriptor < 0 ? SQLITE_CANTOPEN : SQLITE_OK;
}

static int exists(sqlite3_vfs *system, const char *path, int flags, int *out)
{
    (void)system, (void)flags;
    *out = access(path, F_OK) == 0;
    return SQLITE_OK;
}

static int remove_named(sqlite3_vfs *system, const char *path, int syncs_folder)
{
    (void)system, (void)syncs_folder;
    return unlink(path) == 0 ? SQLITE_OK : SQLITE_IOERR_DELETE;
}

/* The working folder never changes, so any path will do as it is. */
static int full_path(sqlite3_vfs *system, const char *path, int capacity, char *out)
{
    (void)system;
    return strlcpy(out, path, (size_t)capacity) < (size_t)capacity ? SQLITE_OK : SQLITE_CANTOPEN;
}

static int randomize(sqlite3_vfs *system, int length, char *out)
{
    (void)system;
    return getentropy(out, (size_t)length) == 0 ? length : 0;
}

static int last_error(sqlite3_vfs *system, int capacity, char *message)
{
    (void)system;
    if (capacity > 0)
        message[0] = '\0';
    return errno;
}

int sqlite3_os_init(void)
{
    static sqlite3_vfs system = {
        .iVersion = 1,
        .szOsFile = sizeof(open_file),
        .mxPathname = PATH_MAX,
        .zName = "unix-none", /* as SQLite calls its own files without locks */
        .xOpen = open_named,
        .xDelete = remove_named,
        .xAccess = exists,
        .xFullPathname = full_path,
        .xRandomness = randomize,
        .xGetLastError = last_error,
    };
    return sqlite3_vfs_register(&system, 1);
}

int sqlite3_os_end(void)
{
    return SQLITE_OK;
}
