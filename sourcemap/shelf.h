/* The maps and scripts in the folders that the user names, by the names of the scripts. */
#ifndef HF_SOURCEMAP_SHELF_H
#define HF_SOURCEMAP_SHELF_H

#include "base/error.h"
#include "base/strings.h"

typedef struct {
    hf_strings paths;   /* absolute */
    hf_strings endings; /* each file's last step, last two steps, and so on, without ".map" */
    hf_indexes owners;  /* per ending: the only file that has it, or HF_NONE */
} hf_shelved_files;

/* Zeroed, it is empty. */
typedef struct {
    hf_shelved_files maps;
    hf_shelved_files scripts; /* whose comments may name a map otherwise, or hold it */
} hf_map_shelf;

/* Adds the files in and below a folder, apart from those in hidden folders and node_modules. */
hf_status hf_shelf_add(hf_map_shelf *shelf, const char *folder, hf_warnings *warnings,
                       hf_error *err);
void hf_shelf_clear(hf_map_shelf *shelf);

/*
 * The file whose path ends most like that of a script or of its map, or empty text. *ambiguous is
 * set if that is because several do.
 */
hf_text hf_shelf_find(bool *ambiguous, const hf_shelved_files *shelf, hf_text path);

/* A map's path without ".map" and the ending of its compression: where its script would be. */
hf_text hf_without_map_ending(hf_text path);

#endif
