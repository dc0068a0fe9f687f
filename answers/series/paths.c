/* Turns files and folders into a series. */
#include "answers/overwrite.h"
#include "answers/series/series.h"
#include "base/name_order.h"

#include <dirent.h>
#include <errno.h>

/*
 * A folder often has a report or a log beside its series. The first of these that it has is read.
 */
static const char *const series_endings[] = {".heapsnapshot", ".heaptimeline", ".heapprofile",
                                             ".heap", ""};

static bool belongs(const char *name, const char *ending)
{
    hf_text text = hf_text_of(name);
    if (hf_text_ends(text, ".gz") || hf_text_ends(text, ".zst"))
        text.length = hf_text_find_last(text, hf_text_of("."));
    return name[0] != '.' && hf_text_ends(text, ending);
}

static void add_folder(hf_names *out, const char *path, DIR *folder)
{
    hf_names names = {0};
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_type != DT_DIR)
            HF_PUSH(&names, hf_text_copy(hf_text_of(entry->d_name)));
    uint32_t *order = hf_sorted_range(names.count, hf_by_natural_name, names.items);
    const char *slash = hf_text_ends(hf_text_of(path), "/") ? "" : "/";
    size_t before = out->count;
    for (size_t ending = 0; ending < HF_COUNT(series_endings) && out->count == before; ending++)
        for (size_t i = 0; i < names.count; i++)
            if (belongs(names.items[order[i]], series_endings[ending]))
                HF_PUSH(out, hf_format("%s%s%s", path, slash, names.items[order[i]]));
    hf_free(order);
    hf_names_clear(&names);
}

hf_status hf_series_paths(hf_names *out, const hf_request *request, hf_error *err)
{
    *out = (hf_names){0};
    for (size_t i = 0; i < request->files.count; i++) {
        const char *path = request->files.items[i];
        DIR *folder = opendir(path);
        if (folder) {
            add_folder(out, path, folder);
            closedir(folder);
        } else if (errno == ENOTDIR || strcmp(path, "-") == 0) {
            HF_PUSH(out, hf_text_copy(hf_text_of(path)));
        } else {
            return hf_fail_on_file(err, "open", path);
        }
    }
    for (size_t i = 0; i < out->count; i++)
        if (hf_check_not_output(request, out->items[i], err) != HF_OK)
            return HF_USAGE;
    return HF_OK;
}
