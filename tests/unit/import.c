/* Every importer on real files: whole, a byte at a time, and cut off. */
#include "tests/support/check.h"

#include "alloc/import.h"
#include "render/pprof.h"

typedef struct {
    const char *format;
    const char *path; /* or else */
    const char *text;
    int64_t total;
} example;

static const example examples[] = {
    {"perf", "corpus/stacks/shop.perf.txt.gz", NULL, 108},
    {"callgrind", "corpus/stacks/shop.callgrind.gz", NULL, 2834583},
    {"gperftools", "corpus/stacks/shop.gperftools.gz", NULL, 13508608},
    {"jemalloc", "corpus/stacks/shop.jemalloc.gz", NULL, 13194103},
    {"cpuprofile", "corpus/stacks/node.cpuprofile.gz", NULL, 89116},
    {"heapprofile", "corpus/profiles/node20.heapprofile.gz", NULL, 4187680},
    {"folded", NULL, "a;b 1.5\r\na 2\r\n", 35},
    {"instruments", NULL, "Running Time,Self,,Symbol Name\n3.0ms 100%,1, ,a\n2.0ms 66%,2, , b\n",
     3},
    {"wpa", NULL, "Process,Stack,Count\na (1),\"[Root]/a!b\",4\n", 4},
    {"xperf", NULL,
     "BeginHeader\nEndHeader\nSampledProfile, 1, a ( 1), 2, 0x3, 0, a!s, a!b, 1, Unbatched\n"
     "Stack, 1, 2, 1, 0x3, a!b\n",
     1},
    {"speedscope", NULL,
     "{\"shared\":{\"frames\":[{\"name\":\"a\"}]},"
     "\"profiles\":[{\"samples\":[[0]],\"weights\":[6]}]}",
     6},
};

static hf_sink contents_of(const example *e)
{
    hf_sink contents = e->path ? read_project_file(e->path) : (hf_sink){0};
    hf_sink_puts(&contents, e->path ? "" : e->text);
    return contents;
}

static hf_status import(hf_profile **out, const char *format, hf_text contents, size_t step_bytes,
                        hf_error *err)
{
    hf_source *in = hf_source_from_memory(contents, step_bytes);
    hf_status status = hf_import(out, hf_importer_named(format), in, &(hf_import_options){0}, err);
    hf_source_close(in);
    return status;
}

/* As pprof, which holds all of a profile. */
static hf_sink import_as_pprof(const char *format, hf_text contents, size_t step_bytes,
                               int64_t total)
{
    hf_profile *profile = NULL;
    hf_error err;
    assert_ok(import(&profile, format, contents, step_bytes, &err), &err);
    assert_int_equal(hf_profile_total(profile, profile->default_metric), total);
    hf_sink written = {0};
    hf_write_pprof(&written, profile, profile->default_metric);
    hf_profile_free(profile);
    return written;
}

static void assert_same_in_any_steps(const char *format, hf_text contents, int64_t total)
{
    hf_sink whole = import_as_pprof(format, contents, 0, total);
    hf_sink stepped = import_as_pprof(format, contents, 1, total);
    assert_true(hf_text_equal(hf_sink_contents(&whole), hf_sink_contents(&stepped)));
    hf_sink_free(&stepped);
    hf_sink_free(&whole);
}

static void each_format_is_recognized_and_read_in_any_steps(void **state)
{
    for (const example *e = examples; e < examples + HF_COUNT(examples); e++) {
        hf_sink contents = contents_of(e);
        hf_text text = hf_sink_contents(&contents);
        assert_ptr_equal(hf_importer_for(text), hf_importer_named(e->format));
        assert_same_in_any_steps(e->format, text, e->total);
        hf_sink pprof = import_as_pprof(e->format, text, 0, e->total);
        assert_same_in_any_steps("pprof", hf_sink_contents(&pprof), e->total);
        hf_sink_free(&pprof);
        hf_sink_free(&contents);
    }
}

static void a_cut_file_is_refused_or_weighs_no_more(void **state)
{
    for (const example *e = examples; e < examples + HF_COUNT(examples); e++) {
        hf_sink contents = contents_of(e);
        for (size_t length = 0; length < contents.length; length += 1 + contents.length / 100) {
            hf_profile *profile = NULL;
            hf_error err;
            if (import(&profile, e->format, (hf_text){contents.data, length}, 0, &err) == HF_OK)
                assert_true(hf_profile_total(profile, profile->default_metric) <= e->total);
            else
                assert_null(profile);
            hf_profile_free(profile);
        }
        hf_sink_free(&contents);
    }
}

static void a_cut_pprof_file_is_always_refused(void **state)
{
    hf_sink pprof = import_as_pprof("folded", hf_text_of("a;b 1\nc 2\n"), 0, 3);
    hf_source *in = hf_source_from_memory(hf_sink_contents(&pprof), 0);
    hf_text bare = hf_source_peek(in, HF_IMPORT_HEAD_BYTES);
    assert_ptr_equal(hf_importer_for(bare), hf_importer_named("pprof"));
    for (size_t length = 0; length < bare.length; length++) {
        hf_profile *profile = NULL;
        hf_error err;
        assert_int_not_equal(import(&profile, "pprof", hf_text_take(bare, length), 0, &err), HF_OK);
        assert_text_has(hf_text_of(err.message), "truncated");
    }
    hf_source_close(in);
    hf_sink_free(&pprof);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_format_is_recognized_and_read_in_any_steps),
        cmocka_unit_test(a_cut_file_is_refused_or_weighs_no_more),
        cmocka_unit_test(a_cut_pprof_file_is_always_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
