/*
 * Stand-ins for hidden text. Each different text gets the next number, and a random key shuffles
 * the numbers. So no two texts share a token, and a token says nothing that a guess could confirm.
 */
#ifndef HF_REDACT_TOKENS_H
#define HF_REDACT_TOKENS_H

#include "base/sink.h"
#include "base/strings.h"

typedef struct {
    hf_strings texts;
    uint32_t key[4];
} hf_tokens;

hf_status hf_tokens_open(hf_tokens *out, hf_error *err);
void hf_tokens_close(hf_tokens *tokens);

uint32_t hf_token_number(hf_tokens *tokens, hf_text text);

/* "~kqjwmeXXXX", which reads as data. It is as long as the text, by which a cut string is known. */
void hf_write_data_token(hf_sink *out, hf_tokens *tokens, hf_text text);

/* "_kqjwme", which reads as code, so that what it names stays apart from its neighbours. */
void hf_write_name_token(hf_sink *out, hf_tokens *tokens, hf_text text);

#endif
