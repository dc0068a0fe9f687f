/*
 * Most changes to a snapshot's bytes only make the reader refuse it. These keep it valid, and so
 * reach the analyses: a number moves within its column, which rewires, renames or retypes.
 */
#include "base/map.h"
#include "base/sink.h"
#include "tests/fuzz/support/target.h"

#include <stdlib.h>

/* A number in an array that has a row on each line. */
typedef struct {
    size_t start, length, array, column;
} field;

typedef HF_ARRAY(field) fields;

static size_t random_below(uint64_t *state, size_t limit)
{
    *state += 0x9E3779B97F4A7C15U;
    return (hf_mix(hf_mix(*state)) >> 16) % limit;
}

static fields find_fields(hf_text text)
{
    fields found = {0};
    field next = {0};
    bool in_string = false;
    for (size_t at = 0; at < text.length; at++) {
        char c = text.data[at];
        in_string ^= c == '"';
        if (hf_is_digit(c) && !in_string) {
            next.start = at - next.length++;
            continue;
        }
        if (next.length)
            HF_PUSH(&found, next);
        next.column = c == '\n' || c == '[' ? 0 : next.column + (next.length > 0);
        next.array += c == '"';
        next.length = 0;
    }
    return found;
}

/* Whether it found two different fields of one column, in the order of the file. */
static bool pick_pair(field pair[2], const fields *all, uint64_t *state)
{
    size_t one = random_below(state, all->count);
    for (int tries = 0; tries < 200; tries++) {
        size_t other = random_below(state, all->count);
        pair[0] = all->items[HF_MIN(one, other)];
        pair[1] = all->items[HF_MAX(one, other)];
        if (one != other && pair[0].array == pair[1].array && pair[0].column == pair[1].column)
            return true;
    }
    return false;
}

static void write_changed(hf_sink *out, hf_text text, const field pair[2], uint64_t *state)
{
    static const uint64_t extremes[] = {0, 1, INT32_MAX, UINT32_MAX, 1ULL << 32, (1ULL << 53) - 1};
    uint64_t old[2] = {0};
    for (int i = 0; i < 2; i++)
        (void)hf_text_to_u64(&old[i], (hf_text){text.data + pair[i].start, pair[i].length}, 10);
    const uint64_t choices[][2] = {
        {old[1], old[0]},
        {old[0], old[0]},
        {old[1], old[1]},
        {old[0] + 1, old[1] - 1}, /* edge counts still add up */
        {old[0] - 1, old[1] + 1},
        {random_below(state, 256), old[1]},
        {old[0], extremes[random_below(state, HF_COUNT(extremes))]},
    };
    const uint64_t *values = choices[random_below(state, HF_COUNT(choices))];
    size_t done = 0;
    for (int i = 0; i < 2; i++) {
        hf_sink_write(out, hf_text_drop(hf_text_take(text, pair[i].start), done));
        hf_sink_unsigned(out, values[i]);
        done = pair[i].start + pair[i].length;
    }
    hf_sink_write(out, hf_text_drop(text, done));
}

static size_t change_numbers(uint8_t *data, size_t size, size_t max_size, uint64_t *state)
{
    hf_text text = {(const char *)data, size};
    fields all = find_fields(text);
    hf_sink changed = {0};
    field pair[2];
    if (all.count && pick_pair(pair, &all, state))
        write_changed(&changed, text, pair, state);
    if (changed.length && changed.length <= max_size)
        memcpy(data, changed.data, size = changed.length);
    hf_sink_free(&changed);
    hf_free(all.items);
    return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    uint64_t state = seed;
    size_t kind = random_below(&state, 8);
    if (kind == 0 || size == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    if (kind == 1)
        data[0] = (uint8_t)('A' + random_below(&state, 58)); /* another command */
    for (size_t changes = 1 + random_below(&state, 3); changes > 0; changes--)
        size = change_numbers(data, size, max_size, &state);
    return size;
}
