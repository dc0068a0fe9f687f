/* One loaded heap answers any questions, in any order, as a fresh run does. */
#include "cli/ask.h"
#include "heapsnap/retainers/why.h"
#include "heapsnap/select/target.h"
#include "tests/support/check.h"

#define CORPUS HF_SOURCE_DIR "/corpus/"

typedef struct {
    const char *command, *arguments; /* those after the file */
} question;

/* Among them are all that take a tree from the heap, change its labels, or fail halfway. */
static const question questions[] = {
    {"overview", "\"limit\": 30"},
    {"summary", "\"limit\": 30"},
    {"summary", "\"under\": \"Array\", \"limit\": 30"},
    {"tree", "\"depth\": 3, \"limit\": 50"},
    {"tree", "\"depth\": 4, \"limit\": 50, \"show-strings\": true"},
    {"tree", "\"depth\": 3, \"limit\": 50, \"view\": \"dominators\""},
    {"tree", "\"depth\": 3, \"limit\": 50, \"view\": \"allocations\""},
    {"tree", "\"target\": \"noSuchName\""},
    {"objects", "\"target\": \"Array\", \"field\": \"[0]\", \"limit\": 30"},
    {"objects", "\"detached\": true, \"limit\": 30"},
    {"show", "\"target\": \"Array\", \"limit\": 30"},
    {"why", "\"target\": \"(string)\", \"limit\": 10"},
    {"why", "\"target\": \"Array\", \"avoid\": \"^[a-m]\", \"limit\": 10"},
    {"why", "\"target\": \"Array\", \"show-strings\": true, \"internals\": true, \"limit\": 10"},
    {"strings", "\"limit\": 30"},
    {"flame", "\"format\": \"folded\""},
    {"flame", "\"format\": \"svg\", \"view\": \"dominators\", \"inverted\": true"},
    {"flame", "\"format\": \"folded\", \"hide\": \"e\", \"no-source-maps\": true"},
    {"report", "\"title\": \"A report\""},
};

enum { COUNT = HF_COUNT(questions) };

/* The answer, or the failure. The caller frees it. */
static char *ask(hf_session *session, const char *path, question q, size_t *answered)
{
    char *arguments = hf_format("{\"file\": \"%s\", %s}", path, q.arguments);
    hf_sink out = {0};
    hf_error err = {0};
    if (hf_ask(&out, session, q.command, hf_text_of(arguments), &err) == HF_OK)
        ++*answered;
    else
        hf_write_error(&out, &err);
    hf_free(arguments);
    return hf_sink_take(&out);
}

static void ask_in_several_orders(const char *path, size_t answerable)
{
    size_t in_use = hf_memory_in_use();
    size_t answered = 0;
    char *fresh[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        fresh[i] = ask(NULL, path, questions[i], &answered);
    assert_int_equal(answered, answerable);

    /* The count is a prime, so each stride visits every question. */
    static const size_t strides[] = {1, COUNT - 1, 7};
    for (size_t order = 0; order < HF_COUNT(strides); order++) {
        hf_session *session = hf_session_new();
        for (size_t step = 1; step <= COUNT; step++) {
            size_t i = step * strides[order] % COUNT;
            char *answer = ask(session, path, questions[i], &answered);
            if (strcmp(answer, fresh[i]) != 0)
                fail_msg("in order %zu: %s %s", order, questions[i].command,
                         questions[i].arguments);
            hf_free(answer);
        }
        hf_session_free(session);
    }
    for (size_t i = 0; i < COUNT; i++)
        hf_free(fresh[i]);
    assert_int_equal(hf_memory_in_use(), in_use);
}

static void a_kept_heap_answers_as_a_fresh_one(void **state)
{
    ask_in_several_orders(CORPUS "snapshots/chromium.heaptimeline.gz", COUNT - 1);
}

static void a_kept_profile_answers_as_a_fresh_one(void **state)
{
    ask_in_several_orders(CORPUS "profiles/node20.heapprofile.gz", 8);
}

static void questions_about_one_file_share_one_heap(void **state)
{
    const char *path = CORPUS "snapshots/node12.heapsnapshot.gz";
    size_t in_use = hf_memory_in_use();
    size_t answered = 0;
    hf_session *session = hf_session_new();
    hf_free(ask(session, path, questions[0], &answered));
    hf_free(ask(session, path, questions[1], &answered));
    assert_int_equal(answered, 2);
    assert_true(hf_memory_in_use() > in_use + 1000000);
    assert_true(hf_session_drop_oldest(session));
    assert_false(hf_session_drop_oldest(session));
    assert_true(hf_memory_in_use() < in_use + 1000);
    hf_session_free(session);
}

/* To the target's first object, and to others from all over. The caller frees it. */
static char *routes_to_some_objects(hf_heap *heap, const char *target)
{
    enum { SAMPLES = 30, ROUTES = 5 };
    hf_indexes nodes;
    hf_error err;
    assert_int_equal(hf_find_target(&nodes, heap, hf_text_of(target), &err), HF_OK);
    nodes.count = 1;
    for (uint32_t i = 0; i < SAMPLES; i++)
        HF_PUSH(&nodes, heap->graph->node_count / SAMPLES * i);
    hf_sink out = {0};
    for (size_t n = 0; n < nodes.count; n++) {
        hf_why why = hf_ask_why(heap, &(hf_indexes){&nodes.items[n], 1, 1},
                                (hf_why_options){.limit = ROUTES});
        for (size_t i = 0; i < why.routes.count; i++)
            hf_sink_printf(&out, "%.*s\n",
                           HF_TEXT_ARGS(hf_sink_contents(&why.routes.items[i].path.text)));
        hf_sink_puts(&out, why.more_may_exist ? "and more\n" : "and no more\n");
        hf_why_clear(&why);
    }
    hf_free(nodes.items);
    return hf_sink_take(&out);
}

static void the_reverse_index_changes_no_path(void **state)
{
    const char *paths[] = {CORPUS "snapshots/node12.heapsnapshot.gz",
                           CORPUS "snapshots/chromium-2.heapsnapshot.gz"};
    /* The first has equally short paths through several properties of a dictionary. */
    const char *targets[] = {"_startProfilerIdleNotifier", "Detached"};
    for (size_t i = 0; i < HF_COUNT(paths); i++) {
        hf_heap *heap = NULL;
        hf_error err;
        assert_int_equal(hf_input_read_heap(&heap, &(hf_request){0}, paths[i], &err), HF_OK);
        char *without = routes_to_some_objects(heap, targets[i]);
        hf_heap_need(heap, HF_NEED_REVERSE);
        char *with = routes_to_some_objects(heap, targets[i]);
        assert_non_null(strstr(without, "and more"));
        assert_true(strcmp(with, without) == 0);
        hf_free(with);
        hf_free(without);
        hf_heap_free(heap);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kept_heap_answers_as_a_fresh_one),
        cmocka_unit_test(a_kept_profile_answers_as_a_fresh_one),
        cmocka_unit_test(questions_about_one_file_share_one_heap),
        cmocka_unit_test(the_reverse_index_changes_no_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
