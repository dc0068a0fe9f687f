// Builds heap snapshots of any shape, laid out as V8 writes them.
const nodeTypes = [
  'hidden', 'array', 'string', 'object', 'code', 'closure', 'regexp', 'number', 'native', 'synthetic',
  'concatenated string', 'sliced string', 'symbol', 'bigint', 'object shape',
];
const edgeTypes = ['context', 'element', 'property', 'internal', 'hidden', 'shortcut', 'weak'];
const meta = {
  node_fields: ['type', 'name', 'id', 'self_size', 'edge_count', 'trace_node_id', 'detachedness'],
  node_types: [nodeTypes],
  edge_fields: ['type', 'name_or_index', 'to_node'],
  edge_types: [edgeTypes],
  trace_function_info_fields: ['function_id', 'name', 'script_name', 'script_id', 'line', 'column'],
  trace_node_fields: ['id', 'function_info_index', 'count', 'size', 'children'],
  sample_fields: ['timestamp_us', 'last_assigned_id'],
  location_fields: ['object_index', 'script_id', 'line', 'column'],
};
const width = meta.node_fields.length;

export const idOf = (node) => 2 * node + 1;

// Nodes are numbers. It starts with a root, `gcRoots` and `global`.
export class Snapshot {
  #strings = new Map([['', 0]]);
  #nodes = [];
  #edges = [];
  #locations = [];
  #functions = [];
  #traceTree = [];

  constructor() {
    const root = this.node('synthetic', '', 0);
    this.gcRoots = this.node('synthetic', '(GC roots)', 0);
    this.global = this.node('object', 'global');
    this.link(root, 'element', { 1: this.gcRoots });
    this.link(root, 'shortcut', { global: this.global });
  }

  string(text) {
    if (!this.#strings.has(text)) this.#strings.set(text, this.#strings.size);
    return this.#strings.get(text);
  }

  node(type, name, size = 32, { trace = 0, detachedness = 0 } = {}) {
    const node = this.#edges.push([]) - 1;
    this.#nodes.push(nodeTypes.indexOf(type), this.string(name), idOf(node), size, 0, trace, detachedness);
    return node;
  }

  edge(from, type, name, to) {
    const label = type === 'element' || type === 'hidden' ? Number(name) : this.string(String(name));
    this.#edges[from].push(edgeTypes.indexOf(type), label, to * width);
  }

  // Adds an edge for each member of `targets`, and returns `from`.
  link(from, type, targets) {
    for (const [name, to] of Object.entries(targets)) this.edge(from, type, name, to);
    return from;
  }

  object(name, properties = {}) {
    return this.link(this.node('object', name), 'property', properties);
  }

  internal(type, name, fields = {}) {
    return this.link(this.node(type, name), 'internal', fields);
  }

  weakPair(table, key, value) {
    const name = `part of key (Key @${idOf(key)}) -> value (Value @${idOf(value)}) pair in WeakMap (table @${idOf(table)})`;
    this.edge(key, 'internal', `1 / ${name}`, value);
    this.edge(table, 'internal', `2 / ${name}`, value);
  }

  place(node, line, scriptId = 7) {
    this.#locations.push([node * width, scriptId, line, 4]);
    return node;
  }

  // One allocation stack, outermost first. The frame at index i has the trace i + 1.
  stack(names) {
    this.#functions = names.map((name, i) => [i, this.string(name), this.string('/app/main.js'), 7, i, 1]);
    this.#traceTree = names.reduceRight((children, _, i) => [i + 1, i, 2, 64, children], []);
  }

  // The file's text, a row on each line.
  toString() {
    const lines = (rows) => `[${rows.join('\n,')}]`;
    const rowsOf = (numbers, length) =>
      Array.from({ length: numbers.length / length }, (_, i) => numbers.slice(i * length, (i + 1) * length).join());
    this.#edges.forEach((edges, node) => (this.#nodes[node * width + 4] = edges.length / 3));
    const edges = this.#edges.flatMap((numbers) => rowsOf(numbers, 3));
    return `{"snapshot":${JSON.stringify({ meta, node_count: this.#edges.length, edge_count: edges.length })},
"nodes":${lines(rowsOf(this.#nodes, width))},
"edges":${lines(edges)},
"trace_function_infos":${lines(this.#functions)},
"trace_tree":${JSON.stringify(this.#traceTree)},
"samples":${lines(this.#functions.slice(0, 3).map((_, i) => [1000 * i, 60 * i + 1]))},
"locations":${lines(this.#locations)},
"strings":${lines([...this.#strings.keys()].map((text) => JSON.stringify(text)))}}`;
  }
}

// A small program's heap with one of everything, whose holders have `age` entries each.
// `name` may replace each name that a program chooses.
export function program(age, name = (text) => text) {
  const s = new Snapshot();
  const text = (contents, size) => s.node('string', contents, size);
  const path = text(`/app/${name('main')}.js`);
  const script = s.internal('code', `/app/${name('main')}.js`, { name: path, source: text('let a;\nlet b;') });
  const realm = s.internal('hidden', 'system / NativeContext', { global_object: s.global, extension: s.global });
  const scope = (previous, variables, owner) => {
    const info = s.internal('code', 'system / ScopeInfo');
    if (owner) s.link(owner, 'internal', { name_or_scope_info: info });
    return s.link(s.internal('object', 'system / Context', { previous, scope_info: info }), 'context', variables);
  };
  const shared = (title) => s.internal('code', title, { script_or_debug_info: script });
  const closure = (title, context, line) => s.place(s.internal('closure', title, { shared: shared(title), context }), line);
  const collection = (title) => {
    const table = s.internal('array', '');
    return [s.internal('object', title, { table }), table];
  };

  const [sessions, sessionTable] = collection('Map');
  const [weak, weakTable] = collection('WeakMap');
  const elements = s.internal('array', '(object elements)');
  const listeners = s.internal('object', 'Array', { elements });
  const queue = s.object(name('Queue'));
  const top = scope(realm, { sessions, [name('weak')]: weak, [name('queue')]: queue }, shared(''));
  const start = closure(name('start'), top, 1);
  const bindings = s.internal('array', '(bound arguments)');
  const bound = s.internal('closure', 'native_bind', { bound_function: start, bound_this: queue, bindings });
  s.link(bound, 'shortcut', { bound_argument_0: sessions });
  const exports = s.object('Object', { [name('start')]: start, bound, _events: s.object('Object', { data: listeners }) });
  const main = s.object('Module', { id: text('.'), filename: path, exports });
  const prototype = s.object('Object', { constructor: closure(name('Session'), top, 5) });
  const map = s.internal('object shape', 'system / Map', { prototype, descriptors: s.node('array', '(map descriptors)') });

  const big = text(name('a long text'), 9000);
  const rope = s.internal('concatenated string', '(concatenated string)', { first: text('a', 24), second: text('a', 24) });
  const buffer = s.internal('object', 'ArrayBuffer', { backing_store: s.node('native', 'system / JSArrayBufferData', 4096) });
  const generator = s.internal('object', 'Generator', {
    function: start,
    receiver: queue,
    parameters_and_registers: s.internal('array', '', { 0: s.object('Job') }),
  });
  const reaction = s.internal('hidden', 'system / PromiseReaction', { fulfill_handler: closure('', scope(top, { generator }), 9) });
  const element = s.node('native', '<div id="list">', 80, { detachedness: 2 });
  s.link(element, 'element', { 1: s.node('native', 'Text'), 2: s.node('native', 'InternalNode') });
  s.link(s.global, 'property', {
    process: s.object('process', { mainModule: main }),
    [name('slice')]: s.internal('sliced string', '(sliced string)', { parent: big }),
    bytes: s.internal('object', 'Uint8Array', { buffer }),
    promise: s.internal('object', 'Promise', { reactions_or_result: reaction }),
    timer: s.object('Timeout', { _onTimeout: start, _repeat: s.internal('number', 'heap number', { value: text('1.5') }) }),
    '<symbol key>': s.node('symbol', 'symbol'),
    pattern: s.node('regexp', name('a+')),
    rope,
    element,
  });
  const cell = s.internal('hidden', 'system / Cell', { value: s.node('bigint', 'bigint') });
  const esModule = s.internal('hidden', 'system / SourceTextModule', { code: generator, regular_exports: cell });
  const handles = s.internal('synthetic', '(Global handles)', { '1 / realm': realm, 2: esModule });
  const stack = s.internal('synthetic', '(Stack roots)', { 1: s.object(name('Request')) });
  s.link(s.gcRoots, 'element', { 1: handles, 2: stack });
  s.link(handles, 'weak', { 3: s.object('OnlyWeaklyHeld') });
  s.stack(['(root)', name('start'), name('remember')]);
  s.object('Unreachable', { exports });

  for (let i = 0, last = queue; i < age; i++) {
    const session = s.place(s.node('object', name('Session'), 40000, { trace: 3 }), 5);
    s.link(s.link(session, 'internal', { map }), 'property', { __proto__: prototype });
    s.link(sessionTable, 'internal', { [3 + 3 * i]: text(`key ${i}`), [4 + 3 * i]: session });
    s.weakPair(weakTable, session, s.node('object', 'Value', 30000));
    const listener = closure(name('onData'), scope(top, { [name('body')]: text(name('body'), 60000) }), 12);
    s.link(listeners, 'element', { [i]: listener });
    s.link(elements, 'internal', { [i]: listener });
    const link = s.link(s.node('object', 'Link', 50000, { trace: 2 }), 'property', { previous: last });
    s.link(last, 'property', { next: link });
    last = link;
  }
  return s;
}
