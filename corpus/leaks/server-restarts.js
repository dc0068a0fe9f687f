'use strict';
// A restarted server is given the old one, to take over its port. Its options keep that, and so all the servers before it.
const { run, text, FIXED } = require('./lib/harness');

class Router { routes = Array.from({ length: 500 }, (_, i) => ({ path: text(200, i) })); }
class Watcher { files = new Set(); }
class Logger { lines = []; }
class Resolver { cache = new Map(); }
class Graph { modules = new Map(); }
class Bundler { chunks = []; }
class Clients { all = new Set(); }
class Plugins { hooks = []; }

function createServer(options) {
  const parts = [Router, Watcher, Logger, Resolver, Graph, Bundler, Clients, Plugins].map((Part) => new Part());
  const port = options.replaces?.port() ?? 3000;
  if (FIXED) options.replaces = undefined;
  return {
    port: () => port,
    host: () => options.host,
    route: () => parts[0],
    watch: () => parts[1],
    log: () => parts[2],
    resolve: () => parts[3],
    graph: () => parts[4],
    bundle: () => parts[5],
    clients: () => parts[6],
    plugins: () => parts[7],
  };
}

let server;

function restart() {
  server = createServer({ host: 'localhost', replaces: server });
}

run({ warmup: 2, rounds: 4, round: restart });
