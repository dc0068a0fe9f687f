/* What the sources of a map are called. Each bundler has addresses of its own for them. */
#ifndef HF_SOURCEMAP_PATHS_H
#define HF_SOURCEMAP_PATHS_H

#include "base/text.h"

/*
 * The path of a source of the map at `map_url`. It is relative to the project where the map tells
 * no more, and in node_modules for a bundler's own code. The caller frees it.
 */
char *hf_path_of_source(hf_text map_url, hf_text source);

#endif
