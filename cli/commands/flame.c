/* heapflame flame FILE... */
#include "cli/options.h"

static const hf_option flame_options[] = {
    {"output", HF_OPTION_FILE, "FILE", "Write here, in the format that the name ends in"},
    {"format", HF_OPTION_CHOICE, "svg|html|folded|pprof|speedscope",
     "The output's format (default: svg)"},
    {"base", HF_OPTION_FILE, "OLD", "Draw the change from this file; repeat to add several up"},
    {"growth", HF_OPTION_FLAG, NULL, "With --base, draw only what was gained"},
    {"inverted", HF_OPTION_FLAG, NULL, "Put the leaves on top, above what holds or calls them"},
    {"focus", HF_OPTION_REGEX, "REGEX", "Keep only the stacks through a frame that matches"},
    {"hide", HF_OPTION_REGEX, "REGEX", "Take out matching frames; their parents get the weight"},
    {"min-percent", HF_OPTION_NUMBER, "P",
     "Gather narrower frames into (other); an SVG's default is 0.05"},
    {"title", HF_OPTION_TEXT, "TEXT", "The heading (default: the file's name)"},
    {0},
};

const hf_command hf_flame_command = {
    .name = "flame",
    .rank = 30,
    .operands = "FILE...",
    .min_operands = 1,
    .max_operands = HF_ANY_NUMBER,
    .summary = "Draw the flamegraph",
    .description =
        "For a snapshot, draws which variable in which file holds the memory. For a\n"
        "profile, draws the stacks that allocated it. Several files are added together.\n"
        "\n"
        "Open the SVG in a browser to zoom and search. Without -o it goes to standard\n"
        "output or, on a terminal, to a new file named after the input.",
    .examples = "heapflame flame app.heapsnapshot -o heap.svg\n"
                "heapflame flame app.heapsnapshot --focus sessions -o sessions.svg\n"
                "heapflame flame new.heapsnapshot --base old.heapsnapshot -o change.svg\n"
                "heapflame flame *.heapprofile --inverted -o sites.svg",
    .options = {flame_options, hf_metric_options, hf_view_options, hf_page_options,
                hf_input_options},
    .answer = hf_answer_flame,
};
