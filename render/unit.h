/* A unit for the scripts in web/, with the scales that make a figure read there as it does here. */
#ifndef HF_RENDER_UNIT_H
#define HF_RENDER_UNIT_H

#include "base/json_writer.h"
#include "base/units.h"

/* Writes what web/label.js calls a Unit. */
void hf_put_unit(hf_json_writer *json, const char *key, hf_unit unit);

#endif
