// node --max-old-space-size=40 exhaustion.js WAY
// Runs out of heap, with the objects behind one kind of root or another.
class Order {
  constructor(id) {
    this.id = id;
    this.note = `order ${id}`;
  }
}
const byId = new Map();
let next = 0;

const ways = {
  variable() {
    for (;;) byId.set(next, new Order(next++));
  },
  local: function importOrders() {
    const batch = [];
    for (;;) batch.push(new Order(next++));
  },
  handles() {
    JSON.parse(`[${'{"a":[{}],"b":{}},'.repeat(600_000)}0]`);
  },
  microtasks() {
    for (;;) {
      const order = new Order(next++);
      queueMicrotask(() => order);
    }
  },
};
ways[process.argv[2]]();
