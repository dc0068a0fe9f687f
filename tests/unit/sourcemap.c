/* The source map reader, the lookup of comments and URLs, and original names. */
#include "sourcemap/comment.h"
#include "sourcemap/finder.h"
#include "sourcemap/paths.h"
#include "tests/support/check.h"

static const char index_map[] =
    "{\"sections\": [{\"offset\": {\"line\": 0, \"column\": 0}, \"map\": {\"version\": 3,"
    " \"sourceRoot\": \"lib\", \"sources\": [\"a.ts\", null], \"sourcesContent\": [\"A\", 1, \"x\"],"
    " \"names\": [\"one\"], \"mappings\": \"AAAAA,iB,CCAA\"}},"
    " {\"map\": {\"mappings\": \"UAEIA,VAAD;EACA\", \"names\": [\"two\"], \"sources\": [\"b.ts\"],"
    " \"sourcesContent\": [\"B\"]}, \"offset\": {\"column\": 100, \"line\": 1}}], \"version\": 3}";

static hf_status read_map(hf_sourcemap *out, hf_text json, size_t step_bytes, hf_error *err)
{
    hf_source *in = hf_source_from_memory(json, step_bytes);
    hf_status status = hf_sourcemap_read(out, in, err);
    hf_source_close(in);
    return status;
}

static void sections_are_joined_and_sorted_however_the_bytes_arrive(void **state)
{
    for (size_t step = 0; step < 2; step++) {
        hf_sourcemap map;
        hf_error err = {0};
        assert_ok(read_map(&map, hf_text_of(index_map), step, &err), &err);
        hf_sink text = {0};
        for (size_t i = 0; i < map.mappings.count; i++) {
            hf_mapping m = map.mappings.items[i];
            hf_sink_printf(&text, " %u:%u", m.generated.line, m.generated.column);
            if (m.source != HF_NONE)
                hf_sink_printf(&text, "=%.*s:%u:%u",
                               HF_TEXT_ARGS(hf_strings_get(&map.sources, m.source)),
                               m.original.line, m.original.column);
            if (m.name != HF_NONE)
                hf_sink_printf(&text, ",%.*s", HF_TEXT_ARGS(hf_strings_get(&map.names, m.name)));
        }
        assert_text(
            hf_sink_contents(&text),
            " 0:0=lib/a.ts:0:0,one 0:17 0:18 1:100=b.ts:2:3 1:110=b.ts:2:4,two 2:2=b.ts:3:3");
        assert_text(hf_strings_get(&map.contents, 2), "B");
        assert_int_equal(hf_mapping_covering(&map, (hf_position){1, 109})->generated.column, 100);
        assert_null(hf_mapping_covering(&map, (hf_position){1, 99}));
        assert_null(hf_mapping_at(&map, (hf_position){1, 109}));
        hf_sink_free(&text);
        hf_sourcemap_clear(&map);
    }
}

static void every_truncated_copy_is_refused(void **state)
{
    for (size_t length = 0; length < strlen(index_map); length++) {
        hf_sourcemap map;
        hf_error err = {0};
        assert_int_not_equal(read_map(&map, (hf_text){index_map, length}, 0, &err), HF_OK);
        hf_sourcemap_clear(&map);
    }
}

static void each_fault_is_named(void **state)
{
    static const char *const cases[][2] = {
        {"\"mappings\": \"AA\"", "without 1, 4 or 5 fields"},
        {"\"mappings\": \"AAAAAA\"", "without 1, 4 or 5 fields"},
        {"\"mappings\": \"A,A!\"", "no base64 number of 32 bits, at character 3"},
        {"\"mappings\": \"g\"", "no base64 number"},
        {"\"mappings\": \"ggggggE\"", "no base64 number"},
        {"\"mappings\": \"B\"", "a column out of range"},
        {"\"mappings\": \"ACAA\"", "a source index out of range"},
        {"\"mappings\": \"AADA\"", "an original line out of range"},
        {"\"mappings\": \"AAAAC\"", "a name index out of range"},
        {"\"mappings\": \"\", \"version\": 2", "is not 3"},
        {"\"file\": \"a.js\"", "no \"mappings\""},
        {"\"sections\": [{\"url\": \"a.map\"}]", "lacks its \"map\""},
        {"\"sections\": [{\"map\": {\"sections\": []}}]", "itself an index map"},
        {"\"sections\": [{\"offset\": {\"line\": -1}}]", "offset is out of range"},
    };
    for (size_t i = 0; i < HF_COUNT(cases); i++) {
        char *json = hf_format("{\"sources\": [\"a\"], \"names\": [\"n\"], %s}", cases[i][0]);
        hf_sourcemap map;
        hf_error err = {0};
        assert_int_equal(read_map(&map, hf_text_of(json), 0, &err), HF_MALFORMED);
        assert_text_has(hf_text_of(err.message), cases[i][1]);
        hf_sourcemap_clear(&map);
        hf_free(json);
    }
}

static void a_number_out_of_range_costs_only_its_segment(void **state)
{
    /* A negative line, a sound segment, a name that is not there, and a negative column. */
    const char *json = "{\"sources\": [\"a\"], \"mappings\": \"AADA,CAEA,CACAA;DACA\"}";
    hf_sourcemap map;
    hf_error err = {0};
    assert_int_equal(read_map(&map, hf_text_of(json), 0, &err), HF_OK);
    assert_int_equal(map.mappings.count, 3);
    assert_int_equal(map.mappings.items[0].source, HF_NONE);
    assert_int_equal(map.mappings.items[1].original.line, 1);
    assert_int_equal(map.mappings.items[2].original.line, 2);
    assert_int_equal(map.mappings.items[2].name, HF_NONE);
    hf_sourcemap_clear(&map);
}

static void only_a_comment_after_all_code_names_the_map(void **state)
{
    static const char *const cases[][2] = {
        {"f()\r\n//# sourceMappingURL=a.map\r\n\r\n", "a.map"},
        {"f();//@ sourceMappingURL=old.map", "old.map"},
        {"f()\n/*# sourceMappingURL=a.map */", "a.map"},
        {"//# sourceMappingURL=a.map\n//# sourceMappingURL=b.map\n//# debugId=1", "b.map"},
        {"f()\n//# sourceMappingURL=a.map\n/*!\n * Licence\n */\n/* more */", "a.map"},
        {"f()\n//# sourceMappingURL=a.map // built at noon", "a.map"},
        {"//# sourceMappingURL=a.map\nf() /* last */", ""},
        {"//# sourceMappingURL=a.map\nf()", ""},
        {"text = `\n//# sourceMappingURL=a.map`", ""},
        {"// see sourceMappingURL=a.map", ""},
    };
    for (size_t i = 0; i < HF_COUNT(cases); i++)
        assert_text(hf_map_url_in(hf_text_of(cases[i][0])), cases[i][1]);
}

static void urls_are_resolved_against_the_map(void **state)
{
    static const char *const cases[][3] = {
        {"/app/dist/a.js.map", "../src/./my%20file.ts", "/app/src/my file.ts"},
        {"/app/a.js.map", "../../../a.ts", "/a.ts"},
        {"/app/a.js.map", "file:///code/a.ts", "/code/a.ts"},
        {"/app/a.js.map", "file:///C:/my%20shop/a.ts", "C:/my shop/a.ts"},
        {"/app/a.js.map", "file:///c%3A/shop/a.ts", "c:/shop/a.ts"},
        {"/app/a.js.map", "C:\\100%25\\a.ts", "C:\\100%25\\a.ts"},
        {"/app/a.js.map", "webpack://shop/./src/a.ts", "src/a.ts"},
        {"/app/a.js.map", "webpack://@acme/shop/./src/App.vue?6a1b", "src/App.vue"},
        {"/app/a.js.map", "webpack://shop/webpack/bootstrap", "node_modules/webpack/bootstrap"},
        {"/app/a.js.map", "webpack://_N_E/../../src/a.ts", "node_modules/next/src/a.ts"},
        {"/app/a.js.map", "webpack://shop/../../src/a.ts", "src/a.ts"},
        {"/node_modules/ui/x/a.js.map", "webpack://ui/./src/a.ts", "/node_modules/ui/src/a.ts"},
        {"/app/a.js.map", "turbopack:///[project]/app/%5Bid%5D/page.js", "app/[id]/page.js"},
        {"/app/a.js.map", "turbopack:///[turbopack]/run.ts", "node_modules/turbopack/run.ts"},
        {"/app/a.js.map", "https://cdn.example/a.ts", "https://cdn.example/a.ts"},
        {"https://shop.example/js/a.js", "../../a.map", "https://shop.example/a.map"},
        {"https://shop.example/js/a.js", "/maps/a.map", "https://shop.example/maps/a.map"},
    };
    for (size_t i = 0; i < HF_COUNT(cases); i++) {
        char *path = hf_path_of_source(hf_text_of(cases[i][0]), hf_text_of(cases[i][1]));
        assert_string_equal(path, cases[i][2]);
        hf_free(path);
    }
}

/* The code has two things called `e`. */
static void assert_variable(const char *code, const char *mappings, uint32_t user_column,
                            const char *wanted)
{
    char *json =
        hf_format("{\"sources\": [\"a\"], \"names\": [\"outer\", \"inner\"], \"mappings\": \"%s\"}",
                  mappings);
    hf_sourcemap map;
    hf_error err = {0};
    assert_ok(read_map(&map, hf_text_of(json), 0, &err), &err);
    hf_mapped_script *script = HF_NEW_ZEROED(hf_mapped_script, 1);
    hf_mapped_script_set_map(script, map, hf_text_of("a.map"));
    assert_true(hf_outline_read(&script->outline, hf_text_of(code)));
    hf_variable variable = {.name = hf_text_of("e")};
    hf_position user = {0, user_column};
    (void)hf_restore_variables(&variable, 1, script,
                               (hf_scope_clues){user, user, HF_NONE, false, false});
    assert_text(variable.original, wanted);
    hf_mapped_script_free(script);
    hf_free(json);
}

/* Finds the inline map of a script, and returns what the cache has of it afterwards. */
static const hf_mapped_script *find_and_keep(hf_map_cache *cache, const char *code,
                                             const char *source)
{
    char *text = hf_format("%s\n//# sourceMappingURL=data:application/json,"
                           "{%%22sources%%22:[%%22%s%%22],%%22mappings%%22:%%22AAAA%%22}",
                           code, source);
    hf_script_facts facts = {hf_text_of("/absent/a.js"), hf_text_of(text),
                             .has_whole_source = true};
    hf_map_finder finder = {.cache = cache, .follows_comments = true};
    hf_mapped_script *script = hf_find_mapped_script(&finder, &facts);
    assert_non_null(script);
    hf_map_cache_keep(cache, script);
    hf_map_finder_close(&finder);
    hf_free(text);
    return script;
}

static void a_cached_map_is_used_again_with_the_text_that_the_script_has_now(void **state)
{
    hf_map_cache cache = {0};
    const hf_mapped_script *first = find_and_keep(&cache, "one()", "a.ts");
    assert_ptr_equal(find_and_keep(&cache, "two()", "a.ts"), first);
    assert_text(hf_token_text(&first->outline, 0), "two");
    const hf_mapped_script *other = find_and_keep(&cache, "two()", "b.ts");
    assert_text(hf_strings_get(&other->paths, 0), "/absent/b.ts");
    hf_map_cache_clear(&cache);
}

static void the_largest_numbers_are_read(void **state)
{
    hf_sourcemap map;
    hf_error err = {0};
    hf_text json = hf_text_of("{\"sources\": [\"a\"], \"mappings\": \"+/////DA+/////D+/////D\"}");
    assert_ok(read_map(&map, json, 0, &err), &err);
    assert_int_equal(map.mappings.items[0].original.line, INT32_MAX);
    hf_sourcemap_clear(&map);
}

static void a_shadowed_variable_is_renamed_only_where_that_is_certain(void **state)
{
    assert_variable("e=>e=>()=>e", "AAAAA,GAAAC,OAAAA", 6, "inner");
    assert_variable("e=>[e=>()=>e,()=>e]", "AAAAA,IAAAC,OAAAA,MAAAD", 13, "outer");
    assert_variable("e=>[e=>()=>e,()=>e]", "AAAAA,IAAAC,OAAAA,MAAAD", 7, "");
    assert_variable("e=>[class e{},()=>e]", "AAAAA,UAAAC,QAAAD", 14, "outer");
}

static void a_search_counts_the_mappings_that_a_scan_does(void **state)
{
    for (uint32_t count = 0; count < 70; count++) {
        hf_sourcemap map = {0};
        for (uint32_t i = 0; i < count; i++) /* in no order, and some at one place */
            HF_PUSH(&map.mappings, (hf_mapping){.generated = {i % 3, i * 7 % 20}});
        hf_sort_mappings(&map);
        for (uint32_t at = 0; at < 4 * 21; at++) {
            hf_position position = {at / 21, at % 21};
            size_t scanned = 0;
            for (uint32_t i = 0; i < count; i++)
                scanned +=
                    hf_position_key(map.mappings.items[i].generated) <= hf_position_key(position);
            assert_int_equal(hf_mappings_up_to(&map, position), scanned);
        }
        hf_sourcemap_clear(&map);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sections_are_joined_and_sorted_however_the_bytes_arrive),
        cmocka_unit_test(every_truncated_copy_is_refused),
        cmocka_unit_test(each_fault_is_named),
        cmocka_unit_test(a_search_counts_the_mappings_that_a_scan_does),
        cmocka_unit_test(a_number_out_of_range_costs_only_its_segment),
        cmocka_unit_test(only_a_comment_after_all_code_names_the_map),
        cmocka_unit_test(urls_are_resolved_against_the_map),
        cmocka_unit_test(a_cached_map_is_used_again_with_the_text_that_the_script_has_now),
        cmocka_unit_test(the_largest_numbers_are_read),
        cmocka_unit_test(a_shadowed_variable_is_renamed_only_where_that_is_certain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
