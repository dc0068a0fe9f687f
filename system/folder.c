#include "system/folder.h"

#include "base/sink.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

hf_names hf_folder_list(const char *folder)
{
    hf_names names = {0};
    DIR *listing = opendir(folder);
    if (!listing)
        return names;
    for (const struct dirent *entry = NULL; (entry = readdir(listing));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            HF_PUSH(&names, hf_text_copy(hf_text_of(entry->d_name)));
    closedir(listing);
    return names;
}

hf_status hf_folder_create(char **out, const char *parent, hf_error *err)
{
    char absolute[PATH_MAX];
    *out = realpath(parent, absolute) ? hf_format("%s/.heapflame-XXXXXX", absolute) : NULL;
    if (*out && mkdtemp(*out))
        return HF_OK;
    hf_status status = hf_fail_on_file(err, "write in this folder", parent);
    hf_free(*out);
    *out = NULL;
    return status;
}

hf_status hf_folder_hide_from_git(const char *folder, hf_error *err)
{
    return hf_write_private_file_in(folder, ".gitignore", hf_text_of("*\n"), err);
}

void hf_folder_remove(const char *folder)
{
    hf_names folders = {0};
    HF_PUSH(&folders, hf_format("%s", folder));
    for (size_t i = 0; i < folders.count; i++) {
        hf_names names = hf_folder_list(folders.items[i]);
        for (size_t j = 0; j < names.count; j++) {
            char *path = hf_format("%s/%s", folders.items[i], names.items[j]);
            struct stat info;
            if (unlink(path) != 0 && lstat(path, &info) == 0 && S_ISDIR(info.st_mode))
                HF_PUSH(&folders, path);
            else
                hf_free(path);
        }
        hf_names_clear(&names);
    }
    for (size_t i = folders.count; i-- > 0;)
        (void)rmdir(folders.items[i]);
    hf_names_clear(&folders);
}

bool hf_node_can_name(const char *path)
{
    for (hf_text rest = hf_text_of(path); rest.length;)
        if (hf_utf8_next(&rest) == HF_INVALID_CHARACTER)
            return false;
    return true;
}

int hf_create_private_file(const char *path)
{
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

hf_status hf_write_private_file(const char *path, hf_text contents, hf_error *err)
{
    hf_sink file = hf_sink_to(hf_create_private_file(path));
    hf_status status = file.descriptor < 0 ? hf_fail_on_file(err, "write", path) : HF_OK;
    if (status == HF_OK) {
        hf_sink_write(&file, contents);
        if ((status = hf_sink_flush(&file, err)) != HF_OK)
            hf_error_in(err, path);
        close(file.descriptor);
    }
    hf_sink_free(&file);
    return status;
}

hf_status hf_write_private_file_in(const char *folder, const char *name, hf_text contents,
                                   hf_error *err)
{
    char *path = hf_format("%s/%s", folder, name);
    hf_status status = hf_write_private_file(path, contents, err);
    hf_free(path);
    return status;
}

hf_status hf_move_file(const char *from, const char *to, hf_error *err)
{
    /*
     * Creating the file proves that its name is free. It is removed again, because ext4 makes a
     * rename that replaces a file wait until the new one is on its way to the disk.
     */
    int claim = hf_create_private_file(to);
    if (claim < 0 || close(claim) != 0 || unlink(to) != 0 || chmod(from, 0600) != 0 ||
        rename(from, to) != 0)
        return hf_fail_on_file(err, "write", to);
    return HF_OK;
}
