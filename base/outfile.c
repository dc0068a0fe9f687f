#include "base/outfile.h"

#include "base/path.h"

#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static _Atomic(const char *) unfinished_path;

void hf_outfile_abandon(void)
{
    const char *path = unfinished_path;
    if (path)
        (void)unlink(path);
}

static mode_t mode_for_new_files(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static int open_temporary(hf_outfile *file, mode_t mode)
{
    hf_text folder = hf_folder_part(hf_text_of(file->path));
    file->temporary_path = hf_format("%.*s.heapflame-XXXXXX", HF_TEXT_ARGS(folder));
    int descriptor = mkostemp(file->temporary_path, O_CLOEXEC);
    if (descriptor >= 0) {
        unfinished_path = file->temporary_path;
        (void)fchmod(descriptor, mode);
    }
    return descriptor;
}

static void release(hf_outfile *file)
{
    unfinished_path = NULL;
    hf_sink_free(&file->sink);
    hf_free(file->path);
    hf_free(file->temporary_path);
    *file = (hf_outfile){0};
}

static hf_status open_output(hf_outfile *out, const char *path, bool is_private, hf_error *err)
{
    *out = (hf_outfile){.sink = hf_sink_to(STDOUT_FILENO)};
    if (hf_is_standard_output(path))
        return HF_OK;

    struct stat info;
    char target[PATH_MAX]; /* a link stays, and its target is replaced */
    bool exists = stat(path, &info) == 0;
    out->path = hf_text_copy(hf_text_of(exists && realpath(path, target) ? target : path));
    if (exists && !S_ISREG(info.st_mode))
        out->sink.descriptor = open(path, O_WRONLY | O_CLOEXEC);
    else if (is_private)
        out->sink.descriptor = open_temporary(out, S_IRUSR | S_IWUSR);
    else
        out->sink.descriptor =
            open_temporary(out, exists ? info.st_mode & 0777 : mode_for_new_files());
    if (out->sink.descriptor >= 0)
        return HF_OK;
    hf_status status = hf_fail_on_file(err, "write", path);
    release(out);
    return status;
}

hf_status hf_outfile_open(hf_outfile *out, const char *path, hf_error *err)
{
    return open_output(out, path, false, err);
}

hf_status hf_outfile_open_private(hf_outfile *out, const char *path, hf_error *err)
{
    return open_output(out, path, true, err);
}

hf_status hf_outfile_close(hf_outfile *file, hf_status status, hf_error *err)
{
    if (status == HF_OK && (status = hf_sink_flush(&file->sink, err)) != HF_OK)
        hf_error_in(err, file->path ? file->path : "standard output");
    if (file->path && close(file->sink.descriptor) != 0 && status == HF_OK)
        status = hf_fail_on_file(err, "write", file->path);
    if (file->temporary_path && status == HF_OK && rename(file->temporary_path, file->path) != 0)
        status = hf_fail_on_file(err, "write", file->path);
    if (status != HF_OK)
        hf_outfile_abandon();
    release(file);
    return status;
}
