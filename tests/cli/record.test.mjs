// `heapflame record -- COMMAND`: what it records, and where it puts it.
import assert from 'node:assert/strict';
import { chmodSync, readFileSync, statSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { describe, test } from 'node:test';
import { folded, run, weigh } from '../support/heapflame.mjs';
import { IDLE, LEAK, filesIn, holding, nodes, project, record, recorded, weightIn } from '../support/record.mjs';

const MB = 1e6;
const HOARD = `
  globalThis.hoard = [];
  function hoardMore() { for (let i = 0; i < 1000; i++) hoard.push(new Array(100).fill(i)); }
  for (;;) { hoardMore(); Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5); }`;

for (const node of nodes)
  describe(`with ${node}`, { concurrency: 2 }, () => {
    const app = ['--', node, 'app.js'];

    test('an ES module is sampled from its first line, and only the program is drawn', async (t) => {
      const { folder } = await recorded(t, { 'app.mjs': holding('build') }, [
        '-o', 'm.folded', '--interval', '256', '--include-freed', '--', node, 'app.mjs']);
      assert.ok(weightIn(folder, 'm.folded', 'build') > 5 * MB);
      assert.doesNotMatch(readFileSync(join(folder, 'm.folded'), 'utf8'), /heapflame-(preload|watcher)|node:inspector/);
      assert.deepEqual(filesIn(folder), ['app.mjs', 'm.folded', 'm.heapprofile']);
    });

    test('freed objects count only with --include-freed', async (t) => {
      const files = { 'app.js': `${holding('churn')} churnResult = null;` };
      const [live, all] = await Promise.all(
        [[], ['--include-freed']].map((more) => recorded(t, files, ['-o', 'm.folded', ...more, ...app])));
      assert.ok(weightIn(live.folder, 'm.folded', 'churn') < MB);
      assert.ok(weightIn(all.folder, 'm.folded', 'churn') > 5 * MB);
    });

    test('garbage gets its rate, its collections and its statement', async (t) => {
      const source = `function decode(text) {
        const label = 'row ' + text.length;
        return text.split(',').length + label.length;
      }
      const text = new Array(5000).fill(1).join();
      for (let i = 0; i < 2000; i++) decode(text);
      for (let i = 0; i < 3; i++) gc();`;
      const { folder, stderr } = await recorded(t, { 'app.js': source }, [
        '-o', 'm.svg', '--include-freed', '--', node, '--expose-gc', '--max-semi-space-size=1', '--no-opt', 'app.js']);
      assert.match(stderr, /the program allocated [\d.]+ MB in [\d.]+ s \([\d.]+ .B a second\)/);
      const [, count, full] = /garbage collections: (\d+) \((\d+) of the whole heap\), which stopped it for [\d.]+ s/.exec(stderr);
      assert.ok(count >= 60 && full >= 3, stderr);
      assert.match(stderr, /1\. .* in decode \(.*app\.js:1\)\n.*allocated at line 3\n/);
      assert.match(readFileSync(join(folder, 'm.svg'), 'utf8'), /Allocated, with what was freed: [\d.]+ MB in/);
    });

    test("the program keeps its streams, arguments and NODE_OPTIONS", async (t) => {
      const folder = project({
        'first.js': `globalThis.first = 'first'; ${holding('early')}`,
        'app.js': `console.log(first, process.argv[2], require('fs').readFileSync(0, 'utf8')); console.error('complaint');`,
      });
      const running = record(t, folder, ['-o', 'm.folded', ...app, '--help'], { NODE_OPTIONS: '-r ./first.js' });
      running.child.stdin.end('input');
      const { stdout, stderr } = await running.ended;
      assert.equal(stdout, 'first --help input\n');
      assert.match(stderr, /^complaint\n(heapflame: .*\n)+$/);
      assert.ok(weightIn(folder, 'm.folded', 'early') > 5 * MB);
    });

    test('through npm start, the program is drawn and npm is not', async (t) => {
      const files = { 'package.json': '{"scripts":{"start":"node app.js"}}', 'app.js': holding('build', 2e4) };
      const env = { PATH: dirname(node) + delimiter + process.env.PATH, npm_config_update_notifier: 'false' };
      const { folder } = await recorded(t, files, ['-o', 'm.folded', '--', 'npm', 'start'], { env });
      assert.ok(weightIn(folder, 'm.folded', 'build') > MB / 2);
      assert.deepEqual(filesIn(folder, /heapprofile/), ['m.heapprofile']);
    });

    test("Node's test runner is left alone, and its tests are recorded", async (t) => {
      const env = { NODE_TEST_CONTEXT: undefined };
      const { folder } = await recorded(t, { 'app.js': holding('build') }, ['-o', 'm.folded', '--', node, '--test', 'app.js'], { env });
      assert.ok(weightIn(folder, 'm.folded', 'build') > 5 * MB);
      assert.deepEqual(filesIn(folder, /heapprofile/), ['m.heapprofile']);
    });

    test('each child and worker gets a file however it ends, and the biggest is drawn', async (t) => {
      const files = {
        'child.js': holding('inChild', 3e5),
        'app.js': `
          const { Worker } = require('worker_threads');
          const { once } = require('events');
          const started = 'require("worker_threads").parentPort.postMessage(0);';
          const worker = (source) => new Worker(source, { eval: true });
          require('child_process').execFileSync(process.execPath, ['child.js']);
          worker(${JSON.stringify(holding('returns'))}).on('exit', async () => {
            const doomed = worker(${JSON.stringify(holding('terminated') + IDLE)} + started);
            await once(doomed, 'message');
            await doomed.terminate();
            await once(worker(${JSON.stringify(holding('busy'))} + started + 'for (;;);'), 'message');
            process.exit();
          });`,
      };
      const { folder, stderr } = await recorded(t, files, ['-o', 'm.folded', ...app]);
      assert.match(stderr, /^(heapflame: .*\n)+$/);
      assert.match(stderr, /draw.* m\.heapprofile .*child\.js/);
      assert.ok(weightIn(folder, 'm.folded', 'inChild') > 15 * MB);
      assert.equal(filesIn(folder, /^m-pid\d+\.heapprofile$/).length, 1);
      const workers = filesIn(folder, /^m-pid\d+-worker\d\.heapprofile$/).map((name) => folded([join(folder, name)]));
      assert.equal(workers.length, 3);
      ['returns', 'terminated', 'busy'].forEach((name, i) => assert.ok(weigh(workers[i], name) > 5 * MB, name));
    });

    test('--duration stops a busy program, even behind a shell', async (t) => {
      const { folder } = await recorded(t, { 'app.js': `${holding('build')} for (;;);` }, [
        '-o', 'm.folded', '--duration', '2s', '--', 'sh', '-c', '"$0" app.js; true', node]);
      assert.ok(weightIn(folder, 'm.folded', 'build') > 5 * MB);
    });

    test('a program that runs out of memory leaves the profile so far', async (t) => {
      const { folder, stderr } = await recorded(t, { 'app.js': HOARD }, [
        '-o', 'm.folded', '--', 'sh', '-c', 'ulimit -c 0; exec "$0" --max-old-space-size=150 app.js', node], { status: 134 });
      assert.match(stderr, /did not save at its end/);
      assert.ok(weightIn(folder, 'm.folded', 'hoardMore') > 10 * MB);
    });

    test('--near-heap-limit draws what held the heap', async (t) => {
      const { folder } = await recorded(t, { 'app.js': HOARD }, [
        '-o', 'm.folded', '--near-heap-limit', '--', 'sh', '-c', 'ulimit -c 0; exec "$0" --max-old-space-size=24 app.js', node],
        { status: 134 });
      assert.ok(weightIn(folder, 'm.folded', 'hoard') > 10 * MB);
      assert.equal(statSync(join(folder, 'm.heapsnapshot')).mode & 0o777, 0o600);
    });

    test('--timeline has stacks and times, and lasts as long as the program has work', async (t) => {
      const source = `
        console.log('idle handles do not count'); require('dgram').createSocket('udp4');
        const wait = () => new (require('worker_threads').Worker)('setTimeout(() => {}, 600)', { eval: true });
        require('child_process').exec('sleep 0.6', () => wait().on('exit', () => { ${holding('build', 5e4)} }));`;
      const { folder } = await recorded(t, { 'app.js': source }, ['-o', 'm.folded', '--timeline', ...app]);
      assert.ok(JSON.parse(readFileSync(join(folder, 'm.heaptimeline'), 'utf8')).samples.length > 0);
      assert.ok(weightIn(folder, 'm.folded', 'build') > MB);
      assert.deepEqual(filesIn(folder, /^m\./), ['m.folded', 'm.heaptimeline']);
    });

    test('a series of a leaking program ends with its holder and status 1', async (t) => {
      const { folder, stdout } = await recorded(t, { 'app.js': LEAK }, ['--snapshots', 3, '--every', '500ms', ...app], { status: 1 });
      assert.match(stdout, /sessions/);
      const files = filesIn(folder, /^(?!app)/);
      assert.deepEqual(files, [...[1, 2, 3].map((n) => `memory.${n}.heapsnapshot`), 'memory.memory.csv']);
      for (const name of files) assert.equal(statSync(join(folder, name)).mode & 0o777, 0o600);
    });

    test("a series of an idle program is clean: the preload's memory is no leak", async (t) => {
      const { folder } = await recorded(t, { 'app.js': IDLE }, ['-o', 'm.json', '--snapshots', 3, '--every', '200ms', ...app]);
      assert.equal(JSON.parse(readFileSync(join(folder, 'm.json'), 'utf8')).verdict, 'clean');
    });
  });

describe('outputs', { concurrency: 2 }, () => {
  const files = { 'app.js': holding('build') };
  const app = ['--', process.execPath, 'app.js'];

  test('no recording is overwritten, nor the page that nobody named', async (t) => {
    const earlier = { 'memory.heapprofile': 'first', 'memory-2.html': 'second', 'm.1.heapsnapshot': 'third' };
    const { folder } = await recorded(t, { ...files, ...earlier }, app);
    assert.match(readFileSync(join(folder, 'memory-3.html'), 'utf8'), /^<!doctype html/i);
    await record(t, folder, ['-o', 'm.svg', ...app]).ended;
    assert.deepEqual(filesIn(folder, /heapprofile/), ['m-2.heapprofile', 'memory-3.heapprofile', 'memory.heapprofile']);
    assert.match(run(['record', '-o', 'memory.heapprofile', ...app], { cwd: folder, status: 2 }).stderr, /earlier recording/);
    for (const [name, text] of Object.entries(earlier)) assert.equal(readFileSync(join(folder, name), 'utf8'), text);
  });

  test('-o may name the recording itself', async (t) => {
    const { folder } = await recorded(t, { 'app.js': '' }, ['-o', 'end.heapsnapshot', ...app]);
    assert.deepEqual(filesIn(folder), ['app.js', 'end.heapsnapshot']);
    assert.ok(JSON.parse(readFileSync(join(folder, 'end.heapsnapshot'), 'utf8')).nodes.length > 0);
  });

  test('a series is rendered as one page, beside its verdict', async (t) => {
    const args = ['-o', 'm.html', '--snapshots', 3, '--every', '400ms', ...app];
    const { folder, stdout } = await recorded(t, { 'app.js': LEAK }, args, { status: 1 });
    assert.match(stdout, /sessions/);
    assert.match(readFileSync(join(folder, 'm.html'), 'utf8'), /sessions/);
  });

  test('a smaller --interval gives more samples', async (t) => {
    const count = async (interval) => {
      const { folder } = await recorded(t, files, ['-o', 'm.heapprofile', '--interval', interval, ...app]);
      return JSON.parse(readFileSync(join(folder, 'm.heapprofile'), 'utf8')).samples.length;
    };
    assert.ok((await count('1kB')) > 10 * (await count('100kB')));
  });

  test('memory that was freed before the end is kept as the peak', async (t) => {
    const source = `${holding('build', 1e6)} 
      const fs = require('fs');
      const isLarge = (name) => name.endsWith('.checkpoint') && fs.readFileSync(name, 'utf8').match(/"size"/g)?.length > 600;
      const timer = setInterval(() => fs.readdirSync('.', { recursive: true }).some(isLarge) && (clearInterval(timer), (buildResult = null)), 10);`;
    const { folder, stderr } = await recorded(t, { 'app.js': source }, ['-o', 'm.html', ...app]);
    assert.match(stderr, /m\.peak\.heapprofile/);
    assert.match(stderr, /the page shows the most that was seen alive/);
    assert.match(stderr, /1\. [\d.]+ MB .* in .*app\.js/);
    assert.ok(weigh(folded([join(folder, 'm.peak.heapprofile')]), 'build') > 10 * MB);
  });

  test('odd folder names reach Node intact, and nothing is left behind', async (t) => {
    const odd = 'a "b\\ é';
    const folder = project({ ...files, [`${odd}/package.json`]: '{"type":"module"}' });
    const args = ['-o', `${odd}/-m.folded`, '--near-heap-limit', ...app];
    const { status, stderr } = await record(t, folder, args, { TMPDIR: join(folder, odd) }).ended;
    assert.equal(status, 0, stderr);
    assert.deepEqual(filesIn(join(folder, odd)), ['-m.folded', '-m.heapprofile', 'package.json']);
  });

  test('--open hands the output to the browser', async (t) => {
    const folder = project({ ...files, browser: '#!/bin/sh\ncp "$1" seen.svg\n' });
    chmodSync(join(folder, 'browser'), 0o755);
    await record(t, folder, ['-o', 'm.svg', '--open', ...app], { BROWSER: './browser' }).ended;
    assert.match(readFileSync(join(folder, 'seen.svg'), 'utf8'), /build/);
  });

  test('it says why nothing was recorded', async (t) => {
    const why = async (status, ...command) => {
      const { folder, stderr } = await recorded(t, {}, ['--', ...command], { status });
      assert.deepEqual(filesIn(folder), []);
      return stderr;
    };
    assert.match(await why(2, 'no-such-program'), /cannot run 'no-such-program'/);
    assert.match(await why(2, 'server.mjs'), /the program that runs this script/);
    assert.match(await why(2, 'PORT=80', 'node'), /variable before heapflame/);
    assert.match(await why(2, 'npm start'), /without quotes/);
    assert.match(await why(2, 'localhost:3000'), /whole URL/);
    assert.match(await why(2, 'true'), /ran no Node program.*\n.*container/);
    assert.match(await why(7, 'sh', '-c', 'exit 7'), /failed with status 7, and ran no Node program/);
    const killed = 'require("child_process").execSync("kill -9 " + process.pid)';
    assert.match(await why(137, process.execPath, '-e', killed), /was killed/);
  });

  test('wrong usage is refused before the program runs', () => {
    const cwd = project({ 'out/file': '' });
    const complaint = (...args) => run(['record', ...args, '--', 'touch', 'ran'], { cwd, status: 2 }).stderr;
    assert.match(run(['record'], { cwd, status: 2 }).stderr, /nothing to record/);
    assert.match(complaint('-o', 'm.png'), /no format ends like m\.png/);
    assert.match(complaint('-o', 'missing/m.svg'), /missing.*cannot write/);
    assert.match(complaint('-o', 'out'), /is a folder/);
    assert.match(complaint('--every', '1s'), /needs --snapshots/);
    assert.match(complaint('--snapshots', '0'), /1 or more/);
    assert.match(complaint('--interval', '0'), /from 1 byte/);
    assert.match(complaint('--timeline', '--include-freed'), /for sampling/);
    assert.match(complaint('--inspect', 'x:1'), /only one of/);
    assert.deepEqual(filesIn(cwd), ['out']);
  });

  test('the help warns of what a snapshot costs', () => {
    assert.match(run(['record', '--help']).stdout, /stops the program for about 5 s[^]*11 times the heap/);
  });
});
