// The addon that samples malloc, under musl. Node has no official build for musl, so a C program stands in for it.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { binary } from '../support/heapflame.mjs';
import { project } from '../support/record.mjs';

const LIBRARY = join(dirname(binary), 'outside.node');

const WORK = `#include <stdlib.h>
void work(void) { for (int i = 0; i < 5; i++) free(realloc(calloc(1, 50000), 90000)), malloc(40000); }`;

// A value of Node-API is here the C function or string itself.
const HOST = `#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
typedef void *function(void *, void *);
static function *start, *stop;
void work(void);
int napi_create_function(void *env, char *name, size_t length, void *code, void *data, void **out) { return *out = code, 0; }
int napi_create_string_utf8(void *env, char *text, size_t length, void **out) { return *out = strdup(text), 0; }
int napi_get_value_uint32(void *env, void *value, unsigned *out) { return *out = 0; }
int napi_set_named_property(void *env, void *object, char *name, void *value) {
  if (!strcmp(name, "start")) start = value;
  if (!strcmp(name, "stop")) stop = value;
  return 0;
}
int main(int count, char **words) {
  function *init = dlsym(dlopen(words[1], RTLD_NOW), "napi_register_module_v1");
  if (!init) return puts(dlerror());
  init(0, 0);
  start(0, 0);
  work();
  fputs(stop(0, 0), stdout);
  work();
}`;

test('under musl it loads, and samples just the blocks that are kept', () => {
  const imports = execFileSync('nm', ['-D', '-u', '-j', LIBRARY], { encoding: 'utf8' }).match(/^(_ZNK?2v8|napi_|uv_)\w+/gm);
  const idle = imports.filter((name) => !HOST.includes(name)).map((name) => `long ${name}(void) { return 0; }`);
  const cwd = project({ 'work.c': WORK, 'host.c': [HOST, ...idle].join('\n') });
  execFileSync('musl-gcc', ['-w', '-fno-builtin', '-shared', '-fPIC', '-o', 'work.so', 'work.c'], { cwd });
  execFileSync('musl-gcc', ['-rdynamic', '-o', 'host', 'host.c', './work.so'], { cwd });
  assert.match(readFileSync(join(cwd, 'host'), 'latin1'), /ld-musl/);
  const samples = execFileSync('./host', [LIBRARY], { cwd, encoding: 'utf8' }).match(/^S\t.*/gm);
  assert.deepEqual(new Set(samples.map((line) => line.split('\t')[2])), new Set(['40000']));
});
