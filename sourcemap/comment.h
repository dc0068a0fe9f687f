/* The sourceMappingURL comment at the end of a script. */
#ifndef HF_SOURCEMAP_COMMENT_H
#define HF_SOURCEMAP_COMMENT_H

#include "base/sink.h"

/* The URL in it, or empty text. Unless the map is inline, only the script's end is looked at. */
hf_text hf_map_url_in(hf_text script);

/* The same for a local file. The result points into `buffer`. */
hf_text hf_map_url_of_file(hf_sink *buffer, const char *path);

/* Writes what a "data:" URL holds. False if its base64 is damaged. */
bool hf_write_data_url(hf_sink *out, hf_text url);

/* Whether Jest or Vitest compiled the script in memory, so that it is not the text of its file. */
bool hf_is_wrapped_by_runner(hf_text script);

#endif
