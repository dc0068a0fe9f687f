/* Puts a result of `check` into words, for every output format. Nothing here is escaped. */
#ifndef HF_ANSWERS_GATE_PROSE_H
#define HF_ANSWERS_GATE_PROSE_H

#include "gate/verdict.h"

typedef void hf_result_writer(hf_sink *out, const hf_comparison *comparison,
                              const hf_result *result);

/* What was measured: "total", "class Session", "holder server.js > cache: Map". */
hf_result_writer hf_write_result_item;

/* The same, with the holders that are to blame. */
hf_result_writer hf_write_result_subject;

/* "The total grew by 2.4 MB, from 5.1 MB to 7.5 MB. The limit is 200 kB." */
hf_result_writer hf_write_result_sentence;

/* The limit's name, which is the same in every run: "max_count of class Session". */
void hf_write_result_rule(hf_sink *out, const hf_result *result);

/* "+2.3 MB in server.js > cache: Map (2,000 more × Session)" */
void hf_write_culprit(hf_sink *out, const hf_comparison *comparison, const hf_blame *blame,
                      size_t index);

/* One of the result's figures, as bytes, a gain or a count. */
hf_number_text hf_result_figure(const hf_result *result, int64_t value);

#endif
