import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import express from "express";
import fastify from "fastify";
import { forExpress, forFastify, forFetch, forNode } from "freshdex/origin";
import { digest } from "../../dist/origin/digest.js";
import { serve } from "./adapters.js";

const PUBLISHED = { lookup: () => ({ version: 1 }), publicSeconds: 300 };

test("the built kit imports only its own files", () => {
  const folder = new URL("../../dist/origin/", import.meta.url);
  const files = readdirSync(folder).filter((file) => file.endsWith(".js"));
  const code = files.map((file) => readFileSync(new URL(file, folder), "utf8")).join("");
  const imported = [...code.matchAll(/\b(?:from |import ?\(?)"([^"]+)"/g)].map(([, name]) => name);
  assert.deepEqual(new Set(imported.map((name) => name.slice(0, 2))), new Set(["./"]));
});

test("bad options are refused at once, by name", () => {
  assert.throws(() => forExpress({ publicSeconds: 300 }), /publicSeconds needs a lookup/);
  assert.throws(() => forExpress({ ...PUBLISHED, publicSeconds: "5m" }), /publicSeconds must be a whole number/);
  assert.throws(() => forExpress({ template: new Date("soon") }), /template is an invalid Date/);
});

test("a cookie that a session layer sets at the last moment keeps the response private", async (t) => {
  const session = (_, response, next) => {
    const { writeHead } = response;
    response.writeHead = (...args) => writeHead.apply(response.setHeader("Set-Cookie", "session=1"), args);
    next();
  };
  const viaExpress = express().use(session, forExpress(PUBLISHED), (_, response) => response.send("hello"));
  const viaFastify = fastify()
    .addHook("onSend", async (_, reply) => void reply.header("set-cookie", "session=1"))
    .get("/", { preHandler: forFastify(PUBLISHED) }, () => "hello");
  await viaFastify.ready();
  for (const listener of [viaExpress, viaFastify.routing]) {
    const { ask } = await serve(t, listener);
    for (const { headers } of [await ask(), await ask({ "if-none-match": "*" })]) {
      assert.deepEqual([headers["cache-control"], headers.expires], ["private, no-cache", undefined]);
    }
  }
});

test("writeHead's reason phrase and list of repeated headers get through", async (t) => {
  const list = ["Set-Cookie", "a=1", "Set-Cookie", "b=2"];
  const listener = forNode({}, (_, response) => response.writeHead(200, "Fine", list).end("6869", "hex"));
  const { ask, open } = await serve(t, listener);
  const { headers, body } = await ask();
  assert.deepEqual([headers["set-cookie"], body, (await open()).statusMessage], [["a=1", "b=2"], "hi", "Fine"]);
});

test("a Fetch handler's further arguments reach the lookup, and it may return what fetch returned", async (t) => {
  const { url } = await serve(t, (_, response) => response.end("upstream"));
  const GET = forFetch({ lookup: async (_, { params }) => ({ version: (await params).id }) }, () => fetch(url));
  const first = await GET(new Request(url), { params: Promise.resolve({ id: 1 }) });
  assert.equal(await first.text(), "upstream");
  const again = new Request(url, { headers: { "if-none-match": first.headers.get("etag") } });
  assert.equal((await GET(again, { params: { id: 1 } })).status, 304);
  assert.equal((await GET(again, { params: { id: 2 } })).status, 200);
});

test("no change of one or two bits, or of length, keeps a body's digest", () => {
  const bits = 27 * 8;
  const seen = new Set();
  for (let first = 0; first < bits; first++) {
    for (let second = first; second < bits; second++) {
      const bytes = new Uint8Array(bits / 8);
      for (const bit of [first, second]) bytes[bit >> 3] |= 1 << (bit & 7);
      seen.add(digest("", bytes));
    }
    seen.add(digest("", new Uint8Array(first)));
  }
  assert.equal(seen.size, (bits * (bits + 1)) / 2 + bits);
});
