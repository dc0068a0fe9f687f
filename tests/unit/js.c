/* The index of a script, and each question that is asked of it. */
#include "js/allocations.h"
#include "js/bounds.h"
#include "js/calls.h"
#include "js/fields.h"
#include "js/functions.h"
#include "js/modules.h"
#include "js/writes.h"
#include "tests/support/check.h"

#include <inttypes.h>

typedef void question(hf_sink *out, const hf_js_index *index);

/* Each case is a script and the answer that it should get. */
#define ASSERT_ANSWERS(cases, ask) assert_answers(cases, HF_COUNT(cases), ask)

static void assert_answers(const char *const cases[][2], size_t count, question *ask)
{
    for (size_t i = 0; i < count; i++) {
        hf_outline outline;
        assert_true(hf_outline_read(&outline, hf_text_of(cases[i][0])));
        hf_js_index index = hf_js_index_of(&outline);
        hf_sink text = {0};
        ask(&text, &index);
        hf_text answer = hf_text_trim(hf_sink_contents(&text));
        if (!hf_text_is(answer, cases[i][1]))
            fail_msg("%s\ngave \"%.*s\" for \"%s\"", cases[i][0], HF_TEXT_ARGS(answer),
                     cases[i][1]);
        hf_sink_free(&text);
        hf_js_index_clear(&index);
        hf_outline_clear(&outline);
    }
}

static void write_tokens(hf_sink *out, const hf_js_index *index, hf_indexes tokens)
{
    for (size_t i = 0; i < tokens.count; i++)
        hf_sink_printf(out, "%.*s ", HF_TEXT_ARGS(hf_token_text(index->outline, tokens.items[i])));
    hf_free(tokens.items);
}

static void blocks_are_found_past_literals_that_look_like_code(void **state)
{
    static const char *const cases[][2] = {
        {"if(a)/[/(]/.test(b/2);function f(c){}", "|(c){}"},
        {"x=`}${a=>`${{b}}`}(`;/*(*/", "|a=>`${{b}}`"},
        {"y=c?async e=>e?.d?1:2:()=>{},z", "|async e=>e?.d?1:2|()=>{}"},
        {"class A extends m(B){catch(e){try{}catch(f){}}}",
         "|class A extends m(B){catch(e){try{}catch(f){}}}|(e){try{}catch(f){}}"},
        {"f=a=>a\nlet b=o.class", "|a=>a"},
    };
    for (size_t i = 0; i < HF_COUNT(cases); i++) {
        hf_outline outline;
        assert_true(hf_outline_read(&outline, hf_text_of(cases[i][0])));
        hf_sink text = {0};
        for (size_t j = 1; j < outline.blocks.count; j++) {
            const char *start = hf_token_text(&outline, outline.blocks.items[j].start).data;
            hf_text last = hf_token_text(&outline, outline.blocks.items[j].end - 1);
            hf_sink_printf(&text, "|%.*s", (int)(last.data + last.length - start), start);
        }
        assert_text(hf_sink_contents(&text), cases[i][1]);
        hf_sink_free(&text);
        hf_outline_clear(&outline);
    }
}

/* Each scope's variables, with "!" after those that an inner function uses. */
static void each_form_of_declaration_is_found_in_its_scope(void **state)
{
    static const char *const cases[][2] = {
        {"let a=f(b,c),{d,e:[g,...h],[i]:j=k?l:m}=n;o,p", "0:a 0:d 0:g 0:h 0:j "},
        {"function f(a,{b}={},...c){if(a){var d;let e}return()=>b+d}",
         "0:f 1:a 1:b! 1:c 1:d! 4:e "},
        {"for(const a of b)c(()=>a);try{}catch(e){e}", "1:a! 4:e "},
        {"let a,b,c;x=async d=>({a:b,c(){}})", "0:a 0:b! 0:c 1:d "},
        {"let a\nb,c", "0:a "},
        {"let a;class B{a=1;m(){return B}}", "0:a 1:B! 0:B "},
    };
    for (size_t i = 0; i < HF_COUNT(cases); i++) {
        hf_outline outline;
        assert_true(hf_outline_read(&outline, hf_text_of(cases[i][0])));
        hf_bindings bindings = hf_find_bindings(&outline);
        hf_sink text = {0};
        for (size_t j = 0; j < bindings.all.count; j++) {
            const hf_binding *binding = &bindings.all.items[j];
            hf_text name = hf_token_text(&outline, binding->token);
            for (uint32_t scope = 0; scope < bindings.scopes.count; scope++)
                if (hf_binding_in(&bindings, scope, name) == binding)
                    hf_sink_printf(&text, "%u:%.*s%s ", scope, HF_TEXT_ARGS(name),
                                   binding->is_captured ? "!" : "");
        }
        assert_text(hf_sink_contents(&text), cases[i][1]);
        hf_sink_free(&text);
        hf_bindings_clear(&bindings);
        hf_outline_clear(&outline);
    }
}

/* For each `a`, which of them declares it. */
static void ask_declarations(hf_sink *out, const hf_js_index *index)
{
    HF_FOR_MENTIONS (token, index, hf_text_of("a")) {
        unsigned number = 0;
        uint32_t at = hf_first_mention(index, hf_text_of("a"));
        for (; at != HF_NONE && at != hf_declaring_token(index, token); number++)
            at = index->next_mention[at];
        if (at == HF_NONE)
            hf_sink_putc(out, '-');
        else
            hf_sink_printf(out, "%u", number);
    }
}

static void a_word_means_the_nearest_variable(void **state)
{
    static const char *const cases[][2] = {
        {"let a; { let a; a } a; x.a", "0110-"},
        {"f(a); function g(a) { return () => a } var a", "3113"},
        {"for (const a of b) a; a", "00-"},
        {"import { a } from 'b'; a", "--"},
    };
    ASSERT_ANSWERS(cases, ask_declarations);
}

static void ask_calls(hf_sink *out, const hf_js_index *index)
{
    for (size_t i = 0; i < index->calls.count; i++) {
        hf_js_call call = index->calls.items[i];
        assert_ptr_equal(hf_call_at(index, call.callee), &index->calls.items[i]);
        hf_sink_printf(out, "%s%.*s:%.*s ", call.is_construction ? "+" : "",
                       HF_TEXT_ARGS(hf_token_text(index->outline, call.variable)),
                       HF_TEXT_ARGS(hf_token_text(index->outline, call.callee)));
    }
}

static void calls_are_listed_with_their_variables(void **state)
{
    static const char *const cases[][2] = {
        {"a.b[c]?.d(e(1)).f()", "a:d e:e a:f"},
        {"new m.A().start(); this.b(); css`x`", "+m:A m:start :b css:css"},
        {"(0, m.f)(x); new (0, m.G)()", "m:f +m:G"},
        {"function f(a) { if (a) return (a); while (a) a-- } class B { m() {} } async (c) => c",
         ""},
    };
    ASSERT_ANSWERS(cases, ask_calls);
}

static void ask_import(hf_sink *out, const hf_js_index *index)
{
    hf_js_import import = hf_import_of(index, HF_LAST(&index->calls).variable);
    hf_sink_write(out, import.is_imported ? import.specifier : hf_text_of("(own)"));
}

static void every_way_to_import_names_its_module(void **state)
{
    static const char *const cases[][2] = {
        {"import a, { b as c } from 'x'; c()", "x"},
        {"import a, { b as c } from 'x'; b()", "(own)"},
        {"import 'y'; import * as a from \"x\"; a.b()", "x"},
        {"import a from 'x'; function f(a) { a() }", "(own)"},
        {"const a = require('x'); a.b()", "x"},
        {"const { b: a, c } = require('./x'); a()", "./x"},
        {"var a = interop(require('x')); (0, a.default)()", "x"},
        {"const a = await import('x'); a()", "x"},
        {"const a = require(join(root, 'x') + '/lib'); a()", "x"},
        {"const a = make('x'); a()", "(own)"},
    };
    ASSERT_ANSWERS(cases, ask_import);
}

static void ask_handovers(hf_sink *out, const hf_js_index *index)
{
    hf_indexes callees = {0};
    hf_find_handovers(&callees, index, (uint32_t)index->outline->blocks.count - 1);
    write_tokens(out, index, callees);
}

static void a_function_is_followed_to_the_calls_that_keep_it(void **state)
{
    static const char *const cases[][2] = {
        {"bus.on('x', async function () {})", "on"},
        {"const f = () => 1; bus.once('x', f); bus.off('x', f); { let f; g(f) }", "once"},
        {"setInterval(a.tick.bind(a), 5); class A { tick() {} }", "setInterval"},
        {"(function () {})()", ""},
    };
    ASSERT_ANSWERS(cases, ask_handovers);
}

static void ask_fields(hf_sink *out, const hf_js_index *index)
{
    hf_indexes fields = {0};
    hf_find_field_declarations(&fields, index->outline, 2);
    write_tokens(out, index, fields);
}

static void fields_are_those_of_the_class_and_its_constructor(void **state)
{
    static const char *const cases[][2] = {
        {"class A { a = b; #c; constructor() { this.d = 1; this.e == 2 } m() { this.f = 3 } }",
         "a #c d"},
    };
    ASSERT_ANSWERS(cases, ask_fields);
}

/* The last token of each write to `a` as a Map, an array and a value, and to an array inside it. */
static void ask_writes(hf_sink *out, const hf_js_index *index)
{
    static const hf_write_shape shapes[] = {
        {HF_WRITE_MAP, 0}, {HF_WRITE_ARRAY, 0}, {HF_WRITE_VALUE, 0}, {HF_WRITE_ARRAY, 1}};
    for (size_t i = 0; i < HF_COUNT(shapes); i++) {
        hf_indexes writes = {0};
        HF_FOR_MENTIONS (token, index, hf_text_of("a"))
            hf_find_writes_at(&writes, index, token, shapes[i]);
        hf_sink_puts(out, i ? "|" : "");
        write_tokens(out, index, writes);
    }
}

static void only_statements_that_add_are_writes(void **state)
{
    static const char *const cases[][2] = {
        {"a.set(k, v); a.get(k); a.delete(k)", "set |||"},
        {"a.splice(i, 1); a.splice(i, 0, v); a[i] = null; const b = a; b.push(v)",
         "|splice push ||"},
        {"let a = f(); a = null; if (!a) a = g(); a += text", "||a |"},
        {"a.get(k).push(v); const list = a[k]; list.unshift(v)", "|||push unshift"},
    };
    ASSERT_ANSWERS(cases, ask_writes);
}

static void write_bound(hf_sink *out, hf_js_bound bound)
{
    if (bound.most_weight)
        hf_sink_printf(out, "weight %" PRId64, bound.most_weight);
    else if (bound.token != HF_NONE)
        hf_sink_printf(out, "%" PRId64 " ", bound.most_entries);
}

static void ask_trims(hf_sink *out, const hf_js_index *index)
{
    hf_indexes accesses = {0};
    HF_FOR_MENTIONS (token, index, hf_text_of("a"))
        hf_find_accesses(&accesses, index, token, 0);
    hf_js_bounds trims = {0};
    hf_find_trims(&trims, index, &accesses);
    hf_js_bound largest = {HF_NONE, -1, 0};
    for (size_t i = 0; i < trims.count; i++)
        largest = trims.items[i].most_entries > largest.most_entries ? trims.items[i] : largest;
    write_bound(out, largest);
    hf_free(trims.items);
    hf_free(accesses.items);
}

static void each_way_to_trim_is_a_bound(void **state)
{
    static const char *const cases[][2] = {
        {"if (a.size > 5000) a.delete(a.keys().next().value)", "5000"},
        {"while (a.length >= 50) { log(a.shift()) }", "50"},
        {"if (ready && 100 < a.length) a.pop()", "100"},
        {"if (a.size === 500) a.clear()", "500"},
        {"if (a.push(v) > 64) a.shift()", "64"},
        {"a.size>1e3&&a.delete(k)", "1000"},
        {"for(;a.length>10;)a.shift()", "10"},
        {"if (Object.keys(a).length > 20) delete a[oldest]", "20"},
        {"if (a.length >= 200) { send(a); a = [] }", "200"},
        {"if (a.length > 30) a.length = 30", "30"},
        {"if (a.length < 100) a.push(v)", "100"},
        {"function add(v) { if (a.size >= 70) throw new Error(); a.add(v) }", "70"},
        {"function trim() { if (a.size <= 80) return; a.delete(k) }", "80"},
        {"class C { set() { if (this.a.size > 90) this.evict() } evict() { this.a.delete(k) } }",
         "90"},
        {"function f() { const b = this.a; if (b.length > 40) b.shift() }", "40"},
        {"a = [...a, v].slice(-50)", "50"},
        {"a = [v, ...a].slice(0, 60)", "60"},
        {"a.splice(0, a.length - 70)", "70"},
        {"a.unshift(v); a.splice(80)", "80"},
        {"a.length = Math.min(a.length, 90)", "90"},
        {"a[next++ % 128] = v", "128"},
        {"while (bytes > 1e6) a.delete(oldest)", "weight 1000000"},
    };
    ASSERT_ANSWERS(cases, ask_trims);
}

static void what_only_looks_like_a_bound_is_none(void **state)
{
    static const char *const cases[][2] = {
        {"a.set(k, v); if (a.size > 5000) console.warn('large')", ""},
        {"if (a.size > 5000) b.delete(k); a.delete(k)", ""},
        {"while (a.length > 0) a.shift()", ""},
        {"const i = a.indexOf(v); if (i < a.length) a.splice(i, 1)", ""},
        {"for (let i = 10; i < a.length; i++) a.splice(i, 1)", ""},
        {"if (a.length > b.length) a.pop()", ""},
        {"if (now - time > 60000) a.delete(k)", ""},
        {"if (retries > MAX_RETRIES) a.delete(k)", ""},
        {"const newest = a.slice(-50); a.splice(0, 100); a = a.slice(10)", ""},
        {"if (a.length > 100) a.push(v)", ""},
    };
    ASSERT_ANSWERS(cases, ask_trims);
}

static void a_limit_is_followed_as_far_as_it_is_certain(void **state)
{
    static const char *const cases[][2] = {
        {"const K = 1_000, N = 5 * K; if (a.size > N - 1) a.clear()", "5000"},
        {"let n = 0x100; if (a.size > n) a.clear()", "256"},
        {"const config = { rows: 300 }; if (a.size > config.rows) a.clear()", "300"},
        {"class C { rows = 40; f() { if (a.size > this.rows) a.clear() } }", "40"},
        {"let max = 10; max *= 2; if (a.size > max) a.clear()", "0"},
        {"function f(max = 10) { if (a.size > max) a.clear() }", "0"},
        {"const MAX = Number(env.MAX) || 10; if (a.size > MAX) a.clear()", "0"},
        {"const defaults = { max: 10 }; if (a.size > options.max) a.clear()", "0"},
        {"const b = c, c = b; if (a.size > b) a.clear()", ""},
    };
    ASSERT_ANSWERS(cases, ask_trims);
}

static void ask_option(hf_sink *out, const hf_js_index *index)
{
    uint32_t name = hf_first_mention(index, hf_text_of("a"));
    bool is_trimmed = hf_first_mention(index, hf_text_of("Trimmed")) != HF_NONE;
    write_bound(out, hf_bound_at_declaration(index, name, is_trimmed));
}

static void a_caches_option_is_a_bound(void **state)
{
    static const char *const cases[][2] = {
        {"const a = new LRUCache({ ttl: f(1, 2), max: 500 })", "500"},
        {"const max = 20; this.a = memoize(load, { max })", "20"},
        {"import Store from 'quick-lru'; const a = new Store({ maxSize: 1e3 })", "1000"},
        {"const a = new LRU({ sizeCalculation: (v) => v.length, maxSize: 900 })", "weight 900"},
        {"const a = new LRU(100)", "100"},
        {"const a = new Trimmed(200)", "200"},
        {"const a = new LRUCache({ ttl: 5000 })", ""},
        {"const a = new LRUCache({ max: Infinity })", ""},
        {"const a = new NodeCache({ maxKeys: -1 })", ""},
        {"const a = new Cache(60000)", ""},
        {"const a = new Pool({ max: 10 })", ""},
    };
    ASSERT_ANSWERS(cases, ask_option);
}

static void a_script_that_cannot_be_read_has_an_empty_index(void **state)
{
    hf_outline outline;
    assert_false(hf_outline_read(&outline, hf_text_of("f(a")));
    hf_js_index index = hf_js_index_of(&outline);
    assert_int_equal(index.calls.count, 0);
    assert_int_equal(hf_first_mention(&index, hf_text_of("a")), HF_NONE);
    hf_js_index_clear(&index);
}

/* Of the script's first function. */
static void list_allocating_lines(hf_sink *out, const hf_js_index *index)
{
    hf_indexes lines = hf_allocating_lines(index, 1);
    for (size_t i = 0; i < lines.count; i++)
        hf_sink_printf(out, "%" PRIu32 " ", lines.items[i]);
    hf_free(lines.items);
}

static void only_lines_that_can_allocate_are_listed(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"function f(a) {\nlet n = 0;\nfor (let i = 0; i < 9; i++) { n += a[i]; }\nreturn n + 1 }",
         ""},
        {"function f(a) {\nif (a) { return a.b; }\nconst { c } = a, d = +c;\nconst [e] = a }", ""},
        {"function f(a) {\nconst b = { a };\nreturn [b] }", "2 3"},
        {"function f(a) {\nlet s = '';\ns += a;\nreturn `${s}!` }", "3 4"},
        {"function f(a) {\na.b(1);\nnew Set;\na[0]();\na[1] = 2 }", "2 3 4 5"},
        {"async function f(a) {\nawait a;\nreturn () => {\ng(a) } }", "2 3"},
    };
    ASSERT_ANSWERS(cases, list_allocating_lines);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_are_found_past_literals_that_look_like_code),
        cmocka_unit_test(each_form_of_declaration_is_found_in_its_scope),
        cmocka_unit_test(a_word_means_the_nearest_variable),
        cmocka_unit_test(calls_are_listed_with_their_variables),
        cmocka_unit_test(every_way_to_import_names_its_module),
        cmocka_unit_test(a_function_is_followed_to_the_calls_that_keep_it),
        cmocka_unit_test(fields_are_those_of_the_class_and_its_constructor),
        cmocka_unit_test(only_statements_that_add_are_writes),
        cmocka_unit_test(each_way_to_trim_is_a_bound),
        cmocka_unit_test(what_only_looks_like_a_bound_is_none),
        cmocka_unit_test(a_limit_is_followed_as_far_as_it_is_certain),
        cmocka_unit_test(a_caches_option_is_a_bound),
        cmocka_unit_test(only_lines_that_can_allocate_are_listed),
        cmocka_unit_test(a_script_that_cannot_be_read_has_an_empty_index),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
