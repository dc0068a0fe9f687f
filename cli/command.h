/*
 * What a command is. Each file in commands/ defines `hf_NAME_command`, and CMake lists them.
 * Parsing, help, the man page and completions all come from these descriptions.
 */
#ifndef HF_CLI_COMMAND_H
#define HF_CLI_COMMAND_H

#include "answers/answers.h"

typedef enum {
    HF_OPTION_FLAG,
    HF_OPTION_TEXT,
    HF_OPTION_TEXTS, /* meant to be repeated */
    HF_OPTION_FILE,
    HF_OPTION_FOLDER,
    HF_OPTION_CHOICE, /* one of `value`, written as "a|b|c" */
    HF_OPTION_COUNT,
    HF_OPTION_NUMBER, /* not negative; may end in "%" */
    HF_OPTION_BYTES,
    HF_OPTION_DURATION,
    HF_OPTION_REGEX,
} hf_option_type;

/* A group of options is an array that ends in {0}. */
typedef struct {
    const char *name;
    hf_option_type type;
    const char *value; /* what help shows after the name, such as "FILE" */
    const char *help;
} hf_option;

typedef struct {
    const hf_option *option;
    const char *text;
} hf_argument;

typedef struct hf_command hf_command;

/* One run of a command. */
typedef struct {
    const hf_command *command;
    HF_ARRAY(const char *) operands;
    HF_ARRAY(hf_argument) arguments;
    hf_names texts;               /* what those point to, unless that is the command line */
    hf_given_integer offset;      /* only questions in JSON have one */
    const char *after_output;     /* the operand right after -o FILE, if there is one */
    hf_warnings warnings;         /* printed to standard error when the command ends */
    const struct hf_agent *agent; /* whom a command that runs a program answers, or NULL */
    int exit_status;              /* if the command succeeds: 0, or HF_EXIT_FINDING */
} hf_invocation;

enum { HF_EXIT_FINDING = 1, HF_EXIT_FAILURE = 2, HF_MAX_OPTION_GROUPS = 6 };

#define HF_ANY_NUMBER SIZE_MAX

struct hf_command {
    const char *name;
    unsigned rank;        /* its place in help */
    const char *operands; /* as in "FILE TARGET" */
    size_t min_operands, max_operands;
    bool takes_target;       /* as its second operand */
    bool runs_program;       /* options end at the first operand */
    bool writes_files;       /* so that its result cannot go to a sink */
    bool shows_values;       /* of the program, so that its output file is private */
    const char *summary;     /* one line */
    const char *description; /* paragraphs of lines under 80 characters */
    const char *examples;    /* one a line */
    const hf_option *options[HF_MAX_OPTION_GROUPS];
    hf_answerer *answer; /* gets the request that cli/request.c makes of the arguments */
    hf_status (*run)(hf_invocation *run, hf_error *err); /* for a command that is no question */
};

static inline bool hf_takes_many_files(const hf_command *command)
{
    return command->max_operands > 1 && !command->takes_target;
}

/* All commands by rank, then NULL. */
const hf_command *const *hf_commands(void);
const hf_command *hf_command_named(const char *name);

/* The options that every command takes. */
extern const hf_option hf_common_options[];
bool hf_is_common_option(const hf_option *option);

/* A command's options and then the common ones, by number; NULL after the last. */
const hf_option *hf_command_option(const hf_command *command, size_t index);
const hf_option *hf_option_named(const hf_command *command, const char *name); /* or NULL */

/* Parses and checks what follows the command's name. The caller clears *out in any case. */
hf_status hf_invocation_parse(hf_invocation *out, const hf_command *command, int count,
                              char *const *words, hf_error *err);
void hf_invocation_clear(hf_invocation *run);

/* Adds an argument, and checks its value. */
hf_status hf_invocation_add(hf_invocation *run, hf_argument argument, hf_error *err);

/* Runs the command, and sets the exit status. */
hf_status hf_invocation_run(hf_invocation *run, hf_error *err);

/* The last value given for an option, already checked against its type. */
bool hf_arg_given(const hf_invocation *run, const char *name);
const char *hf_arg_text(const hf_invocation *run, const char *name); /* or NULL */
bool hf_arg_is(const hf_invocation *run, const char *name, const char *value);
int64_t hf_arg_integer(const hf_invocation *run, const char *name,
                       int64_t otherwise);                                          /* or bytes */
double hf_arg_number(const hf_invocation *run, const char *name, double otherwise); /* or seconds */

/* Each value of an option that may repeat, by number; NULL after the last. */
const char *hf_arg_nth(const hf_invocation *run, const char *name, size_t index);

/* Matches what any value of the option does; NULL if there is none. The caller frees it. */
hf_pattern *hf_arg_pattern(const hf_invocation *run, const char *name);

#endif
