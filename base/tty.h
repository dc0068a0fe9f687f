/* What the terminal behind a descriptor can show. */
#ifndef HF_BASE_TTY_H
#define HF_BASE_TTY_H

#include <stdbool.h>

/* Whether it is a terminal that can erase a line. */
bool hf_tty_is_capable(int descriptor);

/* Whether it is a terminal whose user wants colour. */
bool hf_tty_has_colour(int descriptor);

/* 0 if it is no terminal. */
unsigned hf_tty_columns(int descriptor);

#endif
