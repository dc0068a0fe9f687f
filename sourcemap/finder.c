#include "sourcemap/finder.h"

#include "alloc/profile.h"
#include "base/escape.h"
#include "base/parallel.h"
#include "base/path.h"
#include "sourcemap/comment.h"
#include "sourcemap/files.h"

#include <inttypes.h>

enum { MOST_WARNINGS = 5, COMPARED_BYTES = 1 << 20, LONGEST_URL = 4096 };

typedef struct {
    hf_map_finder *finder;
    const hf_script_facts *facts;
    char *path;     /* of the script */
    char *copy;     /* of a script of its name in the user's folders; or NULL */
    hf_error fault; /* why it has no map yet, if that is worth a warning */
} search;

static void note_fault(search *s, const char *map_name, const hf_error *err)
{
    char *place = err->offset == HF_NO_OFFSET ? hf_format("%s", "")
                                              : hf_format(", at byte %" PRIu64, err->offset);
    hf_text message = hf_text_of(err->message);
    message = hf_text_split(&message, '\n');
    hf_error_set(&s->fault, err->status, HF_NO_OFFSET, "its source map (%s%s) is broken: %.*s",
                 map_name, place, HF_TEXT_ARGS(message));
    hf_free(place);
}

/* V8 garbles what is not ASCII, and Node blanks types and a "#!" line: those are not compared. */
bool hf_starts_alike(hf_text known, hf_text text)
{
    (void)hf_text_consume(&known, "\xEF\xBB\xBF");
    if (hf_text_starts(text, "#!") && !hf_text_starts(known, "#!"))
        return true;
    for (size_t i = 0; i < HF_MIN(known.length, COMPARED_BYTES); i++) {
        if (i == text.length) /* the sampling agent adds a line, to keep the script alive */
            return hf_text_starts(hf_text_drop(known, i), "\n;typeof ");
        if (text.data[i] == '\0' || (unsigned char)text.data[i] >= 0x80)
            break;
        if (text.data[i] != known.data[i] && known.data[i] != ' ')
            return false;
    }
    return true;
}

/* Whether the map fits the script, given its text or with none. It keeps the text if so. */
static bool try_text(hf_mapped_script *script, const hf_script_facts *facts, hf_text text)
{
    if (text.length && !hf_starts_alike(facts->source, text))
        return false;
    hf_mapped_script_set_text(script, text);
    return hf_script_fits(script, &facts->functions);
}

/* A large map and its script each take long to read, so they are read side by side. */
typedef struct {
    search *search;
    hf_source *in;
    hf_text map_url;
    hf_mapped_script *script;
    bool has_file; /* the script's, which is now in finder->text */
    hf_status status;
    hf_error err;
} loading;

/* The text that the map was made for lies beside it; failing that, it is the one that ran. */
static void read_text(void *context)
{
    loading *l = context;
    const search *s = l->search;
    hf_sink *text = &s->finder->text;
    char *beside = hf_text_copy(hf_without_map_ending(l->map_url));
    bool is_script =
        strlen(beside) < l->map_url.length &&
        hf_text_equal(hf_base_name(hf_text_of(beside)), hf_base_name(hf_text_of(s->path)));
    l->has_file = (is_script && hf_read_code_file(text, beside)) ||
                  hf_read_code_file(text, s->copy ? s->copy : s->path);
    hf_free(beside);
    if (!l->has_file || !hf_starts_alike(s->facts->source, hf_sink_contents(text)))
        return;
    hf_mapped_script_set_text(l->script, hf_sink_contents(text));
    if (s->facts->wants_variables && l->script->outline.blocks.count)
        (void)hf_bindings_of(l->script);
}

static void read_map(void *context)
{
    loading *l = context;
    hf_sourcemap map;
    l->status = hf_sourcemap_read(&map, l->in, &l->err);
    if (l->status == HF_OK)
        hf_mapped_script_set_map(l->script, map, l->map_url);
    else
        hf_sourcemap_clear(&map);
}

static bool has_fitting_text(const loading *l)
{
    const hf_script_facts *facts = l->search->facts;
    if (l->has_file && try_text(l->script, facts, hf_sink_contents(&l->search->finder->text)))
        return true;
    if (facts->has_whole_source && facts->source.length <= HF_MAX_SCRIPT_BYTES)
        return try_text(l->script, facts, facts->source);
    return !l->has_file && try_text(l->script, facts, hf_text_of(""));
}

/* Closes the source. `data_url` is empty unless the map is inline. */
static hf_mapped_script *load(search *s, hf_source *in, const char *path, hf_text data_url)
{
    const char *map_name = data_url.length ? "inline" : path;
    uint64_t key = (hf_mix(hf_text_hash(hf_text_of(path))) + hf_text_hash(data_url)) >> 1;
    loading l = {s, in, hf_text_of(path), .script = hf_map_cache_take(s->finder->cache, key)};
    if (l.script) {
        read_text(&l);
    } else {
        l.script = HF_NEW_ZEROED(hf_mapped_script, 1);
        hf_run_both((hf_job){read_map, &l}, (hf_job){read_text, &l});
    }
    hf_source_close(in);
    hf_mapped_script *script = l.script;
    if (l.status != HF_OK) {
        note_fault(s, map_name, &l.err);
        hf_mapped_script_free(script);
        return NULL;
    }
    script->cache_key = key;
    if (has_fitting_text(&l))
        return script;
    /* Even a fresh map describes the file on disk, and not the text that a test runner compiled
     * from it. */
    if (!hf_is_wrapped_by_runner(s->facts->source))
        hf_error_set(
            &s->fault, HF_MALFORMED, HF_NO_OFFSET,
            "its source map (%s) is of another build; give --source-maps the build that ran",
            map_name);
    hf_map_cache_keep(s->finder->cache, script);
    return NULL;
}

static hf_mapped_script *load_file(search *s, const char *path)
{
    uint64_t size = 0;
    int descriptor = hf_open_regular(&size, path);
    if (descriptor < 0) {
        /* Many packages are published without the maps that they name. */
        if (hf_kind_of_script(s->facts->url) == HF_KIND_APP_CODE)
            hf_error_set(
                &s->fault, HF_IO, HF_NO_OFFSET,
                "its source map (%s) is not a file that can be read here; give --source-maps its folder",
                path);
        return NULL;
    }
    hf_source *in = hf_source_from_descriptor(descriptor);
    if (size <= HF_MAX_MAP_BYTES)
        return load(s, in, path, hf_text_of(""));
    hf_error_set(&s->fault, HF_LIMIT, HF_NO_OFFSET,
                 "its source map (%s) is over the limit of %" PRIu64 " MiB", path,
                 HF_MAX_MAP_BYTES >> 20);
    hf_source_close(in);
    return NULL;
}

static hf_mapped_script *load_inline(search *s, hf_text url, const char *script_path)
{
    hf_sink contents = {0};
    hf_mapped_script *script = NULL;
    if (hf_write_data_url(&contents, url))
        script = load(s, hf_source_from_memory(hf_sink_contents(&contents), 0), script_path, url);
    else
        hf_error_set(&s->fault, HF_MALFORMED, HF_NO_OFFSET,
                     "its source map (inline) is broken: it is not base64");
    hf_sink_free(&contents);
    return script;
}

/* *named becomes the path of the map, if it is a file. The caller frees it. */
static hf_mapped_script *follow_comment(search *s, char **named, hf_text url,
                                        const char *script_path)
{
    if (hf_text_starts(url, "data:"))
        return load_inline(s, url, script_path);
    if (!url.length || url.length > LONGEST_URL)
        return NULL;
    url = hf_text_split(&url, '#');
    hf_free(*named);
    *named = hf_resolve_url(hf_text_of(script_path), hf_text_split(&url, '?'));
    return load_file(s, *named);
}

/* As when it ran in a container: it is shown as if it had run beside this file. */
static hf_mapped_script *moved_beside(const search *s, hf_mapped_script *script, hf_text file)
{
    if (script && s->path[0] == '/')
        script->local_path = hf_format("%.*s%.*s", HF_TEXT_ARGS(hf_folder_part(file)),
                                       HF_TEXT_ARGS(hf_base_name(s->facts->url)));
    return script;
}

/* `tried` is a path that has failed already. */
static hf_mapped_script *load_from_shelf(search *s, const char *tried)
{
    bool ambiguous = false;
    const hf_shelved_files *maps = &s->finder->shelf.maps;
    hf_text found = tried ? hf_shelf_find(&ambiguous, maps, hf_text_of(tried)) : (hf_text){0};
    if (!found.length)
        found = hf_shelf_find(&ambiguous, maps, hf_text_of(s->path));
    if (!found.length && ambiguous)
        hf_error_set(
            &s->fault, HF_USAGE, HF_NO_OFFSET,
            "several source maps have its name; give --source-maps the folder of the right one");
    if (!found.length || (tried && hf_text_is(found, tried)))
        return NULL;
    char *path = hf_text_copy(found);
    hf_mapped_script *script = moved_beside(s, load_file(s, path), found);
    hf_free(path);
    return script;
}

/* The map has a name of its own, or is inline, and only the user's copy of the script says so. */
static hf_mapped_script *load_by_copy(search *s, char **named)
{
    bool ambiguous = false;
    hf_text found = hf_shelf_find(&ambiguous, &s->finder->shelf.scripts, hf_text_of(s->path));
    if (!found.length)
        return NULL;
    s->copy = hf_text_copy(found);
    hf_text url = hf_map_url_of_file(&s->finder->comment, s->copy);
    return moved_beside(s, follow_comment(s, named, url, s->copy), found);
}

static hf_text url_in_comment(const search *s)
{
    if (!s->finder->follows_comments)
        return (hf_text){0};
    hf_text url = s->facts->has_whole_source ? hf_map_url_in(s->facts->source) : (hf_text){0};
    return url.length ? url : hf_map_url_of_file(&s->finder->comment, s->path);
}

static hf_mapped_script *find(search *s)
{
    char *named = NULL;
    hf_mapped_script *script = follow_comment(s, &named, url_in_comment(s), s->path);
    if (!script)
        script = load_from_shelf(s, named);
    if (!script)
        script = load_by_copy(s, &named);
    hf_free(named);
    return script;
}

/* A URL has "%5Bid%5D.js" where its file has "[id].js". */
static char *path_of_script(hf_text url)
{
    hf_sink path = {0};
    if (hf_text_contains(url, "://"))
        hf_sink_unescaped_url(&path, url);
    else
        hf_sink_write(&path, url);
    return hf_sink_take(&path);
}

hf_mapped_script *hf_find_mapped_script(hf_map_finder *finder, const hf_script_facts *facts)
{
    if (hf_kind_of_script(facts->url) == HF_KIND_RUNTIME_CODE || facts->url.length > LONGEST_URL)
        return NULL;
    search s = {.finder = finder, .facts = facts, .path = path_of_script(facts->url)};
    hf_mapped_script *script = find(&s);
    finder->found_count += script != NULL;
    finder->has_app_map |= script && hf_kind_of_script(facts->url) == HF_KIND_APP_CODE;
    if (!script && s.fault.status != HF_OK && finder->trouble_count++ < MOST_WARNINGS)
        hf_warn(finder->warnings, "%s keeps its generated names: %s", s.path, s.fault.message);
    hf_free(s.path);
    hf_free(s.copy);
    return script;
}

void hf_advise_source_map(hf_map_finder *finder, hf_text url, size_t count)
{
    enum { FEWEST_FUNCTIONS = 2 };
    if (count >= FEWEST_FUNCTIONS && finder->follows_comments && !finder->has_app_map &&
        !finder->trouble_count)
        hf_warn(finder->warnings,
                "%.*s is minified and has no source map, so its names are not yours: build it with "
                "one (esbuild --sourcemap, Vite's build.sourcemap, webpack's devtool, Next's "
                "productionBrowserSourceMaps), and give --source-maps the build's folder",
                HF_TEXT_ARGS(hf_base_name(url).length ? hf_base_name(url) : url));
}

void hf_map_finder_close(hf_map_finder *finder)
{
    if (finder->trouble_count > MOST_WARNINGS)
        hf_warn(finder->warnings, "the source maps of %zu more scripts could not be used either",
                finder->trouble_count - MOST_WARNINGS);
    hf_shelf_clear(&finder->shelf);
    hf_sink_free(&finder->comment);
    hf_sink_free(&finder->text);
}
