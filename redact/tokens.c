#include "redact/tokens.h"

#include <errno.h>
#include <unistd.h>

enum { ALPHABET = 26, LETTERS = 6, SHUFFLED_BITS = 28 }; /* which six letters can hold */

hf_status hf_tokens_open(hf_tokens *out, hf_error *err)
{
    *out = (hf_tokens){0};
    if (getentropy(out->key, sizeof out->key) == 0)
        return HF_OK;
    return hf_fail(err, HF_IO, HF_NO_OFFSET, "cannot get a random key: %s", strerror(errno));
}

void hf_tokens_close(hf_tokens *tokens)
{
    hf_strings_clear(&tokens->texts);
}

/* Every step can be undone, so different numbers stay different. */
uint32_t hf_token_number(hf_tokens *tokens, hf_text text)
{
    const uint32_t mask = (1U << SHUFFLED_BITS) - 1;
    const uint32_t odd_multiplier = 0x9E3779B1U;
    uint32_t number = hf_strings_intern(&tokens->texts, text);
    uint32_t bits = number & mask;
    for (size_t round = 0; round < HF_COUNT(tokens->key); round++) {
        bits = (bits + tokens->key[round]) * odd_multiplier & mask;
        bits ^= bits >> SHUFFLED_BITS / 2;
    }
    return (number & ~mask) | bits;
}

static size_t write_token(hf_sink *out, char mark, uint32_t number)
{
    char token[1 + LETTERS + 1] = {mark};
    size_t length = 1;
    for (; length <= LETTERS || number; number /= ALPHABET)
        token[length++] = (char)('a' + number % ALPHABET);
    hf_sink_write(out, (hf_text){token, length});
    return length;
}

void hf_write_data_token(hf_sink *out, hf_tokens *tokens, hf_text text)
{
    size_t written = write_token(out, '~', hf_token_number(tokens, text));
    size_t length = hf_utf16_length(text);
    hf_sink_repeat(out, 'X', length - HF_MIN(length, written));
}

void hf_write_name_token(hf_sink *out, hf_tokens *tokens, hf_text text)
{
    (void)write_token(out, '_', hf_token_number(tokens, text));
}
