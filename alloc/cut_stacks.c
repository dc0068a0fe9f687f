#include "alloc/cut_stacks.h"

static uint32_t greatest_depth(const hf_profile *profile)
{
    uint32_t *depths = HF_NEW_ZEROED(uint32_t, profile->node_count);
    uint32_t deepest = 0;
    for (uint32_t node = 1; node < profile->node_count; node++) {
        depths[node] = depths[profile->parent[node]] + 1;
        deepest = HF_MAX(deepest, depths[node]);
    }
    hf_free(depths);
    return deepest;
}

void hf_note_cut_stacks(hf_profile *profile)
{
    switch (greatest_depth(profile)) {
    case 128: /* the inspector's sampling, and so --heap-prof */
        profile->caveat = "V8 keeps 128 frames of a stack, so deeper ones start in the middle.";
        break;
    case 64: /* an allocation timeline */
        profile->caveat = "The deepest stacks have 64 frames, which is where a timeline cuts them, "
                          "so they may start in the middle.";
        break;
    case 16:
        profile->caveat = "The deepest stacks have 16 frames, which is where v8.startHeapProfile() "
                          "cuts them, so they may start in the middle.";
        break;
    default:
        break;
    }
}
