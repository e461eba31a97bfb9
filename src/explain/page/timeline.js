// The strip under the scrubber: tasks and frames above, microtasks and ticks below.
/* global byId */
/* exported drawTimeline */

/** @param {Model} model @param {number} current */
function drawTimeline(model, current) {
  const canvas = /** @type {HTMLCanvasElement} */ (byId('timeline'));
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.round(size * devicePixelRatio));
  Object.assign(canvas, { width, height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  // A theme's colours can be read only once they are applied to something.
  const colors = Object.fromEntries(['task', 'microtask', 'tick', 'frame', 'ink'].map((name) => {
    canvas.style.color = `var(--${name})`;
    return [name, getComputedStyle(canvas).color];
  }));
  const { steps } = model;
  const stepAt = (/** @type {number} */ x) => Math.floor((x / width) * steps.length);
  const hasRoomForGaps = width / steps.length >= 2;
  for (let x = 0; x < width; x++) {
    const { job } = steps[stepAt(x)];
    if (job === null || (hasRoomForGaps && steps[stepAt(x + 2)]?.job !== job)) continue;
    context.globalAlpha = stepAt(x) <= current ? 1 : 0.35;
    context.fillStyle = colors[model.colorOf(job)];
    context.fillRect(x, height * (model.trace.jobs[job].queue === 'task' ? 0.14 : 0.54), 1, height * 0.32);
  }
  context.globalAlpha = 1;
  context.fillStyle = colors.ink;
  context.fillRect(((current + 0.5) / steps.length) * width - devicePixelRatio, 0, 2 * devicePixelRatio, height);
}
