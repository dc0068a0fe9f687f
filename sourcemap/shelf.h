/* The maps in the folders that the user names, by the names of their scripts. */
#ifndef HF_SOURCEMAP_SHELF_H
#define HF_SOURCEMAP_SHELF_H

#include "base/error.h"
#include "base/strings.h"

/* Zeroed, it is empty. */
typedef struct {
    hf_strings paths;   /* absolute */
    hf_strings endings; /* each map's last step, last two steps, and so on, without ".map" */
    hf_indexes owners;  /* per ending: the only map that has it, or HF_NONE */
} hf_map_shelf;

/* Adds the maps in and below a folder, apart from those in hidden folders and node_modules. */
hf_status hf_shelf_add(hf_map_shelf *shelf, const char *folder, hf_warnings *warnings,
                       hf_error *err);
void hf_shelf_clear(hf_map_shelf *shelf);

/*
 * The map whose path ends most like that of a script or of its map, or empty text. *ambiguous is
 * set if that is because several do.
 */
hf_text hf_shelf_find(bool *ambiguous, const hf_map_shelf *shelf, hf_text path);

/* A map's path without ".map" and the ending of its compression: where its script would be. */
hf_text hf_without_map_ending(hf_text path);

#endif
