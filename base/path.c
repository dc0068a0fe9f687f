#include "base/path.h"

#include "base/memory.h"

#include <ctype.h>

static bool has_drive(hf_text path)
{
    return path.length >= 3 && isalpha((unsigned char)path.data[0]) && path.data[1] == ':' &&
           hf_is_path_separator(path.data[2]);
}

size_t hf_path_root_length(hf_text path)
{
    return has_drive(path) ? 3 : hf_text_starts(path, "/");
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
