/* Writes text from a file so that its destination takes it as text. Output is valid UTF-8. */
#ifndef HF_BASE_ESCAPE_H
#define HF_BASE_ESCAPE_H

#include "base/sink.h"

/* One line, with control and direction characters spelt out, as \n or \u001b. */
void hf_sink_plain(hf_sink *sink, hf_text text);

/* A JSON string with its quotes, which is also safe inside an HTML script element. */
void hf_sink_json(hf_sink *sink, hf_text text);

/* XML or HTML content, or an attribute's value. */
void hf_sink_xml(hf_sink *sink, hf_text text);

/* A space, and then name="value". Only the value is escaped. */
void hf_sink_xml_attribute(hf_sink *sink, const char *name, hf_text value);

/* A CSV cell, with an apostrophe before what a spreadsheet would run as a formula. */
void hf_sink_csv(hf_sink *sink, hf_text text);

/* Inline Markdown, safe in a table's cell. */
void hf_sink_markdown(hf_sink *sink, hf_text text);

/* The text unchanged, except that invalid bytes become U+FFFD. */
void hf_sink_utf8(hf_sink *sink, hf_text text);

/* The other way: undoes a URL's %-escapes, bar that of NUL. The result may be any bytes. */
void hf_sink_unescaped_url(hf_sink *sink, hf_text url);

#endif
