#include "record/process/staging.h"

#include "alloc/import.h"
#include "system/folder.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const type_names[] = {
    [HF_STAGED_CHECKPOINT] = "checkpoint", [HF_STAGED_PROFILE] = "heapprofile",
    [HF_STAGED_SNAPSHOT] = "heapsnapshot", [HF_STAGED_TIMELINE] = "heaptimeline",
    [HF_STAGED_NEAR_LIMIT] = "limit",      [HF_STAGED_LAST_LOOK] = "last",
};

bool hf_is_whole_snapshot(const char *path)
{
    char tail[4];
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool has_tail = lseek(descriptor, -(off_t)sizeof tail, SEEK_END) >= 0 &&
                    read(descriptor, tail, sizeof tail) == (ssize_t)sizeof tail;
    close(descriptor);
    hf_text end = hf_text_trim((hf_text){tail, has_tail ? sizeof tail : 0});
    return hf_text_ends(end, "]}") || hf_text_ends(end, "}}"); /* the agent adds an object */
}

static bool parse_name(hf_staged *file, hf_text name)
{
    /* Near the limit, Node writes Heap.DATE.TIME.PROCESS.THREAD.NUMBER.heapsnapshot. */
    bool from_node = hf_text_consume(&name, "Heap.");
    for (int skipped = 0; from_node && skipped < 2; skipped++)
        (void)hf_text_split(&name, '.');
    if (!hf_text_to_u64(&file->process, hf_text_split(&name, '.'), 10) ||
        !hf_text_to_u64(&file->thread, hf_text_split(&name, '.'), 10) ||
        !hf_text_to_u64(&file->number, hf_text_split(&name, '.'), 10))
        return false;
    if (from_node) {
        file->type = HF_STAGED_NEAR_LIMIT;
        return hf_text_is(name, "heapsnapshot") && hf_is_whole_snapshot(file->path);
    }
    for (size_t type = 0; type < HF_COUNT(type_names); type++) {
        file->type = (hf_staged_type)type;
        if (hf_text_is(name, type_names[type]))
            return true;
    }
    return false;
}

static int by_thread_then_age(const void *first, const void *second)
{
    const hf_staged *a = first;
    const hf_staged *b = second;
    if (a->process != b->process)
        return HF_ORDER(a->process, b->process);
    if (a->thread != b->thread)
        return HF_ORDER(a->thread, b->thread);
    return a->type != b->type ? HF_ORDER(a->type, b->type) : HF_ORDER(a->number, b->number);
}

hf_staged_list hf_staging_list(const char *folder)
{
    hf_staged_list list = {0};
    hf_names names = hf_folder_list(folder);
    for (size_t i = 0; i < names.count; i++) {
        hf_staged file = {.path = hf_format("%s/%s", folder, names.items[i])};
        if (parse_name(&file, hf_text_of(names.items[i])))
            HF_PUSH(&list, file);
        else
            hf_free(file.path);
    }
    hf_names_clear(&names);
    if (list.count)
        qsort(list.items, list.count, sizeof(hf_staged), by_thread_then_age);
    return list;
}

void hf_staged_list_clear(hf_staged_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        hf_free(list->items[i].path);
    hf_free(list->items);
    *list = (hf_staged_list){0};
}

/* Node's names start with a word, as in CPU.20240131.120000.4711.0.001.cpuprofile. */
static bool belongs_to_program(hf_text name)
{
    return !hf_is_digit(name.data[0]) && name.data[0] != '.' &&
           !(hf_text_starts(name, "Heap.") && hf_text_ends(name, ".heapsnapshot"));
}

void hf_staging_finish(const char *folder, hf_status keeping, hf_warnings *warnings)
{
    if (keeping != HF_OK) {
        hf_warn(warnings, "the recordings are still in %s", folder);
        return;
    }
    bool all_moved = true;
    hf_names names = hf_folder_list(folder);
    for (size_t i = 0; i < names.count; i++) {
        char *path = hf_format("%s/%s", folder, names.items[i]);
        hf_error unused;
        if (belongs_to_program(hf_text_of(names.items[i])) &&
            hf_move_file(path, names.items[i], &unused) != HF_OK)
            all_moved = false;
        hf_free(path);
    }
    hf_names_clear(&names);
    if (all_moved)
        hf_folder_remove(folder);
    else
        hf_warn(warnings, "the program's own diagnostic files are in %s", folder);
}

hf_status hf_staging_create(char **out, const char *parent, hf_error *err)
{
    hf_status status = hf_folder_create(out, parent, err);
    if (status == HF_OK && (status = hf_folder_hide_from_git(*out, err)) != HF_OK)
        hf_folder_remove(*out);
    return status;
}

char *hf_staged_path(const char *folder, hf_staged_name name)
{
    return hf_format("%s/%" PRIu64 ".%" PRIu64 ".%" PRIu32 ".%s", folder, name.process, name.thread,
                     name.number, type_names[name.type]);
}

hf_status hf_staging_open(hf_staging_file *out, const char *folder, hf_staged_name name,
                          hf_error *err)
{
    out->path = hf_staged_path(folder, name);
    out->type = name.type;
    out->part_path = hf_format("%s.part", out->path);
    out->sink = hf_sink_to(hf_create_private_file(out->part_path));
    if (out->sink.descriptor >= 0)
        return HF_OK;
    return hf_staging_close(out, hf_fail_on_file(err, "write", out->part_path), err);
}

hf_status hf_staging_close(hf_staging_file *file, hf_status status, hf_error *err)
{
    if (status == HF_OK && (status = hf_sink_flush(&file->sink, err)) != HF_OK)
        hf_error_in(err, file->path);
    if (file->sink.descriptor >= 0 && close(file->sink.descriptor) != 0 && status == HF_OK)
        status = hf_fail_on_file(err, "write", file->path);

    if (status == HF_OK && rename(file->part_path, file->path) != 0)
        status = hf_fail_on_file(err, "write", file->path);
    if (status != HF_OK)
        (void)unlink(file->part_path);
    hf_sink_free(&file->sink);
    hf_free(file->path);
    hf_free(file->part_path);
    *file = (hf_staging_file){0};
    return status;
}

int64_t hf_weigh_profile(hf_source *source)
{
    hf_profile *profile = NULL;
    hf_error unused; /* drawing it will say why */
    (void)hf_import(&profile, hf_importer_named("heapprofile"), source, &(hf_import_options){0},
                    &unused);
    int64_t bytes = profile ? hf_profile_total(profile, profile->default_metric) : 0;
    hf_profile_free(profile);
    hf_source_close(source);
    return bytes;
}
