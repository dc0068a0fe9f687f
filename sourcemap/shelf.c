#include "sourcemap/shelf.h"

#include "sourcemap/files.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { MOST_FOLDERS = 100000 };

hf_text hf_without_map_ending(hf_text path)
{
    static const char *const endings[] = {".map", ".map.gz", ".map.zst"};
    for (size_t i = 0; i < HF_COUNT(endings); i++)
        if (hf_text_ends(path, endings[i]))
            return hf_text_take(path, path.length - strlen(endings[i]));
    return path;
}

/* The ending of a path that has one more step than the one of `length` bytes; else empty. */
static hf_text longer_ending(hf_text path, size_t length)
{
    if (length + (length > 0) >= path.length)
        return (hf_text){0};
    size_t end = path.length - length - (length > 0);
    return hf_text_drop(path, end - hf_base_name(hf_text_take(path, end)).length);
}

static void add_file(hf_shelved_files *shelf, hf_text path)
{
    uint32_t file = hf_strings_intern(&shelf->paths, path);
    hf_text script = hf_without_map_ending(path);
    for (hf_text ending = {0}; (ending = longer_ending(script, ending.length)).length;) {
        uint32_t number = hf_strings_intern(&shelf->endings, ending);
        if (number == shelf->owners.count)
            HF_PUSH(&shelf->owners, file);
        uint32_t *owner = &shelf->owners.items[number];
        hf_text rival = *owner == HF_NONE ? (hf_text){0} : hf_strings_get(&shelf->paths, *owner);
        if (!hf_text_equal(hf_without_map_ending(rival), script))
            *owner = HF_NONE;
        else if (hf_text_compare(path, rival) < 0) /* the plain one before its compressed copies */
            *owner = file;
    }
}

static bool is_folder(const struct dirent *entry, const char *path)
{
    struct stat info;
    return entry->d_type == DT_DIR ||
           (entry->d_type == DT_UNKNOWN && lstat(path, &info) == 0 && S_ISDIR(info.st_mode));
}

static bool is_script(hf_text path)
{
    return hf_text_ends(path, ".js") || hf_text_ends(path, ".mjs") || hf_text_ends(path, ".cjs");
}

/* Links to folders are not followed, so there is no cycle. */
static bool list_folder(hf_map_shelf *shelf, hf_strings *folders, uint32_t number)
{
    char *folder = hf_text_copy(hf_strings_get(folders, number));
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (entry->d_name[0] == '.' || strcmp(entry->d_name, "node_modules") == 0)
            continue;
        char *path = hf_format("%s/%s", folder[1] ? folder : "", entry->d_name);
        if (is_folder(entry, path))
            hf_strings_append(folders, hf_text_of(path));
        else if (hf_without_map_ending(hf_text_of(path)).length < strlen(path))
            add_file(&shelf->maps, hf_text_of(path));
        else if (is_script(hf_text_of(path)))
            add_file(&shelf->scripts, hf_text_of(path));
        hf_free(path);
    }
    bool opened = listing != NULL;
    if (opened)
        closedir(listing);
    hf_free(folder);
    return opened;
}

hf_status hf_shelf_add(hf_map_shelf *shelf, const char *folder, hf_warnings *warnings,
                       hf_error *err)
{
    char absolute[PATH_MAX];
    hf_strings folders = {0};
    hf_status status = HF_OK;
    if (!realpath(folder, absolute) ||
        !list_folder(shelf, &folders, hf_strings_append(&folders, hf_text_of(absolute)))) {
        status =
            hf_fail(err, HF_IO, HF_NO_OFFSET,
                    "cannot list: %s\n--source-maps takes the folder that the .map files are in.",
                    strerror(errno));
        hf_error_in(err, folder);
    }
    for (uint32_t i = 1; i < HF_MIN(hf_strings_count(&folders), MOST_FOLDERS); i++)
        (void)list_folder(shelf, &folders, i);
    if (hf_strings_count(&folders) > MOST_FOLDERS)
        hf_warn(warnings, "%s: only the first %d folders were searched for source maps", folder,
                MOST_FOLDERS);
    hf_strings_clear(&folders);
    return status;
}

static void clear_files(hf_shelved_files *shelf)
{
    hf_strings_clear(&shelf->paths);
    hf_strings_clear(&shelf->endings);
    hf_free(shelf->owners.items);
}

void hf_shelf_clear(hf_map_shelf *shelf)
{
    clear_files(&shelf->maps);
    clear_files(&shelf->scripts);
    *shelf = (hf_map_shelf){0};
}

hf_text hf_shelf_find(bool *ambiguous, const hf_shelved_files *shelf, hf_text path)
{
    char *copy = hf_text_copy(hf_without_map_ending(path));
    for (char *slash = copy; (slash = strchr(slash, '\\'));)
        *slash = '/';
    hf_text script = hf_text_of(copy);
    /* Every package has an index.js, so there the package's name must match too. */
    size_t package = hf_text_find_last(script, hf_text_of("node_modules/"));
    size_t shortest =
        package == HF_NOT_FOUND ? 0 : script.length - package - strlen("node_modules/");
    uint32_t best = HF_NONE;
    for (hf_text ending = {0}; (ending = longer_ending(script, ending.length)).length;) {
        uint32_t number = hf_strings_find(&shelf->endings, ending);
        if (number == HF_NONE)
            break;
        best = ending.length >= shortest ? number : HF_NONE;
    }
    hf_free(copy);
    uint32_t file = best == HF_NONE ? HF_NONE : shelf->owners.items[best];
    *ambiguous |= best != HF_NONE && file == HF_NONE;
    return file == HF_NONE ? (hf_text){0} : hf_strings_get(&shelf->paths, file);
}
