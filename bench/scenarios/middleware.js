// Requests go through each real framework to a stream that discards them: sockets would add noise larger than the
// figure sought. Batches with and without the kit alternate, and the figure is the median difference.
import { IncomingMessage, ServerResponse } from "node:http";
import { Writable } from "node:stream";
import express from "express";
import fastify from "fastify";
import { Hono } from "hono";
import { forExpress, forFastify, forFetch, forNode } from "../../dist/origin/index.js";
import { median } from "../support/measure.js";
import { figure } from "../support/report.js";

export const title = "the time that freshdex/origin adds to a request for a 4 kB page";

const [BATCH, TARGET_MICROSECONDS] = [2000, 20];
const PAGE = "<p>A short paragraph of a profile.</p>\n\n".repeat(100);
const TYPE = "text/html; charset=utf-8";
const MODIFIED = new Date("2025-02-03T07:05:09Z");
const WITH_LOOKUP = { lookup: () => MODIFIED, template: new Date("2025-01-01"), publicSeconds: 300 };

function askerOf(listener) {
  const socket = new Writable({ decodeStrings: false, write: (_chunk, _encoding, done) => done() });
  return (headers) =>
    new Promise((resolve) => {
      const request = Object.assign(new IncomingMessage(socket), { method: "GET", url: "/", headers });
      const response = new ServerResponse(Object.assign(request, { httpVersionMajor: 1, httpVersionMinor: 1 }));
      response.assignSocket(socket);
      response.on("finish", () => {
        response.detachSocket(socket);
        resolve({ status: response.statusCode, etag: () => response.getHeader("etag") });
      });
      listener(request, response);
    });
}

/** Each makes a function that sends one request: through the kit if there are options. */
const FRAMEWORKS = {
  "node:http"(options) {
    const handler = (_, response) => response.setHeader("content-type", TYPE).end(PAGE);
    return askerOf(options ? forNode(options, handler) : handler);
  },
  Express(options) {
    return askerOf(express().get("/", options ? [forExpress(options)] : [], (_, response) => response.send(PAGE)));
  },
  async Fastify(options) {
    const hooks = options ? { preHandler: forFastify(options) } : {};
    const app = fastify().get("/", hooks, (_, reply) => reply.type(TYPE).send(PAGE));
    await app.ready();
    return askerOf(app.routing);
  },
  Hono(options) {
    const app = new Hono().get("/", (c) => c.html(PAGE));
    const handler = options ? forFetch(options, app.fetch) : app.fetch;
    return async (headers) => {
      const response = await handler(new Request("http://localhost/", { headers }));
      await response.arrayBuffer();
      return { status: response.status, etag: () => response.headers.get("etag") };
    };
  },
};

async function microseconds(ask, headers, expected) {
  const started = performance.now();
  for (let count = 0; count < BATCH; count++) {
    const { status } = await ask(headers);
    if (status !== expected) throw new Error(`The answer was ${status}, not ${expected}.`);
  }
  const elapsedMs = performance.now() - started;
  await new Promise(setImmediate);
  return (elapsedMs * 1000) / BATCH;
}

export async function run({ runs }) {
  for (const [name, make] of Object.entries(FRAMEWORKS)) {
    const [bare, known, hashed] = [await make(), await make(WITH_LOOKUP), await make({})];
    const stale = { "if-none-match": 'W/"earlier"', "if-modified-since": "Sat, 01 Feb 2025 00:00:00 GMT" };
    const current = { ...stale, "if-none-match": (await known({})).etag() };
    for (const [label, ask, headers, status] of [
      ["200", known, stale, 200],
      ["304", known, current, 304],
      ["200, ETag from the body", hashed, stale, 200],
    ]) {
      const added = [];
      for (let round = 0; round <= runs; round++) {
        added.push((await microseconds(ask, headers, status)) - (await microseconds(bare, stale, 200)));
      }
      // The first round only warms up.
      const typical = median(added.slice(1));
      const target = { text: `under ${TARGET_MICROSECONDS} µs`, met: typical < TARGET_MICROSECONDS };
      figure(`${name}, ${label}`, `${typical.toFixed(1)} µs`, target);
    }
  }
}
