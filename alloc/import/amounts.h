/* Adds weights that may have fractions. A metric gains decimals only as its weights need them. */
#ifndef HF_ALLOC_IMPORT_AMOUNTS_H
#define HF_ALLOC_IMPORT_AMOUNTS_H

#include "alloc/profile.h"

/* Exact, however large. */
void hf_add_whole_amount(hf_profile *profile, uint32_t metric, uint32_t node, int64_t amount);

/* Times are kept to the nanosecond, bytes whole, and anything else to six decimals. */
void hf_add_amount(hf_profile *profile, uint32_t metric, uint32_t node, double amount);

/* A unit without decimals. A name that is too long is cut. */
hf_unit hf_unit_named(hf_text name);

/* How many nanoseconds the unit is, or 0 if it is no time. */
double hf_unit_nanoseconds(hf_unit unit);

#endif
