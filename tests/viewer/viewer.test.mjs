// Drives the page in Chromium. `tests/viewer.rs` runs this, and names the binary and the browser.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

const folder = mkdtempSync(path.join(tmpdir(), 'viewer-'));
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

async function open(code, fragment = '') {
  const file = path.join(mkdtempSync(path.join(folder, 'page-')), 'trace.html');
  execFileSync(process.env.MICROTICK, ['explain', '-e', code, '-o', file], { stdio: 'pipe' });
  const page = await browser.newPage({ reducedMotion: 'reduce', offline: true });
  page.on('pageerror', (error) => assert.fail(error));
  await page.goto(pathToFileURL(file) + fragment);
  return page;
}

const texts = (page, selector) => page.locator(selector).allTextContents();
const everything = (page) => page.locator('main').innerHTML();

async function stepUntil(page, pattern) {
  for (let step = 0; step < 100; step++) {
    if (pattern.test(await page.textContent('#sentence'))) return;
    await page.keyboard.press('ArrowRight');
  }
  assert.fail(`no step matches ${pattern}`);
}

const CLASSIC = `setTimeout(() => console.log('timer'), 50);
async function main(word) {
  await null;
  console.log(word);
}
main('resumed');
console.log('script');`;

test('a job moves from the host to its queue to the stack', async () => {
  const page = await open(CLASSIC);
  await stepUntil(page, /shows “script”/);
  assert.equal(await page.getAttribute('.current', 'data-line'), '7');
  assert.match((await texts(page, '#waiting .card')).join(), /^task 2.*setTimeout.*in 50 ms$/);
  assert.match((await texts(page, '[data-queue=microtasks] .card')).join(), /^microtask 1resume main/);

  await stepUntil(page, /shows “resumed”/);
  assert.deepEqual(await texts(page, '#stack b'), ['main', 'microtask 1']);
  assert.deepEqual(await texts(page, '#stack .variables span'), ["word = 'resumed'"]);
  assert.deepEqual(await texts(page, '#promises b'), ['pending']);

  await stepUntil(page, /host queues task 2/);
  assert.deepEqual(await texts(page, '#waiting .card'), []);
  assert.deepEqual(await texts(page, '#queues .card b'), ['task 2']);
  assert.deepEqual(await texts(page, '#promises b'), ['fulfilled']);

  await page.keyboard.press('End');
  assert.deepEqual(await texts(page, '#console button'), ['script', 'resumed', 'timer']);
});

test('stepping back shows exactly what stepping forwards did', async () => {
  const page = await open(CLASSIC);
  const last = Number(await page.getAttribute('#scrubber', 'max'));
  const seen = [];
  for (let step = 0; step < last; step++) {
    seen.push(await everything(page));
    await page.click('#next');
  }
  while (seen.length) {
    await page.click('#previous');
    assert.equal(await everything(page), seen.pop());
  }
});

test('the fragment keeps the step, and the job keys skip statements', async () => {
  const page = await open(CLASSIC);
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('ArrowDown');
  assert.match(await page.textContent('#sentence'), /^Microtask 1 runs/);
  const reopened = await open(CLASSIC, new URL(page.url()).hash);
  assert.equal(await everything(reopened), await everything(page));
});

test('a printed line shows its chain of causes', async () => {
  const page = await open("setTimeout(() => queueMicrotask(() => console.log('deep')))", '#999');
  await page.click('#console button');
  assert.deepEqual(await texts(page, '#chain b'), ['microtask 1', 'task 2', 'task 1']);
});

test('markup and escapes stay text', async () => {
  const markup = '</script><img src=x onerror="window.hacked = true"><!--/* trace */';
  const page = await open(`const text = '${markup}';\nconsole.log(text + '\\x1b[2J');`, '#999');
  assert.deepEqual(await texts(page, '#console button'), [`${markup}\\u{1b}[2J`]);
  assert.ok((await page.textContent('#source')).includes(markup));
  assert.equal(await page.locator('img').count(), 0);
});

test('a page of 100,000 jobs draws only what is near', async () => {
  const page = await open('(async () => { for (let i = 0; i < 100000; i++) console.log(await i); })()');
  await page.keyboard.press('End');
  assert.equal((await texts(page, '#console button')).at(-1), '99999');
  assert.ok((await page.locator('*').count()) < 2000);
});
