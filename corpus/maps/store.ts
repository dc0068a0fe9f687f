// Every way to name a function or a class, for the source map tests. The comment after each
// gives the name that it must have on that line. Columns shift at "🔥é", which is two letters.
export const sessionCache = new Map<number, Session>();
const auditTrail: unknown[] = ['🔥é'];

export class Session<T = string> {
  payload = new Array(200).fill(1.5);
  onClose = () => this.id; // onClose
  constructor(public id: number) {} // Session
  async refresh<U>(token: U): Promise<U> { return token; } // refresh
  get label() { return `#${this.id}/${/[/{]/.test('}')}`; } // get label
  static create(id: number) { return new Session(id); } // create
  #secret() { return 1; } // #secret
  *items() { yield this.#secret(); } // items
}
export class Bare {} // Bare
export class Derived extends Bare { fieldOnly = 1; } // Derived
export const Assigned = class { constructor(public size = 1) {} }; // Assigned

export function remember<T extends { key: 1 }>(id: number) { // remember
  auditTrail.push(id);
  sessionCache.set(id, Session.create(id));
}
export const arrowTyped = (id: number): number => id + auditTrail.length; // arrowTyped
export const arrowBare = id => id ? id / 2 : 1; // arrowBare
export const arrowAsync = async (id: number) => id; // arrowAsync
export const expression: (size: number) => number = function (size) { return size; }; // expression
export const handlers = {
  method() { return 1; }, // method
  property: () => 2, // property
};
export function* walk() { yield 1; } // walk
export function OldStyle(this: any) { this.size = 2; } // OldStyle

export function makeCounter(firstHit: string) { // makeCounter
  const hitLog = [firstHit];
  return () => hitLog.push(firstHit); // (anonymous)
}
export function makeQueue(firstJob: string) { // makeQueue
  const pendingJobs = new Set([firstJob]);
  return function enqueue(job: string) { pendingJobs.add(job); }; // enqueue
}
