// What render/page.c puts in the page.
import { weightText } from './label.js';

/** @import { Unit } from './label.js' */

/**
 * @typedef {{name: string, colour: string}} Swatch
 * @typedef {{quote: string, only: string | null, never: string | null, escapes: [string, string][], doublesBackslashes: boolean}} Quoting As base/shell.h describes it.
 * @typedef {{name: string, unit: Unit, self: number[]}} Metric
 *
 * @typedef {object} View A pruned profile, with a column for each property of its nodes, depth first.
 * @property {string} key
 * @property {string} name
 * @property {string | null} remark
 * @property {string | null} caveat
 * @property {boolean} hasPaths Whether `heapflame why` takes the path to a frame.
 * @property {boolean} isInverted Whether its stacks came with their leaves on top.
 * @property {number} metric
 * @property {number | null} base The metric that a differential compares with.
 * @property {Metric[]} metrics
 * @property {[path: string, short: string][]} files
 * @property {[name: string, kind: number, file: number, line: number, column: number, variable?: string][]} frames
 * @property {number[]} depth
 * @property {number[]} frame
 * @property {Note[] | null} notes
 * @property {Record<string, number[]>} sets The nodes of a row of the facts, such as "classes-3".
 * @property {Record<number, number>} namesakes A node's number among the siblings that share its name.
 *
 * @typedef {[count?: number, retained?: number, marks?: number, ...ids: (number | string)[]]} Note
 * @typedef {{name: string, file: string | null, line: number | null}} Place
 * @typedef {Place & {self: number, total: number}} FunctionRow
 * @typedef {{name: string, location: string | null, count: number, shallow_bytes: number, retained_bytes: number}} ClassRow
 * @typedef {{name: string, words: string, frame: string | null, weight: number}} Biggest `frame` is a site's whole text.
 * @typedef {{file: string, line: number, variable: string | null, marked: number, lines: {number: number, text: string}[]}} Excerpt
 * @typedef {{path: string, target: string, bytes: number, contents: string | null, location: string | null, holder?: string, details?: string[], fix?: string | null}} Suspect
 * @typedef {{file: string, path: string, line: number | null, function: string | null}} CodePlace
 * @typedef {{name: string, files: string[], verdict: string, total_bytes: number[]}} Series
 * @typedef {{series: number, time_ms: number, rss: number, heap: number | null, external?: number | null, live?: number | null, ends_snapshot: boolean}} MemorySample
 *
 * @typedef {object} Leak A row of `leaks`, which docs/json.md describes.
 * @property {string} holder
 * @property {string | null} holder_class
 * @property {string | null} target
 * @property {number} series
 * @property {string} cause
 * @property {number[]} bytes
 * @property {string} rate
 * @property {string[]} details
 * @property {number | null} example_id
 * @property {string | null} entry_class
 * @property {string | null} evidence
 * @property {CodePlace | null} declared
 * @property {CodePlace | null} grows_at
 * @property {CodePlace[]} may_grow_at
 * @property {CodePlace | null} app_code
 * @property {CodePlace | null} own_code
 * @property {(CodePlace & {source: string | null, is_app: boolean})[]} stack
 *
 * @typedef {object} Facts Which of these there are depends on the input.
 * @property {string[]} warnings
 * @property {number} [node_count]
 * @property {{name: string, weight: number}[]} [categories]
 * @property {Biggest[]} [biggest]
 * @property {ClassRow[]} [classes]
 * @property {number} [omitted_classes]
 * @property {boolean} [has_detached_dom]
 * @property {string} [verdict]
 * @property {string} [capture]
 * @property {string} [headline]
 * @property {string[]} [caveats]
 * @property {{holder: string, reason: string, bytes: number[], is_minor?: boolean}[]} [dismissed]
 * @property {Series[]} [series] Worst first. The views are of the first.
 * @property {MemorySample[]} [memory]
 * @property {string[]} [peak] What `peak` says first.
 * @property {{name: string, bytes: number | null, peak_bytes: number | null, peak_rss_bytes: number | null}[]} [threads]
 * @property {Record<string, number>} [omitted]
 * @property {Suspect[]} [suspects]
 * @property {Leak[]} [leaks]
 * @property {{path: string, bytes_a_visit: number}[]} [links] Of a page, those that leak.
 * @property {Excerpt[]} [excerpts]
 *
 * @typedef {object} PageData
 * @property {string} title
 * @property {string} version
 * @property {string | null} snapshot The file for `heapflame why`.
 * @property {string} whyCommand That command, up to the file.
 * @property {Quoting[]} quotings Of the shell that it is for.
 * @property {{separator: string, namesake: string, implied: string}} targets How a path is written. Its `implied` first frame is left out.
 * @property {string | null} sourceUrl
 * @property {string | null} sourceRoot
 * @property {Swatch[]} kinds
 * @property {Swatch[]} changes From gone to new.
 * @property {number[]} changeShares Each that a change reaches takes it a swatch further from the middle.
 * @property {{group: number, engine: number, other: number}} kindNamed
 * @property {Record<'shared' | 'recursive', {bit: number, sign: string}>} marks Those of a note.
 * @property {Unit} bytes
 * @property {View[]} views
 * @property {{view: string, metric: string, omitted: number, rows: FunctionRow[]}[]} functions
 * @property {Facts} facts
 */

/** @type {PageData} What showReport() was last given. */
export let report;

/** @param {PageData} data */
export function setReport(data) {
  report = data;
}

/** @param {number} bytes */
export const bytesText = (bytes) => weightText(bytes, report.bytes);

/** @param {number} before @param {number} after */
export function swatchOfChange(before, after) {
  const share = Math.abs(after - before) / Math.max(Math.abs(before), Math.abs(after));
  const steps = report.changeShares.filter((least) => share >= least).length;
  return report.changes[(report.changes.length - 1) / 2 + Math.sign(after - before) * steps];
}
