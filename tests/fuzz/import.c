/*
 * Fuzzes the stack readers. The first byte picks one by its row; the next after them is perf maps.
 */
#include "alloc/import.h"
#include "alloc/functions.h"
#include "alloc/site_trend.h"
#include "render/pprof.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static hf_profile *import(const hf_importer *importer, hf_text contents)
{
    hf_warnings warnings = {0};
    hf_profile *profile = NULL;
    hf_error err;
    hf_source *in = hf_source_from_memory(contents, 0);
    (void)hf_import(&profile, importer, in, &(hf_import_options){.warnings = &warnings}, &err);
    hf_source_close(in);
    hf_names_clear(&warnings);
    return profile;
}

/* What was read must survive the analyses, and a trip through pprof. */
static void carry_on(const hf_profile *profile)
{
    uint32_t metric = profile->default_metric;
    assert(metric < profile->metrics.count);
    hf_table_free(hf_function_table(profile, metric));

    hf_sink pprof = {0};
    hf_write_pprof(&pprof, profile, metric);
    hf_profile *copy = import(hf_importer_named("pprof"), hf_sink_contents(&pprof));
    assert(copy && copy->metrics.count == profile->metrics.count);

    hf_sites sites = {0};
    hf_sites_add(&sites, profile, metric);
    assert(sites.columns.items[0].total == hf_profile_total(profile, metric));
    hf_sites_add(&sites, copy, metric);
    hf_sites_add(&sites, profile, 0);
    hf_free(hf_join_inlined_sites(&sites, 0));
    for (uint32_t site = 0; site < sites.heaviest.count; site++)
        (void)hf_judge_site(&sites, site, 0);
    hf_sites_clear(&sites);
    hf_profile_free(copy);
    hf_sink_free(&pprof);
}

static void read_perf_map(hf_text contents)
{
    hf_perf_map map = {0};
    hf_error err;
    hf_source *in = hf_source_from_memory(contents, 0);
    (void)hf_perf_map_read(&map, in, NULL, NULL, &err);
    for (size_t i = 0; i < map.code.ranges.count; i++)
        (void)hf_perf_map_find(&map, map.code.ranges.items[i].start);
    hf_source_close(in);
    hf_perf_map_clear(&map);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    size_t count = 0;
    while (hf_importer_at(count))
        count++;
    const hf_importer *importer = hf_importer_at(data[0] % (count + 1));
    hf_text contents = {(const char *)data + 1, size - 1};
    (void)hf_importer_for(contents);
    hf_profile *profile = importer ? import(importer, contents) : NULL;
    if (profile)
        carry_on(profile);
    if (!importer)
        read_perf_map(contents);
    hf_profile_free(profile);
    return 0;
}
