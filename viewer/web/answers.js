// Puts the inspector's questions to heapflame, as its commands, and lays out their JSON.
import { bytesText } from '../../render/web/data.js';
import { el, factList } from '../../render/web/dom.js';
import { countText, weightText } from '../../render/web/label.js';
import { treeOf } from '../../render/web/page.js';
import { forPage } from './advice.js';
import { FIRST_ROWS, rowList, rowTable } from './rows.js';
import { patternOfName, quoted } from './texts.js';

/** @import { Child } from '../../render/web/dom.js' */
/** @import { HeapInspector, Query, Topic } from './inspector.js' */
/** @import { Row, RowSource } from './rows.js' */

/**
 * @typedef {{id: number | null, name?: string | null, class: string, preview: string, shallow_bytes: number, retained_bytes: number}} ObjectRow
 * @typedef {{key: string | null, key_id: number | null, id: number | null, value: string, retained_bytes: number}} EntryRow
 * @typedef {{edge: string | null, class: string, id: number, repeat: number, location: string | null}} PathStep
 * @typedef {{path: string, count: number, retained_bytes: number, steps: PathStep[], key_path: string | null, key_links: number, allocated_at: string | null}} Route
 */

const FIRST_PATHS = 5;

const quietLine = (/** @type {Child[]} */ ...words) => el('p', 'quiet', ...words);
const counted = (/** @type {number} */ count, /** @type {string} */ noun) =>
  `${countText(count)} ${noun}${count === 1 ? '' : 's'}`;

const isString = (/** @type {ObjectRow} */ row) =>
  ['(string)', '(concatenated string)', '(sliced string)'].includes(row.class);
/** The whole heap shares one `null`, so its size and its retainers say nothing. */
const isConstant = (/** @type {ObjectRow} */ row) =>
  row.class === '(system)' && ['null', 'undefined', 'true', 'false'].includes(row.preview);

/** `objects` gives a name, where `show` gives a preview. @param {ObjectRow} row */
function previewOf(row) {
  if (isString(row)) return quoted(row.name ?? '');
  if (row.class === 'Function') return `${row.name || 'anonymous'}()`;
  return row.name && row.name !== 'Object' ? row.name : row.class;
}

export class HeapAnswers {
  /** @param {HeapInspector} inspector @param {string} [file] The snapshot to ask, if not the report's own. */
  constructor(inspector, file) {
    this.inspector = inspector;
    this.file = file;
  }

  /** @param {string} command @param {object} args */
  ask(command, args) {
    return this.inspector.ask(command, args, this.file);
  }

  /** One table of a command's answer. @param {string} command @param {object} args @param {string} table @param {(row: any, reply: any) => Row} toRow @returns {RowSource} */
  source(command, args, table, toRow) {
    return async (limit) => {
      const reply = await this.ask(command, { ...args, limit });
      return {
        rows: reply[table].map((/** @type {unknown} */ row) => toRow(row, reply)),
        omitted: reply.omitted?.[table] ?? 0,
      };
    };
  }

  /** @param {string} text @param {number | null} id @param {Topic} [topic] @returns {Child[]} */
  objectLink(text, id, topic) {
    if (id === null) return [el('span', 'quiet', text)];
    return [
      this.inspector.link(text, { kind: 'object', target: `@${id}`, name: text, file: this.file }, topic),
      el('span', 'id', `@${id}`),
    ];
  }

  /** What an object holds. @param {string} target @param {boolean} [internals] @returns {RowSource[]} */
  fieldSources(target, internals) {
    const under = (/** @type {number | null} */ id) =>
      id === null ? undefined : this.fieldSources(`@${id}`, internals);
    /** @type {(row: EntryRow) => Row} */
    const entry = ({ key, key_id: keyId, id, value, retained_bytes: retained }) => ({
      what: [
        ...(key === null ? [] : [...this.objectLink(key, keyId).slice(0, 1), ' ⇒ ']),
        ...this.objectLink(value, id),
      ],
      amounts: ['', id === null ? '' : bytesText(retained)],
      under: under(id),
    });
    return [
      this.source('show', { target, internals }, 'entries', entry),
      this.source('show', { target, internals }, 'fields', (/** @type {ObjectRow} */ row) =>
        this.objectRow(row, `${row.name}: `, under(row.id)),
      ),
    ];
  }

  /** What refers to an object. @param {string} target @param {boolean} [internals] @returns {RowSource[]} */
  retainerSources(target, internals) {
    const retainer = (/** @type {ObjectRow} */ row) =>
      this.objectRow(row, `${row.name} in `, this.retainerSources(`@${row.id}`, internals), 'retainers');
    return [this.source('show', { target, internals }, 'retainers', retainer)];
  }

  /** @param {ObjectRow} row @param {string} slot @param {RowSource[]} [under] @param {Topic} [topic] @returns {Row} */
  objectRow(row, slot, under, topic) {
    const id = isConstant(row) ? null : row.id;
    const what = [slot && el('span', 'slot', slot), ...this.objectLink(row.preview, id, topic)];
    if (id === null) return { what, amounts: [] };
    return {
      what,
      amounts: [row.shallow_bytes, row.retained_bytes].map(bytesText),
      under: row.class === '(string)' && !topic ? undefined : under,
    };
  }

  /** @param {Query} query @returns {Promise<Child[]>} */
  async objects({ subject }) {
    const objects = this.source(
      'objects',
      { target: subject?.target, view: subject?.view },
      'objects',
      (/** @type {ObjectRow} */ row) =>
        this.objectRow({ ...row, preview: previewOf(row) }, '', this.fieldSources(`@${row.id}`)),
    );
    const { rows, omitted } = await objects(FIRST_ROWS);
    return [
      quietLine(`${counted(rows.length + omitted, 'object')}, largest first.`),
      await rowTable(['Object', 'Shallow', 'Retained'], [objects], 'No object'),
    ];
  }

  /** @param {Query} query @returns {Promise<Child[]>} */
  async inside({ subject }) {
    const { target, view, metric } = subject ?? {};
    const { unit } = treeOf(view ?? 'owners', metric).metric;
    /** @type {(target?: string) => RowSource[]} */
    const children = (target) => [
      this.source('tree', { target, view, metric }, 'children', (child) => ({
        what: [
          this.inspector.link(child.label, {
            kind: 'holder',
            target: child.target,
            name: child.label,
            file: this.file,
            view,
            metric,
          }),
          child.count > 1 && el('span', 'id', `×${countText(child.count)}`),
        ],
        amounts: [weightText(child.bytes, unit), child.retained_bytes ? bytesText(child.retained_bytes) : ''],
        under: child.bytes === child.own_bytes ? undefined : children(child.target),
      })),
    ];
    return [
      quietLine('Every frame under this one, however small.'),
      await rowTable(
        ['Frame', 'Size', this.inspector.hasHeap ? 'Retained' : ''],
        children(target),
        'Nothing is under it',
      ),
    ];
  }

  /** @param {Query} query @returns {Promise<Child[]>} */
  async fields({ subject, internals }) {
    const target = subject?.target ?? '';
    const object = await this.ask('show', { target, internals, limit: FIRST_ROWS });
    const stack = object.allocation_stack.map((/** @type {string} */ call) => el('div', {}, call));
    return [
      factList([
        ['Class', object.class],
        ['Size', `${bytesText(object.shallow_bytes)} itself, and retains ${bytesText(object.retained_bytes)}`],
        ['Defined at', object.location],
        ['Path', object.path],
        ['Allocated in', stack.length > 0 && el('div', {}, ...stack)],
      ]),
      isString(object) && el('pre', 'source', object.name),
      await rowTable(
        ['Field', 'Shallow', 'Retained'],
        this.fieldSources(target, internals),
        'It refers to no other object',
      ),
      quietLine('A snapshot leaves out most fields that hold a small integer.'),
    ];
  }

  /** @param {Query} query @returns {Promise<Child[]>} */
  async retainers({ subject, internals }) {
    const target = subject?.target ?? '';
    const dominators = this.source('show', { target, internals }, 'dominators', (row) =>
      this.objectRow(row, '', undefined, 'retainers'),
    );
    return [
      await rowTable(
        ['Referred to by', 'Shallow', 'Retained'],
        this.retainerSources(target, internals),
        'Nothing refers to it',
      ),
      await rowTable(['Every path to it goes through', '', ''], [dominators], 'No single object'),
    ];
  }

  /** @param {Route} route @param {boolean} isOfOne @returns {Row} */
  routeRow(
    { path, count, retained_bytes: retained, steps, key_path: key, key_links: links, allocated_at: allocation },
    isOfOne,
  ) {
    const step = (/** @type {PathStep} */ { edge, class: name, id, repeat, location }) =>
      el(
        'li',
        {},
        el('span', 'slot', edge, repeat > 1 && ` ×${countText(repeat)}`),
        el('span', {}, ...this.objectLink(name, id), location && el('span', 'id', location)),
      );
    const card = el(
      'div',
      'route',
      el('b', {}, path),
      !isOfOne && quietLine(`${counted(count, 'object')}, ${bytesText(retained)}. The path to one of them:`),
      el('ol', {}, ...steps.map(step)),
      key &&
        quietLine(
          `A WeakMap value lives as long as its key, which ${links ? `ends a chain of ${counted(links, 'value')} from` : 'is'} ${key}`,
        ),
      allocation && quietLine(`Allocated in ${allocation}`),
    );
    return { what: [card] };
  }

  /** @param {Query} query @returns {Promise<Child[]>} */
  async why({ subject, internals, text }) {
    const args = { target: subject?.target, internals, avoid: text?.trim() ? [patternOfName(text)] : undefined };
    const why = await this.ask('why', { ...args, limit: FIRST_PATHS });
    const paths = this.source('why', args, 'paths', (route) => this.routeRow(route, why.count === 1));
    const fewer = (/** @type {number} */ limit) => paths(Math.ceil((limit * FIRST_PATHS) / FIRST_ROWS));
    return [
      ...why.warnings.map((/** @type {string} */ warning) => el('p', 'warning', `Warning: ${forPage(warning)}`)),
      el(
        'p',
        'lead',
        `${why.count === 1 ? 'It retains' : `${counted(why.count, 'object')} retain`} ${bytesText(why.retained_bytes)}.`,
      ),
      el('p', {}, el('b', {}, why.conclusion)),
      why.paths.length > 0 && (await rowList([fewer], '')),
    ];
  }

  /** @param {Query} query @returns {Promise<Child[]>} */
  async strings({ text }) {
    const args = { match: text ? [text] : undefined };
    /** @type {(bytes: string) => (row: any) => Row} */
    const stringRow = (bytes) => (row) => ({
      what: [
        ...this.objectLink(quoted(row.text, text), row.id),
        row.proven === false && row.count > 1 && el('span', 'id', 'cut by V8, so may differ'),
      ],
      holder: row.holder,
      amounts: [countText(row.count), bytesText(row[bytes])],
    });
    const strings = this.source('strings', args, 'strings', stringRow(text ? 'bytes' : 'wasted_bytes'));
    const slices = this.source('strings', args, 'slices', stringRow('pinned_bytes'));
    return [
      await rowTable(
        [text ? 'Strings that match' : 'Duplicates', 'Copies', text ? 'Size' : 'Wasted'],
        [strings],
        text ? 'No string matches' : 'None',
      ),
      (await slices(FIRST_ROWS)).rows.length > 0 &&
        (await rowTable(['Kept alive by slices', 'Strings', 'Pinned'], [slices], '')),
      quietLine('V8 saves only the start of a long string, so only that is searched.'),
    ];
  }
}
