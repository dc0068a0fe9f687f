// What heapflame evaluates in a program's main thread. The whole text is sent with each call, so it requires no other
// script of ours, and keeps its state on `process`.
'use strict';

const GUARD = Symbol.for('heapflame-guard');
const VISITS = Symbol.for('heapflame-visits');
const GUARD_MS = 3000;

/** @type {any} */
const node = globalThis.process;
const isDeno = 'Deno' in globalThis;
/** Before Node 20.16, an ES module has neither way. @param {string} name @returns {any} */
const load = (name) => node.getBuiltinModule?.(name) ?? node.mainModule?.require(name);
/** @param {symbol} key @param {unknown} value */
const keep = (key, value) => Object.defineProperty(node, key, { value, configurable: true });

/** V8 counts the young generation in its limit, but dies when the old one is full. */
function heapLimit() {
  const flags = [node.env.NODE_OPTIONS, ...node.execArgv].join(' ');
  const last = (/** @type {RegExp} */ flag) => Number(flag.exec(flags)?.[1]);
  const percentage = last(/.*--max.old.space.size.percentage[= ]([0-9.]+)/);
  if (percentage) return (percentage / 100) * Math.min(load('os')?.totalmem(), node.constrainedMemory?.() || Infinity);
  return last(/.*--max.old.space.size=([0-9]+)/) * 2 ** 20 || load('v8')?.getHeapStatistics().heap_size_limit;
}

/** The inspector answers before Node has set `process` up. */
function describe() {
  if (isDeno) return { pid: node?.pid };
  if (!node?.execArgv) return { isBooting: Boolean(node) || !('setTimeout' in globalThis) };
  return { pid: node.pid, script: node.argv[1], node: node.execPath, heapLimit: heapLimit() };
}

const describeTab = () => ({ heapLimit: /** @type {any} */ (performance).memory.jsHeapSizeLimit });

const measure = () => ({ ...node.memoryUsage(), room: node.availableMemory?.() });

/** For a forecast. A container's files in the page cache count against `availableMemory`, though they give way. */
const measureForPoll = () => ({
  ...node.memoryUsage(),
  heapResident: load('v8')?.getHeapStatistics().total_physical_size,
  room: Math.min(load('os')?.freemem(), (node.constrainedMemory?.() || Infinity) - node.memoryUsage.rss()),
});

/** Says whether the process is a server, and how many clients it had since the last call. */
function takeVisits() {
  if (!node[VISITS]) {
    const visits = { count: 0, listener: () => visits.count++ };
    load('diagnostics_channel').subscribe('net.server.socket', visits.listener);
    keep(VISITS, visits);
  }
  const servers = node._getActiveHandles().filter((/** @type {any} */ handle) => typeof handle?._connections === 'number');
  const visits = servers.reduce((/** @type {number} */ sum, /** @type {any} */ server) => sum + server._connections, node[VISITS].count);
  node[VISITS].count = 0;
  return { servers: servers.length, visits };
}

/**
 * `_debugEnd` is what inspector.close() calls. It waits until heapflame has disconnected.
 * @param {number} debugPort Where SIGUSR1 is to open the inspector the next time.
 */
const closeInspector = (debugPort) => void setTimeout(() => (node._debugEnd(), (node.debugPort = debugPort)), 100).unref();

/** Frees the inspector's port for another process. The next SIGUSR1 opens it on any port. */
const vacatePort = () => (closeInspector(0), { debugPort: node.debugPort });

/** Undoes all of the above. @param {unknown} closes Whether heapflame opened the inspector. */
function leave(closes) {
  if (!node) return;
  if (node[VISITS]) load('diagnostics_channel').unsubscribe('net.server.socket', node[VISITS].listener);
  delete node[VISITS];
  if (!closes || !node[GUARD]) return;
  clearInterval(node[GUARD].timer);
  closeInspector(node[GUARD].debugPort);
  delete node[GUARD];
}

/**
 * Closes the inspector if heapflame is killed. Gives the id of the heapflame that opened it, if any did.
 * @param {number} heapflame Its process id.
 * @param {number} pid This process's, if heapflame opened the inspector. From another pid namespace, it cannot be seen.
 * @param {number} debugPort To put back, or -1.
 */
function guard(heapflame, pid, debugPort) {
  function check() {
    try {
      if (node.pid === pid) node.kill(heapflame, 0);
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code === 'ESRCH') leave(true);
    }
  }
  if (pid && !node[GUARD])
    keep(GUARD, { heapflame, debugPort: debugPort < 0 ? node.debugPort : debugPort, timer: setInterval(check, GUARD_MS).unref() });
  return { heapflame: node[GUARD]?.heapflame };
}

module.exports = { describe, describeTab, guard, isDeno, leave, measure, measureForPoll, takeVisits, vacatePort };
