// `heapflame record --inspect`, against real Node, Deno and Chromium.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { totalmem } from 'node:os';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { root } from '../support/heapflame.mjs';
import { IDLE, LEAK, READY, diagnose, filesIn, holding, knows, nodes, project, record, start, until, weightIn } from '../support/record.mjs';

const MB = 1e6;
const LISTENING = /listening on (ws:\/\/(127\.0\.0\.1:(\d+))\/\S+)\s/;
// Works when it is given a line, and then says so.
const ON_DEMAND = `process.stdin.on('data', () => { ${holding('build')} console.log('built'); });`;

async function inspected(t, command, flags, source) {
  const folder = project({ 'app.js': source });
  const program = start(t, command, [...flags, 'app.js'], { cwd: folder });
  const [, url, address, port] = await program.prints(LISTENING);
  return { folder, program, url, address, port };
}

async function assertStillWorks(program) {
  program.output.stdout = '';
  program.child.stdin.write('\n');
  await program.prints(/built/);
}

for (const node of nodes)
  describe(`with ${node}`, { concurrency: 2 }, () => {
    const listening = async (t, source, ...flags) => {
      const found = await inspected(t, node, ['--inspect=127.0.0.1:0', ...flags], source + READY);
      await found.program.prints(/ready/);
      return found;
    };

    test('--inspect-brk is resumed, sampled to its end, and let go', async (t) => {
      const { folder, program, port } = await inspected(t, node, ['--inspect-brk=127.0.0.1:0'], holding('build'));
      const { status, stderr } = await record(t, folder, ['--inspect', `localhost:${port}`, '-o', 'm.folded']).ended;
      assert.equal(status, 0, stderr);
      assert.ok(weightIn(folder, 'm.folded', 'build') > 5 * MB);
      assert.equal((await program.ended).status, 0);
    });

    test('after SIGUSR1, Ctrl-C ends the recording and leaves the program running', async (t) => {
      const folder = project({ 'app.js': ON_DEMAND + READY });
      const program = start(t, node, ['--inspect-port=127.0.0.1:0', 'app.js'], { cwd: folder });
      await program.prints(/ready/);
      program.child.kill('SIGUSR1');
      const [, , address] = await program.prints(LISTENING);
      const recording = record(t, folder, ['--inspect', address, '-o', 'm.folded']);
      await recording.prints(/sampling/);
      await assertStillWorks(program);
      recording.child.kill('SIGINT');
      assert.equal((await recording.ended).status, 0);
      assert.ok(weightIn(folder, 'm.folded', 'build') > 5 * MB);
      await assertStillWorks(program);
    });

    test('a series uses one connection, and ends with the verdict', async (t) => {
      const { folder, program, url } = await listening(t, LEAK + ON_DEMAND);
      const { status, stdout, stderr } = await record(t, folder, ['--inspect', url, '--snapshots', 3, '--every', '400ms']).ended;
      assert.equal(status, 1, stderr);
      assert.match(stdout, /sessions/);
      assert.equal(program.output.stderr.match(/Debugger attached/g).length, 1);
      assert.equal(statSync(join(folder, 'memory.3.heapsnapshot')).mode & 0o777, 0o600);
      await assertStillWorks(program);
    });

    test('--timeline draws the stacks of live objects', async (t) => {
      const { folder, address } = await listening(t, LEAK);
      const args = ['--inspect', address, '--timeline', '--duration', '500ms', '-o', 'm.folded'];
      const { status, stderr } = await record(t, folder, args).ended;
      assert.equal(status, 0, stderr);
      assert.ok(weightIn(folder, 'm.folded', 'remember') > 5e4);
    });

    test('--near-heap-limit catches a growing heap', async (t) => {
      const source = `process.stdin.on('data', () => { ${LEAK} });`;
      const { folder, program, address } = await listening(t, source, '--max-old-space-size=32');
      const recording = record(t, folder, ['--inspect', address, '--near-heap-limit', '-o', 'm.heapsnapshot']);
      await recording.prints(/sampling/);
      program.child.stdin.write('\n');
      const { status, stderr } = await recording.ended;
      assert.equal(status, 0, stderr);
      assert.ok(JSON.parse(readFileSync(join(folder, 'm.heapsnapshot'), 'utf8')).snapshot.node_count > 8e4);
    });

    test('--near-heap-limit knows the limit of a program that has not started, also as a percentage', async (t) => {
      const percentage = `--max-old-space-size-percentage=${(100 * 40 * 2 ** 20) / Math.min(totalmem(), process.constrainedMemory() || Infinity)}`;
      const limit = knows(node, '--max-old-space-size-percentage') ? percentage : '--max-old-space-size=40';
      const source = 'const kept = []; setInterval(() => kept.push(new Array(2e4).fill(0)), 10);';
      const { folder, address } = await inspected(t, node, ['--inspect-brk=127.0.0.1:0', limit], source);
      const { stderr } = await record(t, folder, ['--inspect', address, '--near-heap-limit', '-o', 'm.folded']).ended;
      assert.ok(weightIn(folder, 'm.folded', 'kept') > 15 * MB, stderr);
    });

    test('an inspector that lists nothing is reached by its URL', async (t) => {
      const { folder, address, url } = await listening(t, IDLE, '--inspect-publish-uid=stderr');
      const attach = (where) => record(t, folder, ['--inspect', where, '--duration', '0', '-o', 'm.heapprofile']).ended;
      assert.match((await attach(address)).stderr, /Give the whole ws:\/\/ URL/);
      assert.equal((await attach(url)).status, 0);
    });

    test('a program that dies halfway through a snapshot leaves the whole ones and no part', async (t) => {
      const { folder, program, port } = await listening(t, IDLE);
      // This relay kills the program once a part of the second snapshot has passed.
      let passedBytes = 0;
      const relay = createServer((client) => {
        const inspector = connect(Number(port), '127.0.0.1');
        for (const socket of [client, inspector]) socket.on('error', () => {});
        client.pipe(inspector).pipe(client);
        inspector.on('data', (bytes) => {
          if (!recording.output.stderr.includes('snapshot 2') || (passedBytes += bytes.length) < MB) return;
          program.child.kill('SIGKILL');
          inspector.destroy();
          client.end();
        });
      }).listen(0, '127.0.0.1');
      t.after(() => relay.close());
      await once(relay, 'listening');
      const args = ['--inspect', relay.address().port, '--snapshots', 3, '--every', '10ms', '-o', 'm.heapsnapshot'];
      const recording = record(t, folder, args);
      const { status, stderr } = await recording.ended;
      assert.equal(status, 2);
      assert.match(stderr, /went away during a snapshot/);
      assert.deepEqual(filesIn(folder), ['app.js', 'm.heapsnapshot']);
      assert.ok(JSON.parse(readFileSync(join(folder, 'm.heapsnapshot'), 'utf8')).nodes.length > 0);
    });

    test('a program that is blocked in native code times out', async (t) => {
      const { folder, address } = await listening(t, `${READY} require('fs').readFileSync(0);`);
      const { status, stderr } = await record(t, folder, ['--inspect', address, '--timeout', '1s']).ended;
      assert.equal(status, 2);
      assert.match(stderr, /timed out: no answer for 1 s/);
    });
  });

const deno = join(root, `node_modules/@deno/linux-${process.arch}-glibc/deno`);
test('Deno is resumed, sampled to its end, and let go', async (t) => {
  const { folder, program, address } = await inspected(t, deno, ['run', '--inspect-brk=127.0.0.1:0'], holding('build'));
  const { status, stderr } = await record(t, folder, ['--inspect', address, '-o', 'm.folded']).ended;
  assert.equal(status, 0, stderr);
  assert.ok(weightIn(folder, 'm.folded', 'build') > 2 * MB);
  assert.equal((await program.ended).status, 0);
});

test('Chromium', async (t) => {
  const folder = project({
    'shop.html': `<title>Shop</title><script>window.process = { pid: 1, env: {} }; ${LEAK}</script>`,
    'mail.html': `<title>Mail</title><script>const drafts = [];
      setInterval(function save() { drafts.push(new Array(1000).fill(0)); }, 20);</script>`,
    'news.html': '<title>News</title>',
  });
  const browser = start(t, process.env.CHROMIUM ?? 'chromium', [
    '--headless', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-background-networking',
    '--disable-component-update', '--disable-sync', '--disable-background-timer-throttling',
    ...(process.getuid() === 0 ? ['--no-sandbox'] : []),
    `--user-data-dir=${project()}`, '--remote-debugging-port=0', pathToFileURL(join(folder, 'news.html'))]);
  const [, browserUrl, address] = await browser.prints(LISTENING);
  const ask = (path, method) => fetch(`http://${address}/json/${path}`, { method }).then((reply) => reply.text());
  const { id } = JSON.parse(await ask(`new?${pathToFileURL(join(folder, 'shop.html'))}`, 'PUT'));
  await until(async () => /"Shop"[^]*"News"|"News"[^]*"Shop"/.test(await ask('list')));
  const attach = (...args) => record(t, folder, ['--inspect', address, ...args]);

  await t.test('with several tabs, it lists them', async () => {
    const { status, stderr } = await attach().ended;
    assert.equal(status, 2);
    assert.match(stderr, new RegExp(`--target[^]*${id} +Shop`));
    assert.match(stderr, /News/);
  });

  await t.test("so it does for the browser's own URL", async () => {
    const { status, stderr } = await record(t, folder, ['--inspect', browserUrl]).ended;
    assert.equal(status, 2);
    assert.match(stderr, new RegExp(`--target[^]*${id} +Shop`));
  });

  await t.test("a port that has only the browser's WebSocket leads to the tab", async (inner) => {
    const [host, port] = address.split(':');
    const only = createServer((client) => client.on('error', () => {}).once('data', (head) => {
      if (!String(head).startsWith('GET /devtools/browser ')) return client.end('HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n');
      const upstream = connect(Number(port), host).on('error', () => {});
      upstream.write(String(head).replace('/devtools/browser', new URL(browserUrl).pathname));
      client.pipe(upstream).pipe(client);
    })).listen(0, '127.0.0.1');
    inner.after(() => only.close());
    await once(only, 'listening');
    const { status, stderr } = await record(t, folder, ['--inspect', only.address().port, '--target', 'Shop', '--snapshots', 1, '-o', 'only.folded']).ended;
    assert.equal(status, 0, stderr);
    assert.ok(weightIn(folder, 'only.folded', 'sessions') > 0);
  });

  await t.test('a page that defines `process` is not taken for Node', async () => {
    const { status, stderr } = await attach('--target', id, '--near-heap-limit', '--duration', '300ms', '-o', 'near.folded').ended;
    assert.equal(status, 0, stderr);
  });

  await t.test('the tab that --target names is sampled', async () => {
    const { status, stderr } = await attach('--target', 'shop.html', '--duration', '1s', '-o', 'm.folded').ended;
    assert.equal(status, 0, stderr);
    assert.ok(weightIn(folder, 'm.folded', 'remember') > 1e5);
  });

  await t.test("a series finds the tab's leak", async () => {
    const { status, stdout, stderr } = await attach('--target', id, '--snapshots', 3, '--every', '500ms').ended;
    assert.equal(status, 1, stderr);
    assert.match(stdout, /sessions/);
  });

  await t.test('a tab that closes ends the recording', async () => {
    const recording = attach('--target', 'News', '-o', 'closed.folded');
    await recording.prints(/sampling/);
    await ask(`close/${JSON.parse(await ask('list')).find(({ title }) => title === 'News').id}`);
    const { status, stderr } = await recording.ended;
    assert.equal(status, 2);
    assert.match(stderr, /went away/);
  });

  await t.test("diagnose traces a tab's leak", async () => {
    await ask(`new?${pathToFileURL(join(folder, 'mail.html'))}`, 'PUT');
    await ask(`close/${id}`);
    await until(async () => /"Mail"/.test(await ask('list')));
    const args = ['--inspect', address, '--target', 'Mail', '--trace', '--format', 'json'];
    const { status, stdout, stderr } = await diagnose(t, folder, args).ended;
    assert.equal(status, 1, stderr);
    const [{ grows_at: place, evidence }] = JSON.parse(stdout).leaks;
    assert.deepEqual([evidence, place.file, place.line, place.function], ['traced', 'mail.html', 2, 'save']);
  });
});
