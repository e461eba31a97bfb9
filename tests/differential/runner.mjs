// Runs an instrumented program in the current engine: Node, or a page.

export const MAX_PAUSE_MS = 4;

/** Injects pauses, detects the end of a run, and measures the delays that really occurred. */
class Probe {
  dueTimes = new Map();
  callbacks = [];
  lines = [];
  maxLatenessMs = 0;
  completion = Promise.withResolvers();

  /** `pauseProbability` applies to each call of `pause`. */
  constructor(pauseProbability) {
    this.pauseProbability = pauseProbability;
  }

  schedule(id, delayMs) {
    this.dueTimes.set(id, performance.now() + delayMs);
  }

  cancel(id) {
    this.dueTimes.delete(id);
  }

  start(id) {
    const [start, due] = [performance.now(), this.dueTimes.get(id) ?? Infinity];
    this.dueTimes.delete(id);
    // Waiting for another callback is not lateness.
    const busyMs = this.callbacks.reduce((sum, it) => sum + Math.max(0, it.end - Math.max(it.start, due)), 0);
    this.maxLatenessMs = Math.max(this.maxLatenessMs, start - due - busyMs);
    // A microtask shares its task's allowance.
    if (/^(then|await|tick|microtask)/.test(id)) return;
    this.callbacks.push({ start, end: start });
  }

  pause() {
    if (Math.random() >= this.pauseProbability) return;
    const end = Math.min(performance.now() + Math.random() * MAX_PAUSE_MS, this.callbacks.at(-1).start + MAX_PAUSE_MS);
    while (performance.now() < end);
  }

  end() {
    this.callbacks.at(-1).end = performance.now();
    if (this.dueTimes.size > 0) return;
    const maxDurationMs = Math.max(...this.callbacks.map(({ start, end }) => end - start));
    this.completion.resolve({ lines: this.lines, delayMs: maxDurationMs + this.maxLatenessMs });
  }
}

/**
 * Returns `{ lines, delayMs }` for each run, where `delayMs` is the longest task plus the greatest
 * lateness. `queueTask` starts a task from which the loop continues as it does after a script.
 */
export async function runProgram(text, runCount, queueTask, bindings) {
  const program = new Function('probe', 'log', ...Object.keys(bindings), text);
  const runs = [];
  for (let runIndex = 0; runIndex < runCount; runIndex++) {
    const probe = new Probe([0, 0.2, 0.5, 0.8][runIndex % 4]);
    queueTask(() => {
      probe.start('script');
      program(probe, (...values) => probe.lines.push(values.join(' ')), ...Object.values(bindings));
      probe.end();
    });
    runs.push(await probe.completion.promise);
  }
  return runs;
}
