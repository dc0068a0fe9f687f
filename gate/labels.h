/* Reads the labels in a baseline's paths back into frames. */
#ifndef HF_GATE_LABELS_H
#define HF_GATE_LABELS_H

#include "alloc/frame.h"

/* A label tells neither a class's place nor its origin. The frame's texts are parts of it. */
hf_frame hf_read_label(hf_text label);

#endif
