/* `summary`: the table of classes or functions. */
#include "answers/answers.h"
#include "answers/inspect/totals.h"
#include "answers/load/session.h"
#include "answers/output.h"
#include "answers/profiles/answers.h"
#include "heapsnap/queries/classes.h"

enum { SCREENFUL = 20 };

hf_status hf_answer_summary(hf_answer *out, const hf_request *request, hf_error *err)
{
    hf_status status = hf_input_borrow(&out->input, request, request->files.items[0], err);
    hf_input input = out->input;
    if (input.heap) {
        hf_heap_need(input.heap, HF_NEED_DOMINATORS | HF_NEED_CLASSES | HF_NEED_CATEGORIES);
        hf_add_totals(&out->document, input.heap);
        hf_document_table(&out->document, "classes", "",
                          hf_class_table(input.heap, hf_row_limit(request, SCREENFUL)));
    } else if (input.profile) {
        status = hf_profile_summary(&out->document, request, input.profile, err);
    }
    return status;
}
