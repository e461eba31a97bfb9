// Ties the controls, the keyboard and the URL's fragment to the current step.
/* global Model, Panels, SourceView, byId, drawTimeline, formatTime */

const PLAY_INTERVAL_MS = 1100;

const model = new Model(JSON.parse(byId('trace').textContent ?? ''));
const sourceView = new SourceView(model.trace.sources);
const panels = new Panels(model);
const scrubber = /** @type {HTMLInputElement} */ (byId('scrubber'));
const lastStep = model.steps.length - 1;
let current = 0;
/** @type {number | undefined} */
let player;

/** @param {number} requestedStep */
function goTo(requestedStep) {
  const step = Math.max(0, Math.min(lastStep, requestedStep));
  const animates = Math.abs(step - current) === 1 && !matchMedia('(prefers-reduced-motion: reduce)').matches;
  current = step;
  const { at, job, time } = model.steps[step];
  const subject = model.eventAt(step)?.job ?? job;
  byId('sentence').textContent = model.sentenceAt(step);
  byId('sentence').className = subject === null ? '' : model.colorOf(subject);
  byId('clock').textContent = formatTime(time);
  byId('position').textContent = `${step} / ${lastStep}`;
  scrubber.value = String(step);
  sourceView.show(at);
  panels.show(step, animates);
  drawTimeline(model, step);
  if (step === lastStep) pause();
  if (stepInUrl() !== step) location.replace(`#${step}`);
}

function stepInUrl() {
  return Number.parseInt(location.hash.slice(1), 10) || 0;
}

function pause() {
  clearInterval(player);
  player = undefined;
  byId('play').textContent = 'Play';
}

function playOrPause() {
  if (player !== undefined) return pause();
  player = setInterval(() => goTo(current + 1), PLAY_INTERVAL_MS);
  byId('play').textContent = 'Pause';
  goTo(current === lastStep ? 0 : current + 1);
}

/** @param {number} step */
function jump(step) {
  pause();
  goTo(step);
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  dataset.theme = isDark ? 'light' : 'dark';
  drawTimeline(model, current);
}

/** @type {[button: string, key: string, action: () => void][]} */
const ACTIONS = [
  ['first', 'Home', () => jump(0)],
  ['previous-job', 'ArrowUp', () => jump(model.jobBoundary(current, -1))],
  ['previous', 'ArrowLeft', () => jump(current - 1)],
  ['play', ' ', playOrPause],
  ['next', 'ArrowRight', () => jump(current + 1)],
  ['next-job', 'ArrowDown', () => jump(model.jobBoundary(current, 1))],
  ['last', 'End', () => jump(lastStep)],
  ['theme', 't', switchTheme],
];

for (const [button, , action] of ACTIONS) byId(button).onclick = action;
addEventListener('keydown', (event) => {
  const action = ACTIONS.find(([, key]) => key === event.key)?.[2];
  const isForButton = event.key === ' ' && event.target instanceof HTMLButtonElement;
  if (!action || isForButton || event.ctrlKey || event.metaKey || event.altKey || byId('why').hasAttribute('open')) return;
  event.preventDefault();
  action();
});
addEventListener('hashchange', () => stepInUrl() !== current && jump(stepInUrl()));
addEventListener('resize', () => drawTimeline(model, current));
scrubber.max = String(lastStep);
scrubber.oninput = () => jump(scrubber.valueAsNumber);

const programName = model.trace.sources[0].name;
document.title = `${programName} · microtick`;
byId('program').textContent = `${programName}, ${model.trace.host === 'node' ? 'in Node' : 'in a browser'}`;
byId('verdict').textContent = model.trace.summary ?? '';
byId('verdict').hidden = !model.trace.summary;
goTo(stepInUrl());
