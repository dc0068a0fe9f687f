#include "base/units.h"

#include "base/scales.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

/* Decimals, and the limit from which rounding would give a fourth digit. */
#define TENTHS 1, 99.95
#define WHOLE 0, 999.5

static const hf_scale byte_scales[] = {
    {"B", 1, WHOLE},     {"kB", 1e3, TENTHS},  {"kB", 1e3, WHOLE}, {"MB", 1e6, TENTHS},
    {"MB", 1e6, WHOLE},  {"GB", 1e9, TENTHS},  {"GB", 1e9, WHOLE}, {"TB", 1e12, TENTHS},
    {"TB", 1e12, WHOLE}, {"PB", 1e15, TENTHS}, {"PB", 1e15, WHOLE}};
static const hf_scale time_scales[] = {
    {"ns", 1e-9, WHOLE}, {"µs", 1e-6, TENTHS}, {"µs", 1e-6, WHOLE}, {"ms", 1e-3, TENTHS},
    {"ms", 1e-3, WHOLE}, {"s", 1, TENTHS},     {"s", 1, WHOLE}};

const char *const hf_time_units[HF_TIME_UNIT_COUNT] = {"seconds", "milliseconds", "microseconds",
                                                       "nanoseconds"};

uint32_t hf_time_rank(hf_unit unit)
{
    for (uint32_t rank = 0; rank < HF_TIME_UNIT_COUNT; rank++)
        if (strcmp(unit.name, hf_time_units[rank]) == 0)
            return rank;
    return HF_NONE;
}

HF_PRINTF(1, 2) static hf_number_text printed(const char *format, ...)
{
    hf_number_text out;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(out.text, sizeof out.text, format, arguments);
    va_end(arguments);
    return out;
}

static hf_number_text scaled(double value, const hf_scale *scales, size_t count)
{
    size_t i = 0;
    while (i + 1 < count && fabs(value) / scales[i].size >= scales[i].limit)
        i++;
    return printed("%.*f %s", scales[i].decimals, value / scales[i].size, scales[i].name);
}

static uint64_t magnitude(int64_t value)
{
    return value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
}

hf_number_text hf_bytes_text(int64_t bytes)
{
    return scaled((double)bytes, byte_scales, HF_COUNT(byte_scales));
}

hf_number_text hf_count_text(int64_t count)
{
    hf_number_text digits = printed("%" PRIu64, magnitude(count));
    hf_number_text out = {{count < 0 ? '-' : '\0'}};
    char *next = out.text + (count < 0);
    size_t length = strlen(digits.text);
    for (size_t i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *next++ = ',';
        *next++ = digits.text[i];
    }
    return out;
}

hf_number_text hf_percent_text(int64_t part, int64_t all)
{
    return printed("%.1f%%", all ? 100.0 * (double)part / (double)all : 0.0);
}

hf_scaling hf_scaling_of(const hf_unit *unit)
{
    if (strcmp(unit->name, "bytes") == 0)
        return (hf_scaling){byte_scales, HF_COUNT(byte_scales), 1, ""};
    static const double seconds[HF_TIME_UNIT_COUNT] = {1, 1e-3, 1e-6, 1e-9};
    uint32_t rank = hf_time_rank(*unit);
    if (rank != HF_NONE)
        return (hf_scaling){time_scales, HF_COUNT(time_scales), seconds[rank], ""};
    return (hf_scaling){.size = 1, .noun = strcmp(unit->name, "count") == 0 ? "" : unit->name};
}

hf_number_text hf_weight_text(int64_t value, hf_unit unit)
{
    hf_scaling scaling = hf_scaling_of(&unit);
    if (scaling.count)
        return scaled((double)value / pow(10, unit.decimals) * scaling.size, scaling.scales,
                      scaling.count);
    hf_number_text number = unit.decimals ? hf_exact_text(value, unit) : hf_count_text(value);
    return scaling.noun[0] ? printed("%s %s", number.text, scaling.noun) : number;
}

hf_number_text hf_exact_text(int64_t value, hf_unit unit)
{
    unsigned decimals = unit.decimals;
    for (; decimals && value % 10 == 0; decimals--)
        value /= 10;
    if (decimals == 0)
        return printed("%" PRId64, value);
    hf_number_text digits = printed("%0*" PRIu64, (int)decimals + 1, magnitude(value));
    int whole = (int)(strlen(digits.text) - decimals);
    return printed("%s%.*s.%s", value < 0 ? "-" : "", whole, digits.text, digits.text + whole);
}

hf_number_text hf_signed_text(int64_t value, hf_number_text text)
{
    return value > 0 ? printed("+%s", text.text) : text;
}

typedef struct {
    const char *name;
    double size;
} suffix;

static bool parse_scaled(double *out, hf_text text, const suffix *suffixes, size_t count)
{
    size_t digits = 0;
    while (digits < text.length && (hf_is_digit(text.data[digits]) || text.data[digits] == '.'))
        digits++;
    hf_text given = hf_text_trim(hf_text_drop(text, digits));
    if (!hf_text_to_double(out, hf_text_take(text, digits)))
        return false;
    for (size_t i = 0; given.length && i < count; i++) {
        if (hf_text_is_any_case(given, suffixes[i].name)) {
            *out *= suffixes[i].size;
            return true;
        }
    }
    return given.length == 0;
}

bool hf_parse_bytes(int64_t *bytes, hf_text text)
{
    static const suffix suffixes[] = {
        {"B", 1},   {"kB", 1e3},  {"k", 1e3},  {"MB", 1e6},     {"M", 1e6},      {"GB", 1e9},
        {"G", 1e9}, {"TB", 1e12}, {"T", 1e12}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30},
    };
    double value = 0;
    if (!parse_scaled(&value, text, suffixes, HF_COUNT(suffixes)) || value >= 0x1p62)
        return false;
    *bytes = llround(value);
    return true;
}

bool hf_parse_duration(double *seconds, hf_text text)
{
    static const suffix suffixes[] = {{"ms", 1e-3}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
    return parse_scaled(seconds, text, suffixes, HF_COUNT(suffixes)) && *seconds < 1e9;
}
