/* The AVX2 scanner must agree with the portable one on any text, and stay inside its padding. */
#include "base/digits.h"
#include "base/memory.h"
#include "tests/fuzz/support/target.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    size_t padded_bytes = size + 1 + 2 * HF_DIGITS_PADDING;
    char *padded = memset(HF_NEW(char, padded_bytes), ' ', padded_bytes);
    memcpy(padded + HF_DIGITS_PADDING, data, size);
    padded[HF_DIGITS_PADDING + size] = ',';
    hf_text list = {padded + HF_DIGITS_PADDING, size + 1};

    const hf_digit_scanner *fastest = hf_fastest_scanner();
    size_t count = hf_portable_scanner.count_commas(list);
    assert(fastest->count_commas(list) == count);

    uint64_t *wanted = HF_NEW(uint64_t, count + HF_DIGITS_PADDING);
    uint64_t *actual = HF_NEW(uint64_t, count + HF_DIGITS_PADDING);
    size_t fault = hf_portable_scanner.convert(wanted, list);
    assert(fastest->convert(actual, list) == fault);
    assert(fault != HF_NOT_FOUND || memcmp(actual, wanted, count * sizeof *wanted) == 0);
    hf_free(actual);
    hf_free(wanted);
    hf_free(padded);
    return 0;
}
