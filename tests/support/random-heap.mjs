// Seeded random snapshots with everything that DevTools has a rule for.
const NODE_TYPES = ['hidden', 'array', 'string', 'object', 'code', 'closure', 'regexp', 'number', 'native', 'synthetic',
  'concatenated string', 'sliced string', 'symbol', 'bigint', 'object shape'];
const EDGE_TYPES = ['context', 'element', 'property', 'internal', 'hidden', 'shortcut', 'weak'];
const NODE_FIELDS = ['type', 'name', 'id', 'self_size', 'edge_count', 'trace_node_id', 'detachedness'];
const NAMES = {
  object: ['Object', 'Object', 'Object', 'Array', 'Item', 'Entry'],
  native: ['<div class="a">', '<p>', 'Text', 'system / JSArrayBufferData', 'system / ExternalStringData'],
  hidden: ['system / NativeContext', 'system'],
  array: ['(map descriptors)', '(object elements)'],
  synthetic: ['(GC roots)', '(Document DOM trees)'],
};
const PROPERTIES = ['a', 'b', 'c', '__proto__', 'x,y', 'q"', 'long'.repeat(29)];
export const DATA_KEYS = /"x,y"|"q\\""|(long){29}/g; // as DevTools spells those that heapflame hides
const FIELDS = ['elements', 'sloppy_function_map', '4', '5', 'map'];

// Gives whole numbers below a limit (Park and Miller's generator).
export function seeded(seed) {
  let state = (seed * 48271 + 11) % 2147483647;
  return (limit) => (state = (state * 48271) % 2147483647) % limit;
}

// Adds `count` nodes, and edges among all the nodes. The first node is the root.
export function grow(nodes, count, below) {
  const pick = (choices) => choices[below(choices.length)];
  if (nodes.length === 0) nodes.push({ type: 'synthetic', name: '', id: 1, size: 0, edges: [] });
  for (let i = 0; i < count; i++) {
    const type = pick(['object', 'object', 'native', pick(NODE_TYPES), pick(NODE_TYPES)]);
    const name = pick(NAMES[type] ?? ['name']);
    const states = name.startsWith('system') ? [1] : [0, 0, 0, 1, 2]; // V8's own natives are never detached
    nodes.push({
      type,
      name,
      id: nodes.at(-1).id + 2,
      size: below(8) ? below(1000) : 0,
      detachedness: type === 'native' ? pick(states) : 0,
      line: below(3),
      edges: [],
    });
  }
  for (let left = 3 + below(4 * count); left > 0; left--) {
    const [from, key] = [left <= 3 ? nodes[0] : pick(nodes), pick(nodes)];
    const to = pick(nodes.slice(1)); // DevTools can fail on an edge to the root
    const type = pick([...EDGE_TYPES, 'property', 'property', 'internal', 'pair']);
    if (type === 'pair') {
      const name = `part of key (K @${key.id}) -> value (V @${to.id}) pair in WeakMap (table @${from.id})`;
      from.edges.push({ type: 'internal', name: `1 / ${name}`, to });
      key.edges.push({ type: 'internal', name: `2 / ${name}`, to });
    } else {
      const indexed = type === 'element' || type === 'hidden';
      from.edges.push({ type, name: indexed ? below(8) : pick(type === 'property' ? PROPERTIES : FIELDS), to });
    }
  }
  return nodes;
}

export function snapshotText(nodes) {
  const strings = new Map();
  const intern = (text) => strings.get(text) ?? strings.set(text, strings.size).get(text);
  const offsets = new Map(nodes.map((node, i) => [node, i * NODE_FIELDS.length]));
  const edgesOf = (node) => node.edges.filter((edge) => offsets.has(edge.to));
  const edges = nodes.flatMap(edgesOf);
  return JSON.stringify({
    snapshot: {
      meta: {
        node_fields: NODE_FIELDS,
        node_types: [NODE_TYPES],
        edge_fields: ['type', 'name_or_index', 'to_node'],
        edge_types: [EDGE_TYPES],
        location_fields: ['object_index', 'script_id', 'line', 'column'],
      },
      node_count: nodes.length,
      edge_count: edges.length,
      extra_native_bytes: nodes.length,
    },
    nodes: nodes.flatMap((node) => [NODE_TYPES.indexOf(node.type), intern(node.name), node.id, node.size,
      edgesOf(node).length, 0, node.detachedness ?? 0]),
    edges: edges.flatMap(({ type, name, to }) => [EDGE_TYPES.indexOf(type),
      typeof name === 'number' ? name : intern(name), offsets.get(to)]),
    locations: nodes.flatMap((node) => (node.line ? [offsets.get(node), 1, node.line, 0] : [])),
    strings: [...strings.keys()],
  });
}
