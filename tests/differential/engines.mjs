// Starts the real engines, and the local server that their programs fetch from.

import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:http';
import { chromium } from 'playwright-core';

/** Serves `runner.mjs`, an empty page, and `/latency/MIN/MAX/…`, which answers within that range. */
export async function startServer() {
  const server = createServer((request, response) => {
    const [, name, minMs, maxMs] = request.url.split('/');
    const send = (type, body) => response.writeHead(200, { 'content-type': type, 'cache-control': 'no-store' }).end(body);
    if (name === 'runner.mjs') return send('text/javascript', fs.readFileSync(new URL(name, import.meta.url)));
    if (name !== 'latency') return send('text/html', '<!DOCTYPE html><body>');
    const latencyMs = Number(minMs) + Math.floor(Math.random() * (maxMs - minMs));
    // A timer can fire up to 1 ms early.
    return latencyMs === 0 ? send('text/plain', 'ok') : setTimeout(send, latencyMs + 1, 'text/plain', 'ok');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { origin: `http://127.0.0.1:${server.address().port}`, close: () => server.close() };
}

export async function startNode(origin) {
  const child = fork(new URL('node-child.mjs', import.meta.url), [origin]);
  await once(child, 'message');
  return {
    version: `Node ${process.versions.node}`,
    async runProgram(text, runCount) {
      child.send({ text, runCount });
      return (await once(child, 'message'))[0];
    },
    close: () => child.kill(),
  };
}

export async function startChromium(origin) {
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
    args: ['--disable-gpu', '--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
  const page = await browser.newPage();
  await page.goto(origin);
  return {
    version: `Chromium ${browser.version()}`,
    runProgram: (text, runCount) => page.evaluate(async ([text, runCount]) => {
      const { runProgram } = await import('/runner.mjs');
      // A timer would pass its nesting level on to the program's timers.
      const queueTask = (callback) => {
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => {
          port1.close();
          callback();
        };
        port2.postMessage(0);
      };
      // Not at once: the previous run may have ended in the middle of a frame.
      return runProgram(text, runCount, (callback) => setTimeout(queueTask, Math.random() * 8, callback), {});
    }, [text, runCount]),
    close: () => browser.close(),
  };
}
