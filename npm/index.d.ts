/** A page of Playwright or Puppeteer, in Chromium, Chrome or Edge. */
export type Page = { isClosed(): boolean } & ({ context(): unknown } | { createCDPSession(): unknown });

export interface Options {
  /** Check this page's heap, and not the test's. */
  page?: Page;
  /** Folders with the source maps of a production build. */
  sourceMaps?: string | string[];
  /** Keep the snapshots and a report, in a new folder inside this one. */
  keep?: string;
  /** In milliseconds: how long to go on while unsure, and to wait for one call (30,000); or to wait for an object to go (500). */
  timeLimit?: number;
}

export interface LeakOptions extends Options {
  /** The calls in the warm-up, and between snapshots. By default, 10 to 4,000, and more while unsure. */
  iterations?: number;
  /** Regular expressions for holders that may grow, such as a cache. */
  ignore?: string | RegExp | (string | RegExp)[];
}

/** A place in the original source. */
export interface Place {
  /** Short, for people. */
  file: string;
  path: string;
  line: number | null;
  function: string | null;
}

export interface Finding {
  /** The name to look for in the source, such as `bus._events.update`. */
  holder: string;
  path: string;
  /** A code, such as `collection`, `listeners`, `timers` or `detached-dom`. */
  cause: string;
  explanation: string;
  /** Its size in each snapshot. */
  bytes: number[];
  /** The statement that adds to the holder. */
  grows_at: Place | null;
  /** The nearest place in your own code that leads there. */
  app_code: Place | null;
  /** How those two are known, such as `traced`. */
  evidence: string | null;
  /** The stack that was traced, innermost first. */
  stack: (Place & { source: string | null; is_app: boolean })[];
  package: { name: string; version: string | null } | null;
  [field: string]: unknown;
}

/** A holder that grew, and is no leak. */
export interface Dismissal {
  holder: string;
  path: string | null;
  /** The rule that decided. */
  rule: string;
  /** Such as `test-runner`, for what the engine, Node or a runner is known to keep. */
  known_case: string | null;
  [field: string]: unknown;
}

/** The JSON of `heapflame leaks`. */
export interface LeakResult {
  verdict: 'clean' | 'suspect' | 'leak';
  /** The worst first. */
  leaks: Finding[];
  dismissed: Dismissal[];
  /** The heap's growth that no finding and no dismissal accounts for. */
  unexplained_bytes: number;
  warnings: string[];
  [field: string]: unknown;
}

/** What the assertions reject with. */
export class LeakError<Result = LeakResult> extends Error {
  private constructor();
  /** The JSON of `heapflame leaks`, or of `heapflame why` for `expectCollected`. */
  readonly result: Result;
}

/** Calls `work` many times, and rejects with the holder and the line if each call leaves something behind. */
export function expectNoLeak(work: () => unknown, options?: LeakOptions): Promise<void>;

/** Rejects with the path that holds the object which `make` returns. With `page`, it returns a handle. */
export function expectCollected(make: () => object | PromiseLike<object>, options?: Options): Promise<void>;

/** The check of `expectNoLeak`, which resolves whatever the verdict is, and rejects if there is none. */
export function findLeaks(work: () => unknown, options?: LeakOptions): Promise<LeakResult>;
