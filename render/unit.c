#include "render/unit.h"

#include "base/scales.h"

void hf_put_unit(hf_json_writer *json, const char *key, hf_unit unit)
{
    hf_scaling scaling = hf_scaling_of(&unit);
    hf_put_object(json, key, HF_JSON_TIGHT);
    hf_put_string(json, "name", unit.name);
    hf_put_integer(json, "decimals", unit.decimals);
    hf_put_string(json, "noun", scaling.noun);
    hf_sink_printf(hf_put_value(json, "size"), "%g", scaling.size);
    hf_put_array(json, "scales", HF_JSON_TIGHT);
    for (size_t i = 0; i < scaling.count; i++) {
        hf_put_object(json, NULL, HF_JSON_TIGHT);
        hf_put_string(json, "name", scaling.scales[i].name);
        hf_sink_printf(hf_put_value(json, "size"), "%g", scaling.scales[i].size);
        hf_put_integer(json, "decimals", scaling.scales[i].decimals);
        hf_sink_printf(hf_put_value(json, "limit"), "%g", scaling.scales[i].limit);
        hf_put_end(json);
    }
    hf_put_end(json);
    hf_put_end(json);
}
