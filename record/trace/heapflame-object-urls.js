// A browser keeps the Blob of an object URL in another process, until the URL is revoked, so no snapshot shows it.
// This gives each such URL an entry of the Blob's size in the heap, where it is judged and traced like any other.
'use strict';

/** Runs in the page or worker as text, so it may use nothing from outside itself. */
function watchObjectUrls() {
  'use strict';
  const KEY = Symbol.for('heapflame.objectUrls');
  if (KEY in globalThis || !URL.createObjectURL) return;

  // Answers show the names of these classes, and heapsnap/leaks/causes/browser.c looks for this one.
  class ObjectURLs extends Map {}

  /** A resizable buffer is only address space until it is written to. */
  class BlobData extends ArrayBuffer {
    /** @param {Blob} blob */
    constructor(blob) {
      // @ts-expect-error: the second argument is newer than the types
      super(blob.size, { maxByteLength: blob.size });
      this.blob = new WeakRef(blob);
      this.urlCount = 0;
    }
  }

  const urls = new ObjectURLs();
  /** @type {WeakMap<Blob, BlobData>} One Blob may have many URLs, and its bytes count once. */
  const dataOf = new WeakMap();

  /** @param {unknown} blob @param {string} url */
  function add(blob, url) {
    if (!(KEY in globalThis && blob instanceof Blob)) return;
    const data = dataOf.get(blob) ?? new BlobData(blob);
    data.urlCount++;
    dataOf.set(blob, data);
    urls.set(url, data);
  }

  /** @param {unknown} url */
  function remove(url) {
    const data = urls.get(String(url));
    if (urls.delete(String(url)) && --data.urlCount === 0) dataOf.delete(data.blob.deref());
  }

  /** @param {'createObjectURL' | 'revokeObjectURL'} name @param {(argument: any, result: any) => unknown} note */
  function wrap(name, note) {
    const original = URL[name];
    const wrapper = new Proxy(original, {
      apply(method, self, args) {
        const result = Reflect.apply(method, self, args);
        try {
          note(args[0], result);
        } catch {
          // Address space ran out, which must not reach the page.
        }
        return result;
      },
    });
    Reflect.set(URL, name, wrapper);
    return () => URL[name] === wrapper && Reflect.set(URL, name, original);
  }

  const undoSteps = [wrap('createObjectURL', add), wrap('revokeObjectURL', remove), () => urls.clear(), () => Reflect.deleteProperty(globalThis, KEY)];
  Reflect.defineProperty(globalThis, KEY, { value: Object.assign(urls, { stop: () => undoSteps.forEach((undo) => undo()) }), configurable: true });
}

module.exports = { watchObjectUrls };
