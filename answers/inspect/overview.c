/* `overview`: what is in a file, on one screen. */
#include "answers/answers.h"
#include "answers/inspect/suspects.h"
#include "answers/inspect/totals.h"
#include "answers/load/session.h"
#include "answers/output.h"
#include "answers/profiles/answers.h"
#include "answers/suggest.h"
#include "heapsnap/queries/holders.h"

enum { SCREENFUL = 12 };

static void describe_heap(hf_document *out, const hf_request *request, hf_heap *heap)
{
    const char *path = request->files.items[0];
    hf_heap_need(heap, HF_NEED_OWNERS | HF_NEED_DOMINATORS | HF_NEED_CATEGORIES);
    hf_add_totals(out, heap);
    hf_add_suspects(out, request, heap, path);
    hf_table *holders = hf_holder_table(heap->owners.profile, hf_row_limit(request, SCREENFUL));
    hf_document_table(out, "holders", "Biggest holders", holders);
    if (holders->row_count) {
        hf_document_say(out, HF_PART_PARAGRAPH,
                        "To see what keeps the first one alive, or all of it as a picture:");
        hf_suggest(out, request, "why", path, hf_table_cell(holders, 0, "path").text);
        hf_suggest(out, request, "flame", path, (hf_text){0});
    }
}

hf_status hf_answer_overview(hf_answer *out, const hf_request *request, hf_error *err)
{
    hf_status status = hf_input_borrow(&out->input, request, request->files.items[0], err);
    hf_input input = out->input;
    if (input.heap)
        describe_heap(&out->document, request, input.heap);
    else if (input.profile)
        status = hf_profile_overview(&out->document, request, request->files.items[0],
                                     input.profile, err);
    return status;
}
