#include "alloc/import.h"

#include "alloc/heapprofile.h"

static const hf_importer importers[] = {
    {"heapprofile", hf_heapprofile_sniff, hf_heapprofile_read},
};

const hf_importer *hf_importer_for(hf_text head)
{
    for (size_t i = 0; i < HF_COUNT(importers); i++)
        if (importers[i].sniff(head))
            return &importers[i];
    return NULL;
}

const hf_importer *hf_importer_named(const char *name)
{
    for (size_t i = 0; i < HF_COUNT(importers); i++)
        if (strcmp(importers[i].name, name) == 0)
            return &importers[i];
    return NULL;
}

hf_status hf_import(hf_profile **out, const hf_importer *importer, hf_source *in,
                    const hf_import_options *options, hf_error *err)
{
    hf_profile *profile = hf_profile_new();
    hf_status status = importer->read(profile, in, options, err);
    if (status == HF_OK && profile->overflowed)
        status = hf_fail(err, HF_LIMIT, HF_NO_OFFSET, "the weights add up to more than 2^62");
    if (status != HF_OK) {
        hf_profile_free(profile);
        profile = NULL;
    }
    *out = profile;
    return status;
}
