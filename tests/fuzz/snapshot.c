/*
 * Gives a series of snapshots to a real command. The first line's first byte picks the command,
 * and form feeds part the snapshots, newest first.
 */
#include "base/parallel.h"
#include "cli/command.h"
#include "heapsnap/heap.h"
#include "heapsnap/read/read.h"
#include "tests/fuzz/support/target.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { SERIES_LENGTH = 3, MOST_WORDS = 16 };

/*
 * $0 to $2 are the snapshots. $i and $c are the id and class of a node that the first line picks.
 */
static const char *const command_lines[] = {
    "overview $0",
    "summary $0 --format markdown",
    "objects $0 --format csv",
    "objects $0 --detached --name .",
    "strings $0 --format json",
    "strings $0 --match .",
    "flame $0 --format svg --show-strings",
    "flame $0 --format folded --view dominators",
    "flame $0 --format pprof --view allocations",
    "flame $0 --format speedscope --inverted --hide a",
    "flame $0 --format svg --base $1",
    "why $0 $i",
    "why $0 $i --internals --limit 9 --format json",
    "why $0 --show-strings -- $c",
    "why $0 --avoid s -- $c",
    "why $0 sessions",
    "show $0 $i",
    "show $0 $i --internals --format json",
    "diff $1 $0",
    "leaks $1 $0 --noise-floor 1 --format json",
    "leaks $2 $1 $0",
    "report $0",
    "baseline $1 $0",
    "check $0 --baseline $1 --max-growth 1% --format junit",
    "check $0 --max-total 1 --include-engine",
    "report $2 $1 $0",
    "redact $0",
    "redact $0 --strict --keep a",
};

typedef struct {
    char *paths[SERIES_LENGTH], *id, *class_name;
} operands;

static hf_heap *read_heap(hf_text contents)
{
    hf_graph *graph = NULL;
    hf_error err = {0};
    hf_source *in = hf_source_from_memory(contents, 0);
    hf_status status = hf_graph_read(&graph, in, NULL, &err);
    hf_source_close(in);
    assert(status == HF_OK || err.message[0]);
    return graph ? hf_heap_new(graph) : NULL;
}

/* No byte appears or vanishes, whatever the graph. */
static void check_totals(hf_heap *heap)
{
    const hf_graph *graph = heap->graph;
    hf_heap_need(heap, HF_NEED_DOMINATORS | HF_NEED_CLASSES | HF_NEED_OWNERS);
    assert(hf_retained(heap->dominators, graph->root) ==
           graph->total_bytes - graph->extra_native_bytes);
    assert(hf_profile_total(heap->owners.profile, 0) == (int64_t)graph->total_bytes);
}

/* A file without a name, which the next input reuses. The caller frees its path. */
static char *store(int slot, hf_text contents)
{
    static FILE *files[SERIES_LENGTH];
    if (!files[slot])
        files[slot] = tmpfile();
    assert(files[slot]);
    int descriptor = fileno(files[slot]);
    bool stored =
        pwrite(descriptor, contents.data, contents.length, 0) == (ssize_t)contents.length &&
        ftruncate(descriptor, (off_t)contents.length) == 0;
    assert(stored);
    return hf_format("/dev/fd/%d", descriptor);
}

static char *expand(hf_text word, const operands *with)
{
    if (!hf_text_consume(&word, "$"))
        return hf_text_copy(word);
    if (hf_is_digit(word.data[0]))
        return hf_format("%s", with->paths[word.data[0] - '0']);
    return hf_format("%s", word.data[0] == 'i' ? with->id : with->class_name);
}

static void run_command(const char *line, const operands *with)
{
    hf_text rest = hf_text_of(line);
    char *words[MOST_WORDS] = {hf_text_copy(hf_text_split(&rest, ' ')),
                               hf_format("--output=/dev/null")};
    int count = 2;
    while (rest.length)
        words[count++] = expand(hf_text_split(&rest, ' '), with);

    hf_invocation run = {0};
    hf_error err = {0};
    const hf_command *command = hf_command_named(words[0]);
    hf_status status = hf_invocation_parse(&run, command, count - 1, words + 1, &err);
    assert(status == HF_OK);
    status = hf_invocation_run(&run, &err);
    assert(status == HF_OK || err.message[0]);
    hf_invocation_clear(&run);
    while (count)
        hf_free(words[--count]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    hf_set_thread_count(1); /* starting a thread would take longer than the work */
    hf_text rest = {(const char *)data, size};
    hf_text choices = hf_text_split(&rest, '\n');
    hf_text snapshot = hf_text_split(&rest, '\f');
    hf_heap *heap = choices.length ? read_heap(snapshot) : NULL;
    if (!heap)
        return 0;
    check_totals(heap);

    uint64_t pick = size; /* so that most changes also try another node */
    for (size_t i = 1; i < choices.length; i++)
        pick += data[i];
    uint32_t node = (uint32_t)(pick % heap->graph->node_count);
    operands with = {.id = hf_format("@%" PRIu64, hf_node_id(heap->graph, node)),
                     .class_name = hf_text_copy(hf_node_class(heap, node))};
    hf_heap_free(heap);
    for (int i = 0; i < SERIES_LENGTH; i++) {
        with.paths[i] = store(i, snapshot);
        snapshot = rest.length ? hf_text_split(&rest, '\f') : snapshot;
    }
    run_command(command_lines[data[0] % HF_COUNT(command_lines)], &with);

    for (int i = 0; i < SERIES_LENGTH; i++)
        hf_free(with.paths[i]);
    hf_free(with.id);
    hf_free(with.class_name);
    return 0;
}
