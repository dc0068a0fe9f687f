#include "record/folder.h"

#include "base/sink.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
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

void hf_folder_remove(const char *folder)
{
    hf_names names = hf_folder_list(folder);
    for (size_t i = 0; i < names.count; i++) {
        char *path = hf_format("%s/%s", folder, names.items[i]);
        (void)unlink(path);
        hf_free(path);
    }
    hf_names_clear(&names);
    (void)rmdir(folder);
}

int hf_create_private_file(const char *path)
{
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

hf_status hf_folder_write(const char *folder, const char *name, hf_text contents, hf_error *err)
{
    char *path = hf_format("%s/%s", folder, name);
    hf_sink file = hf_sink_to(hf_create_private_file(path));
    hf_status status = file.descriptor < 0 ? hf_fail_on_file(err, "write", path) : HF_OK;
    if (status == HF_OK) {
        hf_sink_write(&file, contents);
        if ((status = hf_sink_flush(&file, err)) != HF_OK)
            hf_error_in(err, path);
        close(file.descriptor);
    }
    hf_sink_free(&file);
    hf_free(path);
    return status;
}
