/* Folders that only their user can enter, and the files in them. */
#ifndef HF_SYSTEM_FOLDER_H
#define HF_SYSTEM_FOLDER_H

#include "base/error.h"

/* The names in a folder, in no order; none if it cannot be read. The caller clears them. */
hf_names hf_folder_list(const char *folder);

/* Makes a hidden folder in `parent`, and gives its absolute path, which the caller frees. */
hf_status hf_folder_create(char **out, const char *parent, hf_error *err);

/* Has Git ignore the folder. Recordings hold secrets, and are often made in a repository. */
hf_status hf_folder_hide_from_git(const char *folder, hf_error *err);

/* Removes it with all that is in it. Links are not followed. */
void hf_folder_remove(const char *folder);

/* Node takes every path in its options and in JSON for UTF-8. */
bool hf_node_can_name(const char *path);

/* Opens a new file with mode 0600. Returns its descriptor, or -1 with errno set. */
int hf_create_private_file(const char *path);

/* None replaces a file, and all leave one that only its user can read. */
hf_status hf_write_private_file(const char *path, hf_text contents, hf_error *err);
hf_status hf_write_private_file_in(const char *folder, const char *name, hf_text contents,
                                   hf_error *err);
hf_status hf_move_file(const char *from, const char *to, hf_error *err);

#endif
