// The panels that show the state at one step.
/* global byId, make, formatTime, showControls */
/* exported Panels */

const MAX_CARDS = 12;
const MAX_LINES = 200;
const MOVE_MS = 450;

class Panels {
  /** @param {Model} model */
  constructor(model) {
    this.model = model;
    const { jobs, host } = model.trace;
    const sources = new Set(jobs.flatMap((job) => (job.taskSource && job.parent !== null ? [job.taskSource] : [])));
    /** @type {{ name: string, color: string, holds: (job: Job) => boolean }[]} */
    this.queues = [
      ...(host === 'node' ? [{ name: 'ticks', color: 'tick', holds: (/** @type {Job} */ job) => job.queue === 'tick' }] : []),
      { name: 'microtasks', color: 'microtask', holds: (job) => job.queue === 'microtask' },
      ...[...sources].map((name) => ({ name, color: name === 'rendering' ? 'frame' : 'task', holds: (/** @type {Job} */ job) => job.taskSource === name })),
    ];
    this.timed = jobs.flatMap((job, id) => (job.due === undefined ? [] : [id])).sort((a, b) => (jobs[a].due ?? 0) - (jobs[b].due ?? 0));
  }

  /** @param {number} index @param {boolean} animates */
  show(index, animates) {
    const step = this.model.steps[index];
    const before = new Map([...document.querySelectorAll('main [data-job]')].map((card) => [card.getAttribute('data-job'), card.getBoundingClientRect()]));
    this.showStack(step);
    this.showWaiting(step);
    this.showQueues(step);
    this.showPromises(step);
    this.showConsole(index);
    if (animates) this.moveCards(before);
  }

  /** A job's card flies from where it was, or from the current line if it is new. @param {Map<string | null, DOMRect>} before */
  moveCards(before) {
    const line = document.querySelector('.current')?.getBoundingClientRect();
    for (const card of document.querySelectorAll('main [data-job]')) {
      const [from, to] = [before.get(card.getAttribute('data-job')) ?? line, card.getBoundingClientRect()];
      if (!from || Math.hypot(from.left - to.left, from.top - to.top) < 2) continue;
      // A panel clips its contents, so a copy makes the journey.
      const animatedCard = /** @type {HTMLElement} */ (card.cloneNode(true));
      Object.assign(animatedCard.style, { position: 'fixed', left: `${to.left}px`, top: `${to.top}px`, width: `${to.width}px`, height: `${to.height}px`, overflow: 'hidden', listStyle: 'none', pointerEvents: 'none' });
      document.body.append(animatedCard);
      card.animate({ opacity: [0, 0] }, MOVE_MS);
      const translate = [`${from.left - to.left}px ${from.top - to.top}px`, '0 0'];
      animatedCard.animate({ translate }, { duration: MOVE_MS, easing: 'ease-in-out' }).onfinish = () => animatedCard.remove();
    }
  }

  /** @param {number} job @param {(Node | string)[]} extra */
  card(job, ...extra) {
    const { title } = this.model.trace.jobs[job];
    const card = make('li', `card ${this.model.colorOf(job)}`, make('b', '', this.model.nameOf(job)), showControls(title), ...extra);
    card.dataset.job = String(job);
    card.title = title;
    return card;
  }

  /** @param {Step} step */
  showStack(step) {
    const frames = [];
    for (let frame = step.frame; frame; frame = frame.below) frames.push(frame);
    const cards = limited(frames, ({ name, variables }) => make('li', 'card', make('b', '', showControls(name)),
      make('div', 'variables', ...variables.map(([variable, value]) => make('span', '', `${variable} = ${showControls(value)}`)))));
    fill(byId('stack'), [...cards, ...(step.job === null ? [] : [this.card(step.job)])], 'empty');
  }

  /** @param {Step} step */
  showWaiting({ event, time }) {
    const { jobSpans, watches, trace } = this.model;
    const waiting = this.timed.filter((job) => jobSpans[job].scheduled <= event && event < Math.min(jobSpans[job].queued, jobSpans[job].dequeued));
    const countdown = (/** @type {number} */ job) => {
      const remaining = (trace.jobs[job].due ?? 0) - time;
      return make('div', 'note', remaining > 0 ? `in ${formatTime(Math.round(remaining * 10) / 10)}` : 'due now');
    };
    const open = watches.filter(({ from, to }) => from <= event && event < to);
    fill(byId('waiting'), [
      ...limited(waiting, (job) => this.card(job, countdown(job))),
      ...limited(open, ({ event: { kind, label, at } }) => make('li', `card ${kind}`, showControls(label), at ? ` (line ${at[1]})` : '')),
    ], 'nothing');
  }

  /** @param {Step} step */
  showQueues({ event }) {
    const { jobSpans, queueOrder, trace } = this.model;
    const queued = queueOrder.filter((job) => jobSpans[job].queued <= event && event < jobSpans[job].dequeued);
    byId('queues').replaceChildren(...this.queues.map(({ name, color, holds }) => {
      const list = make('ol', '');
      list.dataset.queue = name;
      fill(list, limited(queued.filter((job) => holds(trace.jobs[job])), (job) => this.card(job)), 'empty');
      return make('div', `queue ${color}`, make('h3', '', name), list);
    }));
  }

  /** @param {Step} step */
  showPromises({ event }) {
    const { promises } = this.model;
    const count = promises.findLastIndex(({ created }) => created <= event) + 1;
    const first = Math.max(0, count - MAX_LINES);
    const rows = promises.slice(first, count).map(({ at, settled, outcome }, index) => {
      const { state, value } = settled <= event && outcome ? outcome : { state: 'pending', value: null };
      return make('li', '', `${first + index + 1}`, make('b', state, state), showControls(value ?? ''), make('span', 'note', at ? ` line ${at[1]}` : ''));
    });
    fill(byId('promises'), rows, 'none yet');
    byId('promises').scrollTop = byId('promises').scrollHeight;
  }

  /** @param {number} index */
  showConsole(index) {
    const printed = this.model.prints.filter((step) => step <= index).slice(-MAX_LINES);
    fill(byId('console'), printed.map((step) => {
      const { text, stream } = /** @type {TraceEvent} */ (this.model.eventAt(step));
      const line = make('button', `${stream}${step === index ? ' fresh' : ''}`, showControls(text.replace(/\n$/, '')));
      line.onclick = () => this.showChain(step, line.textContent ?? '');
      return make('li', '', line);
    }), 'nothing printed yet');
    byId('console').scrollTop = byId('console').scrollHeight;
  }

  /** @param {number} step @param {string} text */
  showChain(step, text) {
    const chain = this.model.chainOf(this.model.steps[step].job);
    byId('why-title').textContent = `Why “${text}” prints here`;
    byId('chain').replaceChildren(...limited(chain, (job) => {
      const { cause } = this.model.trace.jobs[job];
      const link = make('div', 'note', job === chain[0] ? 'It is printed by' : 'which was scheduled by');
      return make('li', '', link, make('ol', '', this.card(job, make('div', 'note', cause ? `Queued because ${cause}.` : ''))));
    }));
    /** @type {HTMLDialogElement} */ (byId('why')).showModal();
  }
}

/** @template T @param {T[]} items @param {(item: T) => HTMLElement} draw */
function limited(items, draw) {
  const more = items.length > MAX_CARDS ? [make('li', 'note', `and ${items.length - MAX_CARDS} more`)] : [];
  return [...items.slice(0, MAX_CARDS).map(draw), ...more];
}

/** @param {HTMLElement} list @param {HTMLElement[]} items @param {string} ifEmpty */
function fill(list, items, ifEmpty) {
  list.replaceChildren(...(items.length ? items : [make('li', 'empty', ifEmpty)]));
}
