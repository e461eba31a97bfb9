// The trace, turned into steps and into the state at any step. Nothing here touches the page.
'use strict';

/**
 * @typedef {[source: number, line: number, column: number] | null} At
 * @typedef {{ queue: 'task' | 'microtask' | 'tick', number: number, title: string, at: At, parent: number | null,
 *   origin: 'job' | 'scenario' | 'host', taskSource?: string, cause?: string, specifiedAs?: string, due?: number, time?: number, remarks?: string[] }} Job
 * @typedef {{ type: string, job: number, promise: number, at?: At, name: string, text: string, stream: string,
 *   state: string, value: string | null, key: string, kind: string, label: string, function: string,
 *   variables: [string, string][] | null }} TraceEvent
 * @typedef {{ host: string, outcome: string, findings: string[], summary?: string,
 *   sources: { name: string, text: string }[],
 *   jobs: Job[], events: TraceEvent[] }} Trace
 * @typedef {{ name: string, variables: [string, string][], below: Frame | null }} Frame
 * @typedef {{ event: number, at: At, job: number | null, frame: Frame | null, time: number }} Step
 * @typedef {{ scheduled: number, queued: number, dequeued: number }} JobSpan Indices of events.
 * @typedef {{ from: number, to: number, event: TraceEvent }} Watch
 * @typedef {{ created: number, at: At, settled: number, outcome?: TraceEvent }} PromiseLife
 */

/** The events that the viewer does not stop at. */
const SILENT = new Set(['end', 'promise', 'unwatch', 'call', 'return']);

/* exported Model */
class Model {
  /** @param {Trace} trace */
  constructor(trace) {
    this.trace = trace;
    /** @type {JobSpan[]} */
    this.jobSpans = trace.jobs.map(() => ({ scheduled: Infinity, queued: Infinity, dequeued: Infinity }));
    /** @type {Step[]} */
    this.steps = [];
    /** @type {number[]} The jobs in the order that they were queued. */
    this.queueOrder = [];
    /** @type {number[]} The steps that print. */
    this.prints = [];
    /** @type {Watch[]} */
    this.watches = [];
    /** @type {PromiseLife[]} */
    this.promises = [];
    this.replay();
  }

  replay() {
    const { events, jobs } = this.trace;
    /** @type {Map<string, Watch>} */
    const open = new Map();
    /** @type {number[]} */
    let running = [];
    let frame = /** @type {Frame | null} */ (null);
    let time = 0;
    events.forEach((event, index) => {
      const span = this.jobSpans[event.job];
      switch (event.type) {
        case 'schedule': span.scheduled = index; break;
        case 'queue':
          span.queued = index;
          this.queueOrder.push(event.job);
          // With no position, it is the host that queues it, between two tasks.
          if (!event.at && jobs[event.job].queue === 'task') {
            running = [];
            time = Math.max(time, jobs[event.job].due ?? 0);
          }
          break;
        case 'cancel': span.dequeued = index; break;
        case 'start':
          span.dequeued = index;
          running = jobs[event.job].queue === 'task' ? [event.job] : [...running, event.job];
          time = jobs[event.job].time ?? time;
          break;
        case 'end': running = running.slice(0, -1); break;
        case 'phase': running = []; break;
        case 'print': this.prints.push(this.steps.length); break;
        case 'promise': this.promises.push({ created: index, at: event.at ?? null, settled: Infinity }); break;
        case 'settle': Object.assign(this.promises[event.promise], { settled: index, outcome: event }); break;
        case 'watch': open.set(event.key, this.watches[this.watches.push({ from: index, to: Infinity, event }) - 1]); break;
        case 'unwatch': Object.assign(open.get(event.key) ?? {}, { to: index }); open.delete(event.key); break;
        case 'call': frame = { name: event.function, variables: [], below: frame }; break;
        case 'return': frame = frame?.below ?? null; break;
        case 'step': if (frame && event.variables) frame = { ...frame, variables: event.variables }; break;
      }
      if (SILENT.has(event.type)) return;
      const at = event.at ?? (['start', 'schedule'].includes(event.type) ? jobs[event.job].at : null);
      this.steps.push({ event: index, at, job: running.at(-1) ?? null, frame, time });
    });
    this.steps.push({ event: events.length, at: null, job: null, frame: null, time });
  }

  /** @param {number} step @returns {TraceEvent | undefined} Nothing, at the last step. */
  eventAt(step) {
    return this.trace.events[this.steps[step].event];
  }

  /** The nearest step in that direction at which a job starts. @param {number} step @param {1 | -1} direction */
  jobBoundary(step, direction) {
    do step += direction;
    while (step > 0 && step < this.steps.length - 1 && this.eventAt(step)?.type !== 'start');
    return step;
  }

  /** @param {number} job */
  nameOf(job) {
    const { queue, number } = this.trace.jobs[job];
    return `${queue} ${number}`;
  }

  /** @param {number} job */
  colorOf(job) {
    const { queue, taskSource } = this.trace.jobs[job];
    return taskSource === 'rendering' ? 'frame' : queue;
  }

  /** The job, the one that queued it, and so on. @param {number | null} job */
  chainOf(job) {
    const chain = [];
    while (job !== null) {
      chain.push(job);
      const { origin, parent } = this.trace.jobs[job];
      job = origin === 'job' ? parent : null;
    }
    return chain;
  }

  /** @param {number} step */
  sentenceAt(step) {
    const event = this.eventAt(step);
    if (!event) {
      const ending = this.trace.outcome === 'stopped' ? 'The program was stopped here.' : 'Nothing is left to run, so the program ends.';
      return [ending, ...this.trace.findings].join(' ');
    }
    const job = this.trace.jobs[event.job];
    const name = job && this.nameOf(event.job);
    const line = `Line ${this.steps[step].at?.[1]}`;
    switch (event.type) {
      case 'schedule': return `The host will queue ${name}, ${job.title}, at ${formatTime(job.due ?? 0)}.`;
      case 'queue':
        if (job.due !== undefined) return `The wait is over, so the host queues ${name}: ${job.title}.`;
        return `${capitalize(name)} joins its queue: ${job.title}.${job.cause ? ` ${capitalize(job.cause)}.` : ''}`;
      case 'cancel': return `${capitalize(name)} is cancelled, and will not run.`;
      case 'start': {
        const remarks = (job.remarks ?? []).map((remark) => ` It is ${remark}.`).join('');
        return `${capitalize(name)} runs: ${job.title}.${job.specifiedAs ? ` The specification calls this ${job.specifiedAs}.` : ''}${remarks}`;
      }
      case 'phase': return event.name === 'paint' ? 'The browser paints the frame.' : `The loop enters its ${event.name}.`;
      case 'print': return `The console shows “${showControls(event.text.trimEnd())}”.`;
      case 'settle': return `Promise ${event.promise + 1} is ${event.state}${event.value ? ` with ${showControls(event.value)}` : ''}.`;
      case 'watch': return `${line} adds ${showControls(event.label)}.`;
      default: return `${line} is about to run, in ${this.steps[step].frame?.name}.`;
    }
  }
}

/** @param {string} text */
function capitalize(text) {
  return text[0].toUpperCase() + text.slice(1);
}

/** @param {number} milliseconds */
function formatTime(milliseconds) {
  return `${Math.floor(milliseconds * 10 + 1e-6) / 10} ms`;
}

/** Makes escapes and direction overrides visible. @param {string} text */
function showControls(text) {
  return text.replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (control) => `\\u{${control.charCodeAt(0).toString(16)}}`);
}
