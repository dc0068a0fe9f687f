#include "answers/answers.h"

#include "answers/output.h"
#include "answers/overwrite.h"
#include "base/phase.h"

void hf_answer_clear(hf_answer *answer)
{
    hf_document_clear(&answer->document);
    hf_free(answer->closing_note);
    hf_input_clear(&answer->input);
    *answer = (hf_answer){0};
}

hf_status hf_answer_with(hf_answer *out, hf_answerer *answerer, const hf_request *request,
                         hf_error *err)
{
    *out = (hf_answer){0};
    hf_status status = answerer(out, request, err);
    if (hf_check_patterns(request, err) != HF_OK)
        status = err->status; /* which is also the cause of any other failure */
    hf_document_skip(&out->document, (size_t)request->offset.value);
    return status;
}

hf_status hf_respond(bool *is_finding, hf_answerer *answerer, const hf_request *request,
                     hf_error *err)
{
    hf_answer answer = {0};
    hf_status status = hf_check_overwriting(request, err);
    if (status == HF_OK)
        status = hf_check_ending(request, err);
    if (status == HF_OK)
        status = hf_answer_with(&answer, answerer, request, err);
    if (status == HF_OK && !answer.is_written)
        status = request->output.write ? request->output.write(&answer.document, request, err)
                                       : hf_write_document(request, &answer.document, err);
    if (status == HF_OK && answer.closing_note)
        hf_note("%s", answer.closing_note);
    *is_finding = answer.is_finding;
    hf_answer_clear(&answer);
    return status;
}
