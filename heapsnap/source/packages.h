/* What the package.json files on disk tell of the package that a file is in. */
#ifndef HF_HEAPSNAP_SOURCE_PACKAGES_H
#define HF_HEAPSNAP_SOURCE_PACKAGES_H

#include "base/memory.h"

/* Each is NULL where it is unknown. */
typedef struct {
    char *name, *version;
    char *dependent; /* the app's own dependency that brings it in, if that is another */
} hf_package;

/* `name` is that of the package that `path` is in. The caller clears the result. */
hf_package hf_package_of(hf_text path, hf_text name);
void hf_package_clear(hf_package *package);

#endif
