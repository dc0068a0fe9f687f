/* `objects`: single objects, by retained size. */
#include "heapsnap/queries/objects.h"
#include "answers/answers.h"
#include "answers/load/session.h"
#include "answers/output.h"
#include "answers/suggest.h"

enum { SCREENFUL = 20 };

hf_status hf_answer_objects(hf_answer *out, const hf_request *request, hf_error *err)
{
    const char *path = request->files.items[0];
    hf_status status = hf_input_borrow_heap(&out->input, request, path, err);
    if (status != HF_OK)
        return status;
    hf_heap *heap = out->input.heap;
    const hf_pattern *name = request->objects.name.pattern;
    hf_object_filter filter = {request->objects.class_name, name, request->objects.only_detached};
    hf_table *objects = hf_object_table(heap, filter, hf_row_limit(request, SCREENFUL));

    hf_document_table(&out->document, "objects", "", objects);
    if (objects->row_count == 0) {
        hf_document_say(&out->document, HF_PART_PARAGRAPH, "No object matches.");
    } else if (filter.detached) {
        hf_document_say(&out->document, HF_PART_PARAGRAPH,
                        "To see the JavaScript that holds them:");
        hf_suggest(&out->document, request, "why", path, hf_text_of("Detached"));
    }
    return status;
}
