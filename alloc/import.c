#include "alloc/import.h"

#include "alloc/heapprofile.h"
#include "alloc/import/formats.h"
#include "alloc/import/lines.h"

static const hf_importer importers[] = {
    {"speedscope", hf_speedscope_sniff, hf_speedscope_read},
    {"cpuprofile", hf_cpuprofile_sniff, hf_cpuprofile_read},
    {"heapprofile", hf_heapprofile_sniff, hf_heapprofile_read},
    {"gperftools", hf_gperftools_sniff, hf_gperftools_read},
    {"jemalloc", hf_jemalloc_sniff, hf_jemalloc_read},
    {"pprof", hf_pprof_sniff, hf_pprof_read},
    {"xperf", hf_xperf_sniff, hf_xperf_read},
    {"callgrind", hf_callgrind_sniff, hf_callgrind_read},
    {"instruments", hf_instruments_sniff, hf_instruments_read},
    {"wpa", hf_wpa_sniff, hf_wpa_read},
    {"perf", hf_perf_sniff, hf_perf_read},
    {"folded", hf_folded_sniff, hf_folded_read}, /* loosest match: keep last */
};

const hf_importer *hf_importer_for(hf_text head)
{
    hf_sink buffer = {0};
    head = hf_head_lines(&buffer, head);
    size_t i = 0;
    while (i < HF_COUNT(importers) && !importers[i].sniff(head))
        i++;
    hf_sink_free(&buffer);
    return hf_importer_at(i);
}

const hf_importer *hf_importer_named(const char *name)
{
    for (size_t i = 0; i < HF_COUNT(importers); i++)
        if (strcmp(importers[i].name, name) == 0)
            return &importers[i];
    return NULL;
}

const hf_importer *hf_importer_at(size_t index)
{
    return index < HF_COUNT(importers) ? &importers[index] : NULL;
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

void hf_import_warn(const hf_import_options *options, const char *format, ...)
{
    hf_sink message = {0};
    if (options->path)
        hf_sink_printf(&message, "%s: ", options->path);
    va_list arguments;
    va_start(arguments, format);
    hf_sink_vprintf(&message, format, arguments);
    va_end(arguments);
    hf_warn(options->warnings, "%.*s", HF_TEXT_ARGS(hf_sink_contents(&message)));
    hf_sink_free(&message);
}
