/* Paths as any system writes them: a file from Windows may be read elsewhere, and the reverse. */
#ifndef HF_BASE_PATH_H
#define HF_BASE_PATH_H

#include "base/text.h"

static inline bool hf_is_path_separator(char c)
{
    return c == '/' || c == '\\';
}

/* The length of the "/", "C:/" or "C:\" that a path starts with, or 0. */
size_t hf_path_root_length(hf_text path);

static inline bool hf_path_is_absolute(hf_text path)
{
    return hf_path_root_length(path) > 0;
}

/* What comes before hf_base_name(): empty, or ending in a separator. */
hf_text hf_folder_part(hf_text path);

/* The same with "/" for each "\". The caller frees it. */
char *hf_slashed_copy(hf_text path);

/* A file URL puts a slash before a drive, as in "/C:/app". This drops it. */
hf_text hf_without_slash_before_drive(hf_text path);

#endif
