#include "base/tty.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

bool hf_tty_is_capable(int descriptor)
{
    const char *terminal = getenv("TERM");
    return isatty(descriptor) && !(terminal && strcmp(terminal, "dumb") == 0);
}

bool hf_tty_has_colour(int descriptor)
{
    const char *no_colour = getenv("NO_COLOR");
    return hf_tty_is_capable(descriptor) && !(no_colour && no_colour[0]);
}

unsigned hf_tty_columns(int descriptor)
{
    struct winsize size;
    return ioctl(descriptor, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}
