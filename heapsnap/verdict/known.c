#include "heapsnap/verdict/known.h"

#include "heapsnap/compare/history.h"
#include "js/outline.h"

static bool is_source(hf_frame frame)
{
    return frame.type == HF_FRAME_SOURCE;
}

static bool is_garbage(hf_frame frame)
{
    return frame.type == HF_FRAME_UNREACHABLE;
}

static bool is_recorder(hf_frame frame)
{
    return frame.type == HF_FRAME_FILE && hf_text_ends(frame.file, HF_RECORDER_FILE);
}

static bool is_parser_pool(hf_frame frame)
{
    return hf_frame_is_instance(frame, HF_ORIGIN_NODE, "FreeList");
}

static bool is_connection(hf_frame frame)
{
    return hf_frame_is_instance(frame, HF_ORIGIN_NODE, "Socket") ||
           hf_frame_is_instance(frame, HF_ORIGIN_NODE, "TLSSocket");
}

static bool is_timeout(hf_frame frame)
{
    return hf_frame_is_instance(frame, HF_ORIGIN_NODE, "Timeout");
}

/* Each fetch, slow frame or paint leaves a timing. Only marks and measures have no limit. */
static bool are_timings(hf_frame holder, hf_frame entries)
{
    return (entries.origin == HF_ORIGIN_NODE || entries.origin == HF_ORIGIN_BROWSER) &&
           (hf_text_is(holder.class_name, "Performance") ||
            hf_text_starts(entries.class_name, "Performance")) &&
           !hf_is_listed(entries.class_name,
                         " PerformanceMark PerformanceMeasure PerformanceObserver ");
}

static bool is_in_nodes_runner(hf_frame frame)
{
    return frame.type == HF_FRAME_FILE && hf_text_starts(frame.file, "node:internal/test_runner/");
}

/*
 * The runner's records are recognized by the file that adds to them, and not by their holder: under
 * Jest, even a test's globals are held by the runner. Mocks do not count, since clearing their
 * calls is the test's job. The tools that compile test files count as the runner.
 */
static bool is_runners_file(hf_text path)
{
    hf_text package = hf_package_in_path(path);
    if (hf_is_listed(package, " jest-mock @vitest/spy "))
        return false;
    return hf_text_starts(package, "jest-") || hf_text_starts(package, "@jest/") ||
           hf_text_starts(package, "@vitest/") || hf_text_starts(package, "@babel/") ||
           hf_is_listed(
               package,
               " jest expect vitest playwright playwright-core @playwright/test "
               "puppeteer puppeteer-core heapflame vite vite-node tinypool source-map-support ");
}

static const hf_known_case cases[] = {
    {"compiled-code", "compiled code", "code is compiled as a program warms up", HF_BOUND_WARM_UP,
     .has_frame = hf_is_code_frame},
    {"source-text", "source text", "more files were loaded", HF_BOUND_WARM_UP,
     .has_frame = is_source},
    {"garbage", "unreachable objects", "the next collection frees them", HF_BOUND_ALWAYS,
     .has_frame = is_garbage},
    {"recorder", "heapflame's recorder", "it is not part of the program", HF_BOUND_ALWAYS,
     .has_frame = is_recorder},
    {"http-parsers", "idle HTTP parsers", "Node keeps at most 1,000", HF_BOUND_ALWAYS,
     .has_frame = is_parser_pool},
    {"connections", "open connections", "work in flight", HF_BOUND_LOAD,
     .has_frame = is_connection},
    {"timers", "timers that fire", "work in flight", HF_BOUND_EXPIRY, .has_frame = is_timeout},
    {"timings", "performance timings", "at most 250 of a kind are kept", HF_BOUND_ENTRIES, 250,
     .has_entries = are_timings},
    {"test-runner", "the test runner's records", "they end with the tests", HF_BOUND_TESTS,
     .has_frame = is_in_nodes_runner, .has_writer = is_runners_file},
};

const hf_known_case hf_finished_realms_case = {
    "finished-realms", "finished test files or vm contexts",
    "the last few are freed late, and nothing keeps the rest", .bound = HF_BOUND_WARM_UP};

bool hf_runs_tests(const hf_files *files)
{
    for (uint32_t i = 0; i < hf_strings_count(&files->paths); i++) {
        hf_text path = hf_strings_get(&files->paths, i);
        if (hf_text_is(path, "node:internal/test_runner/harness") ||
            hf_is_listed(hf_package_in_path(path), " jest-runner vitest @vitest/runner "))
            return true;
    }
    return false;
}

const hf_known_case *hf_known_case_of(hf_frame frame)
{
    for (size_t i = 0; i < HF_COUNT(cases); i++)
        if (cases[i].has_frame && cases[i].has_frame(frame))
            return &cases[i];
    return NULL;
}

const hf_known_case *hf_known_case_of_entries(hf_frame holder, hf_frame entries)
{
    for (size_t i = 0; i < HF_COUNT(cases); i++)
        if (cases[i].has_entries && cases[i].has_entries(holder, entries))
            return &cases[i];
    return NULL;
}

const hf_known_case *hf_known_case_of_writer(hf_text path)
{
    for (size_t i = 0; i < HF_COUNT(cases); i++)
        if (cases[i].has_writer && cases[i].has_writer(path))
            return &cases[i];
    return NULL;
}
