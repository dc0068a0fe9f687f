#include "base/similar.h"

#include <ctype.h>

enum { LONGEST_NAME = 64 };

static bool same_letter(hf_text a, size_t i, hf_text b, size_t j)
{
    return tolower((unsigned char)a.data[i]) == tolower((unsigned char)b.data[j]);
}

/* Levenshtein's distance, where swapping two neighbours is one edit. */
static unsigned count_edits(hf_text a, hf_text b)
{
    unsigned char edits[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t i = 0; i <= a.length; i++) {
        for (size_t j = 0; j <= b.length; j++) {
            size_t best = i + j;
            if (i && j) {
                best = HF_MIN(edits[i - 1][j], edits[i][j - 1]) + 1U;
                best = HF_MIN(best, edits[i - 1][j - 1] + (size_t)!same_letter(a, i - 1, b, j - 1));
            }
            if (i > 1 && j > 1 && same_letter(a, i - 1, b, j - 2) &&
                same_letter(a, i - 2, b, j - 1))
                best = HF_MIN(best, edits[i - 2][j - 2] + 1U);
            edits[i][j] = (unsigned char)best;
        }
    }
    return edits[a.length][b.length];
}

unsigned hf_edit_distance(hf_text typed, hf_text known)
{
    size_t allowed = HF_MIN(3, (typed.length + 1) / 4);
    size_t longer = HF_MAX(typed.length, known.length);
    if (longer > LONGEST_NAME || longer - HF_MIN(typed.length, known.length) > allowed)
        return HF_DISSIMILAR;
    unsigned edits = count_edits(typed, known);
    return edits <= allowed ? edits : HF_DISSIMILAR;
}
