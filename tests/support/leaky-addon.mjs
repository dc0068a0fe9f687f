// An addon that uses native memory in the ways that heapflame tells apart, compiled when this module is loaded.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { project } from './record.mjs';

const SOURCE = `
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
int napi_create_function(void *, const char *, size_t, void *(*)(void *, void *), void *, void **);
int napi_set_named_property(void *, void *, const char *, void *);

void *keep_block(void *env, void *call) { memset(malloc(20000), 1, 20000); return 0; }
void *free_blocks(void *env, void *call) {
  void *aligned = 0;
  if (posix_memalign(&aligned, 64, 50000) == 0) free(aligned);
  free(realloc(calloc(100, 400), 90000));
  return 0;
}
static void *run(void *unused) { for (int i = 0; i < 200; i++) free_blocks(0, 0); return 0; }
void *spread(void *env, void *call) {
  pthread_t thread;
  pthread_create(&thread, 0, run, 0);
  pid_t child = fork();
  if (child == 0) _exit(run(0) != 0);
  int status = 1;
  while (waitpid(child, &status, 0) < 0) {}
  if (status != 0) abort();
  pthread_join(thread, 0);
  return 0;
}
int napi_create_string_utf8(void *, const char *, size_t, void **);
int napi_create_async_work(void *, void *, void *, void (*)(void *, void *), void (*)(void *, int, void *), void *, void **);
int napi_queue_async_work(void *, void *);
void keep_in_pool(void *env, void *data) { memset(malloc(40000), 1, 40000); }
static void finish(void *env, int status, void *data) {}
void *keep_later(void *env, void *call) {
  void *name, *work;
  napi_create_string_utf8(env, "later", -1, &name);
  napi_create_async_work(env, 0, name, keep_in_pool, finish, 0, &work);
  napi_queue_async_work(env, work);
  return 0;
}
void *napi_register_module_v1(void *env, void *exports) {
  const char *names[] = {"keep", "churn", "spread", "keepLater"};
  void *(*functions[])(void *, void *) = {keep_block, free_blocks, spread, keep_later}, *value;
  for (int i = 0; i < 4; i++) {
    napi_create_function(env, names[i], -1, functions[i], 0, &value);
    napi_set_named_property(env, exports, names[i], value);
  }
  return exports;
}`;

const folder = project({ 'node_modules/leaky/addon.c': SOURCE, 'node_modules/leaky/package.json': '{"name":"leaky","version":"1.2.3"}' });
execFileSync('cc', ['-shared', '-fPIC', '-pthread', '-o', 'addon.node', 'addon.c'], { cwd: join(folder, 'node_modules/leaky') });

// One line of source, which sets `addon`.
export const REQUIRE_ADDON = `const addon = require(${JSON.stringify(join(folder, 'node_modules/leaky/addon.node'))});`;
