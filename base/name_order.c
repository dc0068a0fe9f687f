#include "base/name_order.h"

#include "base/text.h"

int hf_by_natural_name(const void *names, uint32_t i, uint32_t j)
{
    const char *a = ((const char *const *)names)[i];
    const char *b = ((const char *const *)names)[j];
    int tie = strcmp(a, b);
    while (*a && *b) {
        size_t length = 1;
        if (hf_is_digit(*a) && hf_is_digit(*b)) {
            a += strspn(a, "0");
            b += strspn(b, "0");
            length = strspn(a, "0123456789");
            if (length != strspn(b, "0123456789"))
                return HF_ORDER(length, strspn(b, "0123456789"));
        }
        int order = strncmp(a, b, length);
        if (order)
            return order;
        a += length;
        b += length;
    }
    return *a || *b ? HF_ORDER(*a, *b) : tie;
}

/* Most locales sort without regard to punctuation. */
static int compare_without_punctuation(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, "-_. ");
        b += strspn(b, "-_. ");
        if (*a != *b || !*a)
            return HF_ORDER((unsigned char)*a, (unsigned char)*b);
    }
}

uint32_t *hf_undo_shell_order(const char *const *names, size_t count)
{
    bool is_by_bytes = true;
    bool is_by_locale = true;
    bool is_natural = true;
    for (uint32_t i = 1; i < count; i++) {
        is_by_bytes &= strcmp(names[i - 1], names[i]) < 0;
        is_by_locale &= compare_without_punctuation(names[i - 1], names[i]) < 0;
        is_natural &= hf_by_natural_name(names, i - 1, i) < 0;
    }
    if (is_natural || !(is_by_bytes || is_by_locale))
        return NULL;
    return hf_sorted_range(count, hf_by_natural_name, names);
}
