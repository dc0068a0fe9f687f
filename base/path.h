/* Paths as any system writes them: a file from Windows may be read elsewhere, and the reverse. */
#ifndef HF_BASE_PATH_H
#define HF_BASE_PATH_H

#include "base/text.h"

static inline bool hf_is_path_separator(char c)
{
    return c == '/' || c == '\\';
}

/* The length of the "/", "C:/", "C:\" or "\\host\share\" that a path starts with, or 0. */
size_t hf_path_root_length(hf_text path);

static inline bool hf_path_is_absolute(hf_text path)
{
    return hf_path_root_length(path) > 0;
}

/*
 * On Windows, merely looking at "//host/share/app.js" sends the user's credentials to that host. So
 * a path that came out of a file is looked at only if it is local, or on the share of the working
 * folder or of a path that the user has named.
 */
bool hf_path_is_safe_to_open(const char *path);

/* Records that the user named this path, which may be NULL. Call before any thread starts. */
void hf_path_trust_share(const char *path);

/* Whether the path leads to a folder on this machine. */
bool hf_is_folder(const char *path);

/* What comes before hf_base_name(): empty, or ending in a separator. */
hf_text hf_folder_part(hf_text path);

/* The same with "/" for each "\". The caller frees it. */
char *hf_slashed_copy(hf_text path);

/* A file URL puts a slash before a drive, as in "/C:/app". This drops it. */
hf_text hf_without_slash_before_drive(hf_text path);

#endif
