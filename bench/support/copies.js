// Serves a site several times over, at /0/, /1/ and so on, from a thread of its own. Each copy's pages get a line that
// the others lack, or the crawler would take them for duplicates.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";

export async function startCopies(root) {
  const copies = new Int32Array(new SharedArrayBuffer(4)).fill(1);
  const worker = new Worker(new URL(import.meta.url), { workerData: { root, copies } });
  const [port] = await once(worker, "message");
  return {
    url: `http://127.0.0.1:${port}/`,
    /** How many copies the start page links to from now on. */
    setCopies: (count) => Atomics.store(copies, 0, count),
    close: () => worker.terminate(),
  };
}

function answer(request, response) {
  const { pathname } = new URL(request.url, "http://host");
  const [, copy, path] = /^\/(\d+)(\/.*\.html)$/.exec(pathname) ?? [];
  response.setHeader("content-type", "text/html");
  if (pathname === "/index.html") {
    const links = Array.from({ length: workerData.copies[0] }, (_, at) => `<a href="${at}/index.html">Copy ${at}</a>`);
    return response.end(`<title>Copies</title>${links.join(" ")}`);
  }
  try {
    const html = readFileSync(join(workerData.root, decodeURIComponent(path)));
    const at = Math.max(0, html.indexOf("</h1>"));
    response.end(Buffer.concat([html.subarray(0, at), Buffer.from(` copy${copy}`), html.subarray(at)]));
  } catch {
    response.writeHead(404).end();
  }
}

if (!isMainThread) {
  const server = createServer(answer).listen(0, "127.0.0.1", () => parentPort.postMessage(server.address().port));
}
