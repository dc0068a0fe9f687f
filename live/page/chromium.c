#include "live/page/chromium.h"

#include "base/phase.h"
#include "base/source.h"
#include "system/folder.h"

#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static const double closing_seconds = 5;

/* With a variable, the path is below the folder that it names. */
static const struct {
    const char *variable, *path;
} browsers[] = {
    {"CHROME_PATH", ""},
    {NULL, "google-chrome"},
    {NULL, "google-chrome-stable"},
    {NULL, "chromium"},
    {NULL, "chromium-browser"},
    {NULL, "microsoft-edge"},
    {NULL, "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"},
    {NULL, "/Applications/Chromium.app/Contents/MacOS/Chromium"},
    {NULL, "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge"},
    {"ProgramFiles", "/Google/Chrome/Application/chrome.exe"},
    {"LOCALAPPDATA", "/Google/Chrome/Application/chrome.exe"},
    {"ProgramFiles(x86)", "/Microsoft/Edge/Application/msedge.exe"},
};

static bool start_any(hf_chromium *browser, bool has_window)
{
    char *profile = hf_format("--user-data-dir=%s", browser->profile);
    const char *words[] = {
        NULL, profile, "--remote-debugging-port=0", "--window-size=1280,900", "--no-first-run",
        "--no-default-browser-check", "--disable-background-networking",
        "--disable-component-update", "--disable-sync", "--disable-extensions", "--disable-quic",
        "--password-store=basic", "--use-mock-keychain", "--disable-backgrounding-occluded-windows",
        has_window ? "--new-window" : "--headless",
        /* It does not start as root otherwise. */
        hf_system_is_root() ? "--no-sandbox" : "--new-window", "about:blank", NULL};
    bool has_started = false;
    for (size_t i = 0; !has_started && i < HF_COUNT(browsers); i++) {
        const char *folder = browsers[i].variable ? getenv(browsers[i].variable) : "";
        char *path = hf_format("%s%s", folder ? folder : "", browsers[i].path);
        words[0] = path;
        /* Apart, so that a signal reaches its helpers too, which would write the profile anew. */
        hf_start_options options = {words, .streams = HF_STREAMS_NONE_APART};
        has_started = folder && hf_system_start(&browser->process, &options) == 0;
        hf_free(path);
    }
    browser->process.id = has_started ? browser->process.id : 0;
    hf_free(profile);
    return has_started;
}

/* It writes its port and its WebSocket's path into this file, on two lines. */
static bool read_address(hf_chromium *browser)
{
    char *path = hf_format("%s/DevToolsActivePort", browser->profile);
    hf_source *file = NULL;
    hf_error unimportant;
    hf_text rest = hf_source_open(&file, path, &unimportant) == HF_OK ? hf_source_peek(file, 256)
                                                                      : hf_text_of("");
    hf_text port = hf_text_trim(hf_text_split(&rest, '\n'));
    if (hf_text_starts(rest, "/devtools/browser/"))
        browser->address = hf_format("ws://127.0.0.1:%.*s%.*s", HF_TEXT_ARGS(port),
                                     HF_TEXT_ARGS(hf_text_trim(rest)));
    hf_source_close(file);
    hf_free(path);
    return browser->address != NULL;
}

/* It keeps a socket in a temporary folder of its own, and leaves that behind after a signal. */
static void remove_socket_folder(const hf_chromium *browser)
{
    static const char *const names[] = {"SingletonSocket", "SingletonCookie"};
    char *link = hf_format("%s/%s", browser->profile, names[0]);
    char folder[PATH_MAX];
    char *last_slash = realpath(link, folder) ? strrchr(folder, '/') : NULL;
    hf_free(link);
    if (!last_slash)
        return;
    *last_slash = '\0';
    for (size_t i = 0; i < HF_COUNT(names); i++) {
        char *path = hf_format("%s/%s", folder, names[i]);
        (void)unlink(path);
        hf_free(path);
    }
    (void)rmdir(folder);
}

/* A process that has been killed may still finish a write, so the folder must stay gone. */
static void remove_profile(const hf_chromium *browser)
{
    double end_seconds = hf_now_seconds() + closing_seconds;
    remove_socket_folder(browser);
    do {
        hf_folder_remove(browser->profile);
        hf_system_wait(NULL, 0);
    } while (access(browser->profile, F_OK) == 0 && hf_now_seconds() < end_seconds);
}

static void stop_as_standby(void *context)
{
    const hf_chromium *browser = context;
    hf_system_signal(browser->process, SIGKILL);
    remove_profile(browser);
}

hf_status hf_chromium_start(hf_chromium *out, bool has_window, double timeout_seconds,
                            hf_error *err)
{
    *out = (hf_chromium){0};
    hf_status status = hf_folder_create(&out->profile, hf_system_temporary_folder(true), err);
    if (status != HF_OK)
        return status;
    if (!start_any(out, has_window))
        return hf_fail(
            err, HF_IO, HF_NO_OFFSET,
            "cannot find Chrome, Chromium or Edge\nInstall one, or put its path in the variable CHROME_PATH.");
    out->standby = hf_standby_start(HF_NO_SOCKET, stop_as_standby, out);
    for (double end_seconds = hf_now_seconds() + timeout_seconds; !read_address(out);
         hf_system_wait(NULL, 0)) {
        hf_ending ending;
        if (hf_system_has_ended(&ending, out->process)) {
            out->process.id = 0;
            return hf_fail(
                err, HF_IO, HF_NO_OFFSET, "the browser ended as it started, with status %d\n%s",
                ending.exit_status,
                has_window ? "--sign-in needs a desktop."
                           : "To use another, put its path in the variable CHROME_PATH.");
        }
        if (hf_now_seconds() >= end_seconds || hf_interrupts_so_far().count)
            return hf_fail(
                err, HF_IO, HF_NO_OFFSET,
                "the browser did not open its inspector\nTo use another, put its path in the variable CHROME_PATH.");
    }
    return HF_OK;
}

void hf_chromium_stop(hf_chromium *browser)
{
    double end_seconds = hf_now_seconds() + closing_seconds;
    if (browser->process.id)
        hf_system_signal(browser->process, SIGTERM);
    for (hf_ending ending; browser->process.id && !hf_system_has_ended(&ending, browser->process);
         hf_system_wait(NULL, 0))
        if (hf_now_seconds() >= end_seconds)
            hf_system_signal(browser->process, SIGKILL);
    hf_standby_cancel(browser->standby);
    if (browser->profile)
        remove_profile(browser);
    hf_free(browser->address);
    hf_free(browser->profile);
    *browser = (hf_chromium){0};
}
