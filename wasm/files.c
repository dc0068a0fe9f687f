/* The C library's calls that take a path, over the host's. */
#include "base/memory.h"
#include "wasm/host.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int hf_host_result(int result)
{
    if (result >= 0)
        return result;
    errno = -result;
    return -1;
}

/* The host applies its own mask too, and a worker thread cannot change that one. */
static int own_mask = -1;

static mode_t current_mask(void)
{
    if (own_mask < 0)
        own_mask = host_umask();
    return (mode_t)own_mask & 0777;
}

mode_t umask(mode_t mask)
{
    mode_t earlier = current_mask();
    own_mask = (int)mask;
    return earlier;
}

int open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) & ~current_mask() : 0;
    va_end(arguments);
    return hf_host_result(host_open(path, flags, mode));
}

static int give_status(struct stat *out, int result, const host_status *status)
{
    const uint64_t second = 1000000000;
    if (result >= 0)
        *out = (struct stat){
            .st_mode = (mode_t)status->mode,
            .st_size = (off_t)status->size_bytes,
            .st_dev = status->device,
            .st_ino = status->inode,
            .st_mtim = {(time_t)(status->modified_nanoseconds / second),
                        (long)(status->modified_nanoseconds % second)},
        };
    return hf_host_result(result);
}

int stat(const char *path, struct stat *out)
{
    host_status status;
    return give_status(out, host_stat(path, true, &status), &status);
}

int lstat(const char *path, struct stat *out)
{
    host_status status;
    return give_status(out, host_stat(path, false, &status), &status);
}

int fstat(int descriptor, struct stat *out)
{
    host_status status;
    return give_status(out, host_fstat(descriptor, &status), &status);
}

/* Only whether it exists. Any other answer comes when the file is used. */
int access(const char *path, int mode)
{
    (void)mode;
    return stat(path, &(struct stat){0});
}

int chmod(const char *path, mode_t mode)
{
    return hf_host_result(host_chmod(path, mode));
}

int fchmod(int descriptor, mode_t mode)
{
    return hf_host_result(host_fchmod(descriptor, mode));
}

int rename(const char *from, const char *to)
{
    return hf_host_result(host_rename(from, to));
}

int unlink(const char *path)
{
    return hf_host_result(host_unlink(path));
}

int mkdir(const char *path, mode_t mode)
{
    return hf_host_result(host_mkdir(path, mode & ~current_mask()));
}

int rmdir(const char *path)
{
    return hf_host_result(host_rmdir(path));
}

/* Only a path that is not UTF-8 would need one, and the host has no such paths. */
int symlink(const char *target, const char *path)
{
    (void)target, (void)path;
    return hf_host_result(-ENOSYS);
}

/* Moves a string from the host into the caller's buffer, if there is one. */
static char *deliver(char *buffer, size_t capacity, char *string)
{
    if (!buffer || !string)
        return string;
    bool fits = strlcpy(buffer, string, capacity) < capacity;
    free(string);
    if (!fits)
        errno = ENAMETOOLONG;
    return fits ? buffer : NULL;
}

char *realpath(const char *path, char *resolved)
{
    char *string = NULL;
    (void)hf_host_result(host_realpath(path, &string));
    return deliver(resolved, PATH_MAX, string);
}

ssize_t readlink(const char *path, char *buffer, size_t capacity)
{
    char *string = NULL;
    (void)hf_host_result(host_readlink(path, &string));
    return deliver(buffer, capacity, string) ? (ssize_t)strlen(buffer) : -1;
}

char *getcwd(char *buffer, size_t capacity)
{
    return deliver(buffer, capacity, realpath(".", NULL));
}

/* Fills in the XXXXXX that ends a pattern. */
static void choose_name(char *pattern)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyz0123456789";
    unsigned char random[6] = {0};
    (void)getentropy(random, sizeof random);
    char *name = pattern + strlen(pattern) - sizeof random;
    for (size_t i = 0; i < sizeof random; i++)
        name[i] = letters[random[i] % (sizeof letters - 1)];
}

int mkostemp(char *pattern, int flags)
{
    int descriptor = -1;
    do {
        choose_name(pattern);
        descriptor = open(pattern, flags | O_RDWR | O_CREAT | O_EXCL, 0600);
    } while (descriptor < 0 && errno == EEXIST);
    if (descriptor >= 0)
        (void)host_mark_temporary(pattern);
    return descriptor;
}

char *mkdtemp(char *pattern)
{
    do {
        choose_name(pattern);
        if (mkdir(pattern, 0700) == 0)
            return pattern;
    } while (errno == EEXIST);
    return NULL;
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the C library's name for it */
struct _DIR {
    char *names, *rest;
    struct dirent *entry;
};

DIR *opendir(const char *path)
{
    char *names = NULL;
    if (hf_host_result(host_list(path, &names)) < 0)
        return NULL;
    DIR *listing = HF_NEW(DIR, 1);
    *listing = (DIR){names, names, hf_alloc_zeroed(sizeof(struct dirent) + strlen(names), 1)};
    return listing;
}

struct dirent *readdir(DIR *listing)
{
    if (!listing->rest[0])
        return NULL;
    const char *name = strsep(&listing->rest, "/");
    memcpy(listing->entry->d_name, name, strlen(name) + 1);
    return listing->entry;
}

int closedir(DIR *listing)
{
    free(listing->names);
    hf_free(listing->entry);
    hf_free(listing);
    return 0;
}
