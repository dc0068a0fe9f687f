#include "base/path.h"

#include "base/memory.h"

#include <ctype.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each is the start of a path that the user named. */
static hf_names trusted_shares;

static bool has_drive(hf_text path)
{
    return path.length >= 3 && isalpha((unsigned char)path.data[0]) && path.data[1] == ':' &&
           hf_is_path_separator(path.data[2]);
}

/* The "//host/share" that a path starts with, with either kind of slash, or else nothing. */
static hf_text share_of(hf_text path)
{
    if (path.length < 2 || !hf_is_path_separator(path.data[0]) ||
        !hf_is_path_separator(path.data[1]))
        return hf_text_of("");
    size_t end = 2;
    for (unsigned names = 0; end < path.length; end++) {
        names += hf_is_path_separator(path.data[end - 1]) && !hf_is_path_separator(path.data[end]);
        if (names == 2 && hf_is_path_separator(path.data[end]))
            break;
    }
    return hf_text_take(path, end);
}

size_t hf_path_root_length(hf_text path)
{
    size_t share_length = share_of(path).length;
    if (share_length)
        return HF_MIN(share_length + 1, path.length);
    return has_drive(path) ? 3 : hf_text_starts(path, "/");
}

static bool are_on_one_share(const char *one, const char *other)
{
    char *shares[] = {hf_slashed_copy(share_of(hf_text_of(one))),
                      hf_slashed_copy(share_of(hf_text_of(other)))};
    bool is_same = hf_text_is_any_case(hf_text_of(shares[0]), shares[1]);
    hf_free(shares[0]);
    hf_free(shares[1]);
    return is_same;
}

bool hf_path_is_safe_to_open(const char *path)
{
    if (!share_of(hf_text_of(path)).length)
        return true;
    for (size_t i = 0; i < trusted_shares.count; i++)
        if (are_on_one_share(path, trusted_shares.items[i]))
            return true;
    char working_folder[PATH_MAX];
    return getcwd(working_folder, sizeof working_folder) && are_on_one_share(path, working_folder);
}

void hf_path_trust_share(const char *path)
{
    if (path && !hf_path_is_safe_to_open(path))
        HF_PUSH(&trusted_shares, hf_text_copy(share_of(hf_text_of(path))));
}

bool hf_is_folder(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

hf_text hf_folder_part(hf_text path)
{
    return hf_text_take(path, path.length - hf_base_name(path).length);
}

hf_text hf_without_slash_before_drive(hf_text path)
{
    hf_text rest = path;
    return hf_text_consume(&rest, "/") && has_drive(rest) ? rest : path;
}

char *hf_slashed_copy(hf_text path)
{
    char *copy = hf_text_copy(path);
    for (char *c = copy; (c = strchr(c, '\\'));)
        *c = '/';
    return copy;
}
