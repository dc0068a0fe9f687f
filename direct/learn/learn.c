/* Decides whether a binary may be run, and as whom, when the cache does not have its layout. */
#include "direct/learn/learn.h"

#include "base/path.h"
#include "base/sink.h"
#include "base/source.h"
#include "direct/learn/cache.h"
#include "direct/learn/calibrate.h"
#include "direct/memory/process.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NOBODY = 65534 };

/* A script can stop at an unlucky moment, so one failure does not condemn a binary. */
enum { ATTEMPTS = 3 };

enum { OPEN_FLAGS = O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY };

static int open_in_proc(int pid, const char *name, const char *rest)
{
    char *path = hf_format("/proc/%d/%s%s", pid, name, rest);
    int descriptor = open(path, OPEN_FLAGS);
    hf_free(path);
    return descriptor;
}

static void launch_clear(hf_launch *launch)
{
    close(launch->binary);
    close(launch->root);
    hf_free(launch->library_path);
}

static hf_status check_v8(const hf_binary *v8, hf_error *err)
{
    int32_t word_bytes = 0;
    if (!hf_binary_constant(&word_bytes, v8, "TaggedSize"))
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "it is not Node, or it was built without V8's constants for debuggers");
    if (word_bytes != HF_WORD_BYTES)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET, "it was built with pointer compression");
    return HF_OK;
}

static bool is_called_node(int descriptor)
{
    char link[64];
    char path[PATH_MAX] = "";
    (void)snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    return readlink(link, path, sizeof path - 1) > 0 &&
           hf_text_starts(hf_base_name(hf_text_of(path)), "node");
}

/* Anything but a plain Node could ignore our script, and start the user's application again. */
static hf_status read_program(hf_binary *out, int descriptor, hf_error *err)
{
    hf_status status = hf_binary_read(out, descriptor, err);
    if (status != HF_OK)
        return status;
    /* Any program can link to libnode.so and start it with its own arguments, so such a binary
     * counts as Node only if it has Node's name. */
    if (!out->defines_node_start && !(out->imports_node_start && is_called_node(descriptor)))
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET, "it is not Node");
    if (out->has_application)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "it has an application packed into it, which running it would start");
    return out->imports_node_start ? HF_OK : check_v8(out, err);
}

static hf_status read_library(hf_binary *out, int pid, const hf_mapped_file *library, hf_error *err)
{
    int descriptor = open_in_proc(pid, "root", library->path);
    if (descriptor < 0)
        return hf_fail(err, HF_IO, HF_NO_OFFSET, "cannot open %s: %s", library->path,
                       strerror(errno));
    hf_status status = hf_binary_read(out, descriptor, err);
    close(descriptor);
    return status;
}

/* The real ids, which a process cannot disguise as it can the owner of its folder in /proc. */
static bool read_owner(hf_launch *launch, int pid)
{
    hf_source *status = hf_source_from_descriptor(open_in_proc(pid, "status", ""));
    uint64_t user = UINT64_MAX;
    uint64_t group = UINT64_MAX;
    for (hf_text line; hf_source_line(status, &line);) {
        if (hf_text_consume(&line, "Uid:\t"))
            (void)hf_text_to_u64(&user, hf_text_split(&line, '\t'), 10);
        else if (hf_text_consume(&line, "Gid:\t"))
            (void)hf_text_to_u64(&group, hf_text_split(&line, '\t'), 10);
    }
    hf_source_close(status);
    launch->user = (uid_t)user;
    launch->group = (gid_t)group;
    return user < UINT32_MAX && group < UINT32_MAX;
}

/* The folders of the libraries that the process has loaded, however it found them. */
static char *library_path_of(const hf_space *space)
{
    hf_strings folders = {0};
    hf_sink path = {0};
    for (size_t i = 0; i < space->files.count; i++) {
        hf_text file = hf_text_of(space->files.items[i].path);
        uint32_t count = hf_strings_count(&folders);
        if (hf_text_contains(hf_base_name(file), ".so") &&
            hf_strings_intern(&folders, hf_folder_part(file)) == count)
            hf_sink_printf(&path, "%s%.*s", count ? ":" : "", HF_TEXT_ARGS(hf_folder_part(file)));
    }
    hf_strings_clear(&folders);
    return hf_sink_take(&path);
}

static bool is_our_root(int folder)
{
    struct stat theirs;
    struct stat ours;
    return fstat(folder, &theirs) == 0 && stat("/", &ours) == 0 && theirs.st_dev == ours.st_dev &&
           theirs.st_ino == ours.st_ino;
}

/* A binary never gets more rights from us than its process has. */
static hf_status plan_launch(hf_launch *launch, const hf_space *space, hf_error *err)
{
    launch->library_path = library_path_of(space);
    launch->binary = open_in_proc(space->pid, "exe", "");
    launch->root = open_in_proc(space->pid, "root", "");
    if (launch->binary < 0 || launch->root < 0 || !read_owner(launch, space->pid))
        return hf_fail(err, HF_IO, HF_NO_OFFSET, "cannot open it: %s", strerror(errno));

    bool is_root = geteuid() == 0;
    if (!is_root && launch->user != geteuid())
        return hf_fail(err, HF_IO, HF_NO_OFFSET,
                       "it is another user's, and only root can run it as that user");
    /* Only root can enter a container's files. An official Node runs outside them too. */
    if (!is_root || is_our_root(launch->root)) {
        close(launch->root);
        launch->root = -1;
    } else if (launch->user == 0) {
        /* The child runs outside the container, where the container's root user would be root of
         * the whole machine. */
        launch->user = launch->group = NOBODY;
    }
    return HF_OK;
}

static hf_status calibrate_and_keep(hf_layout **out, const hf_launch *launch, const hf_binary *v8,
                                    hf_error *err)
{
    char *refusal = hf_cached_refusal(&v8->build_id);
    if (refusal) {
        hf_error_set(err, HF_USAGE, HF_NO_OFFSET, "%s", refusal);
        hf_free(refusal);
        return HF_USAGE;
    }
    hf_status status = HF_USAGE;
    for (int i = 0; i < ATTEMPTS && status == HF_USAGE; i++)
        status = hf_calibrate(out, launch, v8, err);
    if (status == HF_OK)
        hf_cache_layout(*out);
    else if (status == HF_USAGE)
        hf_cache_refusal(&v8->build_id, err->message);
    return status;
}

static hf_status learn_from(hf_layout **out, const hf_space *space, hf_error *err)
{
    hf_build_id id = {0};
    if (hf_build_id_of_process(&id, space) && (*out = hf_cached_layout(&id)))
        return HF_OK;

    const hf_mapped_file *library = hf_node_library(space);
    hf_binary program = {0};
    hf_binary in_library = {0};
    const hf_binary *v8 = library ? &in_library : &program;
    hf_launch launch = {0};
    hf_status status = plan_launch(&launch, space, err);
    if (status == HF_OK)
        status = read_program(&program, launch.binary, err);
    if (status == HF_OK && library)
        status = read_library(&in_library, space->pid, library, err);
    if (status == HF_OK)
        status = check_v8(v8, err);
    if (status == HF_OK && !hf_build_id_equal(&v8->build_id, &id))
        status = hf_fail(err, HF_IO, HF_NO_OFFSET, "it has changed since the program started");
    if (status == HF_OK)
        status = calibrate_and_keep(out, &launch, v8, err);
    hf_binary_clear(&program);
    hf_binary_clear(&in_library);
    launch_clear(&launch);
    return status;
}

/* The reasons above speak of the binary as "it". */
static hf_status fail_on_binary(hf_error *err, const char *binary)
{
    hf_error reason = *err;
    return hf_fail(err, reason.status, HF_NO_OFFSET, "cannot learn how %s lays out its heap: %s",
                   binary, reason.message);
}

hf_status hf_layout_of_process(hf_layout **out, int pid, hf_error *err)
{
    *out = NULL;
    hf_space *space = NULL;
    hf_status status = hf_space_of_process(&space, pid, err);
    if (status == HF_OK && learn_from(out, space, err) != HF_OK) {
        char *binary = hf_format("the binary of process %d", pid);
        status = fail_on_binary(err, binary);
        hf_free(binary);
    }
    hf_space_free(space);
    return status;
}

/* Only the loader knows which libnode.so a binary uses, so the binary is started and left idle. */
hf_status hf_layout_of_binary(hf_layout **out, const char *path, hf_error *err)
{
    *out = NULL;
    int descriptor = open(path, OPEN_FLAGS);
    if (descriptor < 0)
        return hf_fail_on_file(err, "open", path);
    const char *library_path = getenv("LD_LIBRARY_PATH");
    hf_launch launch = {
        .binary = descriptor,
        .root = -1,
        .user = geteuid(),
        .library_path = hf_format("%s", library_path ? library_path : ""),
    };
    hf_binary program = {0};
    hf_node_child idler = {0};
    hf_space *space = NULL;
    hf_status status = read_program(&program, descriptor, err);
    if (status == HF_OK)
        status = hf_node_child_start(&idler, &launch, "idle", err);
    if (status == HF_OK)
        status = hf_node_child_wait(&idler, err);
    if (status == HF_OK)
        status = hf_space_of_process(&space, idler.pid, err);
    if (status == HF_OK)
        status = learn_from(out, space, err);
    hf_space_free(space);
    hf_node_child_end(&idler);
    hf_binary_clear(&program);
    launch_clear(&launch);
    return status == HF_OK ? HF_OK : fail_on_binary(err, path);
}

hf_layout *hf_layout_from_cache(const hf_build_id *id)
{
    return hf_cached_layout(id);
}
