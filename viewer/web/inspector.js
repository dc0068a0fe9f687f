// The panel that asks about the whole heap. Its question is a part of the page's state, so Back undoes it.
import { el, linkButton, tabs } from '../../render/web/dom.js';
import { amend, go } from '../../render/web/page.js';
import { HeapAnswers } from './answers.js';
import { closePanel, showInPanel } from './panel.js';
import { whenReady } from './rows.js';

/** @import { Subject } from '../../render/web/dom.js' */
/** @import { Engine } from './engine.js' */
/** @import { Answer } from './panel.js' */

/**
 * @typedef {'objects' | 'inside' | 'fields' | 'retainers' | 'why' | 'strings'} Topic
 * @typedef {{topic: Topic, subject: Subject | null, text?: string, internals?: boolean}} Query
 */

/** @type {Record<Topic, {name: string, box?: string, hasInternals?: boolean}>} `box` is the placeholder of a text to type. */
const TOPICS = {
  objects: { name: 'Objects' },
  inside: { name: 'Inside' },
  fields: { name: 'Fields', hasInternals: true },
  retainers: { name: 'Retainers', hasInternals: true },
  why: {
    name: 'Why alive',
    box: 'What if it were cleared? Type a name, then Enter',
    hasInternals: true,
  },
  strings: { name: 'Strings', box: 'Search every string (regex, then Enter)' },
};
const MOST_REMEMBERED = 50;

/** Keeps the entries that were used last. @template T @param {Map<string, T>} map @param {string} key @param {T} value */
function remember(map, key, value) {
  map.delete(key);
  map.set(key, value);
  for (const old of [...map.keys()].slice(0, -MOST_REMEMBERED)) map.delete(old);
}

export class HeapInspector {
  /** @param {Engine} engine @param {string | null} snapshot The newest, if the inputs are snapshots. @param {string[]} inputs @param {object} reading */
  constructor(engine, snapshot, inputs, reading) {
    this.engine = engine;
    this.hasHeap = snapshot !== null;
    this.file = snapshot ?? inputs[0];
    /** Profiles that were added together are no one file to ask. */
    this.hasOneFile = this.hasHeap || inputs.length === 1;
    this.reading = reading;
    /** @type {Map<string, Promise<any>>} One reply often fills several lists. */
    this.replies = new Map();
    /** @type {Map<string, Answer>} */
    this.visited = new Map();
    this.shown = '';
    /** The reader's choice lasts from one question to the next. */
    this.internals = false;
  }

  /** A command's JSON. @param {string} command @param {object} args */
  ask(command, args, file = this.file) {
    const key = JSON.stringify([command, args, file]);
    const reply =
      this.replies.get(key) ??
      this.engine.ask(command, { file, ...this.reading, ...args }).then(async (json) => JSON.parse(await json.text()));
    remember(this.replies, key, reply);
    reply.catch(() => this.replies.delete(key));
    return reply;
  }

  /** @param {Subject | null} subject @returns {Topic[]} */
  topicsOf(subject) {
    if (!subject) return ['strings'];
    if (subject.kind === 'object') return ['fields', 'retainers', 'why'];
    if (subject.kind === 'class') return ['objects', 'why'];
    if (!this.hasHeap || subject.view === 'allocations') return this.hasOneFile ? ['inside'] : [];
    return subject.target && !subject.view ? ['objects', 'inside', 'why'] : ['objects', 'inside'];
  }

  /** @param {Subject | null} subject @param {Topic} topic */
  open(subject, topic = this.topicsOf(subject)[0]) {
    go({ inspect: JSON.stringify({ topic, subject, internals: this.internals || undefined }) });
  }

  /** @param {string} text @param {Subject} subject @param {string} [topic] */
  link(text, subject, topic) {
    return linkButton(text, () => this.open(subject, /** @type {Topic} */ (topic)));
  }

  /** @param {Subject} subject */
  buttons(subject) {
    const button = (/** @type {Topic} */ topic) =>
      el('button', { onclick: () => this.open(subject, topic) }, TOPICS[topic].name);
    const topics = this.topicsOf(subject);
    return topics.length ? el('div', 'questions', ...topics.map(button)) : null;
  }

  /** The ways in that need no frame, for the page's header. */
  entrances(hasDetachedDom = false) {
    if (!this.hasHeap) return [];
    const box = el('input', {
      id: 'find',
      type: 'search',
      placeholder: 'Find a class, variable or @id',
      ariaLabel: 'Find a class, variable or @id',
      spellcheck: false,
    });
    box.onkeydown = ({ key }) => {
      const target = box.value.trim();
      const isId = /^@\d+$/.test(target);
      if (key === 'Enter' && target)
        this.open({ kind: isId ? 'object' : 'holder', target, name: isId ? 'Object' : target });
    };
    const showDetached = () => this.open({ kind: 'class', target: 'Detached', name: 'Detached DOM' }, 'why');
    return [
      box,
      hasDetachedDom && el('button', { id: 'detached', onclick: showDetached }, 'Detached DOM'),
      el('button', { id: 'strings', onclick: () => this.open(null) }, 'Search strings'),
    ];
  }

  /** The URL is the user's to edit. @param {string} text @returns {Query | null} */
  parse(text) {
    try {
      const query = JSON.parse(text);
      return this.topicsOf(query.subject).includes(query.topic) ? query : null;
    } catch {
      return null;
    }
  }

  /** @param {Query} query */
  controls(query) {
    const { topic, subject, text = '', internals = false } = query;
    const { box, hasInternals } = TOPICS[topic];
    const vary = (/** @type {Partial<Query>} */ changes) => ({ inspect: JSON.stringify({ ...query, ...changes }) });
    const topics = el('div', { className: 'tabs', role: 'group', ariaLabel: 'Question', hidden: !subject });
    tabs(
      topics,
      this.topicsOf(subject).map((key) => ({ key, name: TOPICS[key].name })),
      topic,
      (key) => go(vary({ topic: /** @type {Topic} */ (key), text: undefined })),
    );
    const input = el('input', { type: 'search', value: text, placeholder: box, ariaLabel: box, spellcheck: false });
    input.onkeydown = ({ key }) => {
      if (key === 'Enter') go(vary({ text: input.value }));
      else if (key === 'Escape' && !input.value) go({ inspect: '' });
    };
    // An empty box must not stand above the answer for its old text.
    input.oninput = () => text && !input.value && go(vary({ text: undefined }));
    const tick = el('input', {
      type: 'checkbox',
      checked: internals,
      onchange: () => amend(vary({ internals: !internals })),
    });
    return el(
      'div',
      'top',
      el(
        'div',
        'title',
        el('button', { onclick: () => history.back(), title: 'Back', ariaLabel: 'Back' }, '←'),
        el(
          'h3',
          {},
          subject?.name ?? 'Strings',
          subject?.kind === 'object' && el('span', 'quiet', ` ${subject.target}`),
        ),
        el('button', { onclick: () => go({ inspect: '' }), title: 'Close (Esc)', ariaLabel: 'Close' }, '✕'),
      ),
      el(
        'div',
        'toolbar',
        topics,
        hasInternals && el('label', { title: "Show the engine's own objects and references too" }, tick, ' Internals'),
      ),
      box && el('div', 'toolbar', input),
    );
  }

  /** @param {string} question */
  show(question) {
    if (question === this.shown) return;
    this.shown = question;
    const query = this.parse(question);
    if (!query) {
      closePanel();
      return;
    }
    this.internals = Boolean(query.internals);
    const asked = () => new HeapAnswers(this, query.subject?.file)[query.topic](query);
    const answer = this.visited.get(question) ?? {
      body: el('div', { className: 'body', tabIndex: -1 }, whenReady(asked())),
      scrollTop: 0,
      focused: null,
    };
    remember(this.visited, question, answer);
    showInPanel(this.controls(query), answer, !query.subject || query.text !== undefined);
  }
}
