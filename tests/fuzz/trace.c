/* Fuzzes the reader of trace files, and the choice of a culprit from every probe in one. */
#include "heapsnap/tracing/culprit.h"
#include "tests/fuzz/support/target.h"

#include <assert.h>

static void name_culprits(const hf_catches *catches)
{
    hf_probes plan = {0};
    hf_findings findings = {0};
    for (uint32_t i = 0; i < catches->catches.count; i++) {
        hf_catch caught = catches->catches.items[i];
        hf_text name = hf_strings_get(&catches->texts, caught.name);
        HF_PUSH(&plan, (hf_probe){caught.type, i, caught.object_id, name, HF_NONE, HF_NONE});
        HF_PUSH(&findings, (hf_finding){0});
    }
    hf_files files = {0};
    hf_map_finder finder = {.follows_comments = true};
    hf_locator locator = hf_locator_new(catches, &files, &finder);
    hf_name_culprits(&findings, &plan, &locator);
    for (size_t i = 0; i < findings.count; i++)
        assert((findings.items[i].stack.count > 0) ==
               (findings.items[i].evidence != HF_EVIDENCE_NONE));
    hf_locator_clear(&locator);
    hf_map_finder_close(&finder);
    hf_findings_clear(&findings);
    hf_free(plan.items);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    hf_text contents = {(const char *)data, size};
    hf_source *in = hf_source_from_memory(contents, 0);
    hf_catches catches;
    hf_error err = {0};
    if (hf_catches_read(&catches, in, &err) == HF_OK)
        name_culprits(&catches);
    hf_catches_clear(&catches);
    hf_source_close(in);
    return 0;
}
