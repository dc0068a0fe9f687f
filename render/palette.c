#include "render/palette.h"

#include <math.h>

const hf_swatch hf_kind_swatches[HF_KIND_COUNT] = {
    [HF_KIND_GROUP] = {"File or group", "#cfd8e6"},
    [HF_KIND_OBJECT] = {"Object", "#f8c77e"},
    [HF_KIND_COLLECTION] = {"Collection", "#f5a58c"},
    [HF_KIND_STRING] = {"String", "#a8d8a8"},
    [HF_KIND_FUNCTION] = {"Function", "#c3b1ea"},
    [HF_KIND_SCOPE] = {"Scope", "#dfd5f3"},
    [HF_KIND_BUFFER] = {"Buffer", "#8fc8ec"},
    [HF_KIND_DOM] = {"DOM", "#f2b3d4"},
    [HF_KIND_ENGINE] = {"Engine", "#d0cec6"},
    [HF_KIND_APP_CODE] = {"Your code", "#f8c77e"},
    [HF_KIND_PACKAGE_CODE] = {"Packages", "#9fd6c6"},
    [HF_KIND_RUNTIME_CODE] = {"Runtime", "#bccdea"},
    [HF_KIND_NATIVE_CODE] = {"Native code", "#f5a58c"},
    [HF_KIND_KERNEL_CODE] = {"Kernel", "#c3b1ea"},
    [HF_KIND_OTHER] = {"Too small to show", "#e9e8e4"},
};

const hf_swatch hf_change_swatches[HF_CHANGE_COUNT] = {
    {"Gone", "#5ba3dc"},   {"Shrank by a third or more", "#93c3ea"},
    {"Shrank", "#cbe1f4"}, {"Within 2%", "#e4e3df"},
    {"Grew", "#fcdfb8"},   {"Grew by half or more", "#f9b96c"},
    {"New", "#f08f3a"},
};

const double hf_change_shares[HF_CHANGE_COUNT / 2] = {1.0 / 50, 1.0 / 3, 1};

unsigned hf_change_of(int64_t before, int64_t after)
{
    const unsigned unchanged = HF_CHANGE_COUNT / 2;
    double larger = fmax(fabs((double)before), fabs((double)after));
    double change = fabs((double)after - (double)before);
    unsigned steps = 0;
    while (change > 0 && steps < unchanged && change / larger >= hf_change_shares[steps])
        steps++;
    return after > before ? unchanged + steps : unchanged - steps;
}
