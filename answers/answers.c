#include "answers/answers.h"

#include "answers/output.h"
#include "base/phase.h"
#include "heapsnap/heap.h"

void hf_answer_clear(hf_answer *answer)
{
    hf_document_clear(&answer->document);
    hf_free(answer->closing_note);
    hf_heap_free(answer->heap);
    *answer = (hf_answer){0};
}

hf_status hf_respond(bool *is_finding, hf_answerer *answerer, const hf_request *request,
                     hf_error *err)
{
    hf_answer answer = {0};
    hf_status status = hf_check_output(request, err);
    if (status == HF_OK)
        status = answerer(&answer, request, err);
    if (status == HF_OK && !answer.is_written)
        status = hf_write_document(request, &answer.document, err);
    if (status == HF_OK && answer.closing_note)
        hf_note("%s", answer.closing_note);
    *is_finding = answer.is_finding;
    hf_answer_clear(&answer);
    return status;
}
