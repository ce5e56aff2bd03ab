import assert from "node:assert/strict";
import { getEventListeners, once } from "node:events";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fetcherFor, rawSite, site, text } from "./servers.js";

test("requests share one connection, name the crawler and are counted", async (t) => {
  const { get, seen, sockets, fetcher } = await site(t, (request, response) => response.end(request.url));
  assert.equal(text(await get("/a?b=1")), "/a?b=1");
  await get("/c", { headers: { "if-none-match": '"x"' } });
  assert.equal(sockets.length, 1);
  assert.match(seen[0].headers["user-agent"], /^Freshdex\/\d\S* \(self-hosted site search crawler\)$/);
  assert.equal(seen[1].headers["if-none-match"], '"x"');
  assert.deepEqual(fetcher.totals, { requests: 2, bytes: 8 });
});

test("redirects, 304s and 4xx are answers without a body, asked once on a kept connection", async (t) => {
  const { get, seen, sockets } = await site(t, (request, response) => {
    response.writeHead(Number(request.url.slice(1)), { location: "/elsewhere" }).end("ignored");
  });
  for (const status of [301, 304, 403, 404, 410]) {
    const { kind, status: got, body } = await get(`/${status}`);
    assert.deepEqual([kind, got, body], ["answer", status, null]);
  }
  assert.deepEqual([seen.length, sockets.length], [5, 1]);
});

test("a 304 that states the length of the page is still a 304", async (t) => {
  const { get } = await rawSite(t, (socket) => socket.write("HTTP/1.1 304 Not Modified\r\nContent-Length: 99\r\n\r\n"));
  assert.deepEqual([(await get()).status, (await get()).status], [304, 304]);
});

test("repeated, odd and non-ASCII headers are read after early hints", async (t) => {
  const head = "X-Robots-Tag: a\r\nX-Robots-Tag: b\r\nVary: c\r\nVARY: d \r\nConstructor: e\r\nLocation: /à";
  const { get } = await rawSite(t, (socket) => {
    socket.write(`HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 302 Found\r\n${head}\r\nContent-Length: 0\r\n\r\n`);
  });
  assert.deepEqual(
    { ...(await get()).headers },
    { "x-robots-tag": "a\nb", vary: "c, d", constructor: "e", location: "/à", "content-length": "0" },
  );
});

test("no more requests run at once than the concurrency allows", async (t) => {
  let running = 0;
  let most = 0;
  const { get, sockets } = await site(t, async (_request, response) => {
    most = Math.max(most, ++running);
    await sleep(20);
    running--;
    response.end();
  });
  await Promise.all(Array.from({ length: 20 }, () => get()));
  assert.deepEqual([most, sockets.length], [4, 4]);
});

for (const status of [206, 408, 429, 500, 503]) {
  test(`${status} is tried three times and then fails`, async (t) => {
    const { get, seen } = await site(t, (_request, response) => response.writeHead(status).end());
    const result = await get();
    assert.deepEqual([result.kind, result.cause, result.status, seen.length], ["failure", "status", status, 3]);
    assert.match(result.message, new RegExp(`^HTTP ${status} \\w`));
  });
}

test("a retry that waits leaves its slot to other requests", async (t) => {
  const flaky = (_request, response, count) => response.writeHead(count === 1 ? 500 : 200).end();
  const { get, seen } = await site(t, flaky, { concurrency: 1, retryDelayMs: 200 });
  const [first] = await Promise.all([get("/a"), get("/b")]);
  assert.equal(first.status, 200);
  assert.equal(seen.map(({ path }) => path).join(), "/a,/b,/a");
});

test("a stale keep-alive socket is retried without back-off", { timeout: 10_000 }, async (t) => {
  const dropSecond = (request, response, count) => (count === 2 ? request.socket.destroy() : response.end("ok"));
  const { get } = await site(t, dropSecond, { retryDelayMs: 60_000 });
  await get();
  assert.equal(text(await get()), "ok");
});

for (const [form, headers] of [
  ["seconds", { "retry-after": "1" }],
  ["a date on a wrong clock", { date: "Mon, 03 Feb 2025 07:05:09 GMT", "retry-after": "Mon Feb  3 07:05:10 2025" }],
]) {
  test(`Retry-After in ${form} pauses the whole origin`, async (t) => {
    const busyOnce = (_request, response, count) => response.writeHead(count === 1 ? 429 : 200, headers).end();
    const { get, seen } = await site(t, busyOnce, { concurrency: 1 });
    const results = await Promise.all([get("/a"), get("/b")]);
    assert.deepEqual([results[0].status, results[1].status], [200, 200]);
    assert.ok(seen[1].at - seen[0].at >= 1000);
  });
}

test("a Retry-After beyond the longest wait fails the origin's requests and says so", async (t) => {
  const closed = (_request, response) => response.writeHead(503, { "retry-after": "3600" }).end();
  const { get, seen } = await site(t, closed, { concurrency: 1 });
  const results = [...(await Promise.all([get("/a"), get("/b")])), await get("/c")];
  for (const { message } of results) assert.match(message, /pause of 3600 s \(Retry-After\).*120 s/);
  assert.equal(seen.length, 1);
});

test("Crawl-delay separates requests, the one already made included", async (t) => {
  const { get, seen, fetcher, origin } = await site(t, (_request, response) => response.end());
  const before = performance.now();
  await get();
  fetcher.setCrawlDelay(origin, 60);
  await Promise.all([get(), get(), get()]);
  for (const [index, { at }] of seen.entries()) assert.ok(at - before >= 60 * index);
  fetcher.setCrawlDelay(origin, 86_400_000);
  assert.match((await get()).message, /86400 s between requests \(Crawl-delay\)/);
});

test("silence before or within the body is a timeout, retried", async (t) => {
  const stall = (request, response) => request.url === "/body" && response.write("start");
  const { get, seen } = await site(t, stall, { timeoutMs: 100 });
  const [head, body] = await Promise.all([get("/head"), get("/body")]);
  assert.deepEqual([head.cause, body.cause, seen.length], ["timeout", "timeout", 6]);
  assert.match(head.message, /no answer from/);
});

test("a lookup or handshake that never ends is a timeout", async (t) => {
  const { port } = await rawSite(t, () => {});
  const origins = [`https://127.0.0.1:${port}`, "http://slow.test"];
  const fetcher = fetcherFor(t, origins, { timeoutMs: 40, resolveHost: () => new Promise(() => {}) });
  for (const origin of origins) assert.match((await fetcher.fetch({ url: `${origin}/` })).message, /no connection to/);
});

test("a stall of our own event loop is no timeout", async (t) => {
  const stallThenAnswer = (_request, response) => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 500);
    setTimeout(() => response.end("ok"), 5);
  };
  const { get, seen } = await site(t, stallThenAnswer, { timeoutMs: 300 });
  assert.deepEqual([text(await get()), seen.length], ["ok", 1]);
});

test("network failures are named in plain words", async (t) => {
  const closed = await site(t, () => {});
  await once(closed.server.close(), "close");
  assert.equal((await closed.get()).message, `connection refused by 127.0.0.1:${closed.port}`);

  const reset = await rawSite(t, (socket) => socket.resetAndDestroy());
  assert.match((await reset.get()).message, /connection closed by/);
  assert.equal(reset.sockets.length, 3);

  const other = await rawSite(t, (socket) => socket.end("SSH-2.0-server\r\n"));
  assert.match((await other.get()).message, /valid HTTP/);
  assert.match((await other.fetcher.fetch({ url: `https://127.0.0.1:${other.port}/` })).message, /does not speak TLS/);

  const resolveHost = () => Promise.reject(Object.assign(new Error(), { code: "ENOTFOUND" }));
  const nowhere = await fetcherFor(t, [], { resolveHost }).fetch({ url: "http://nowhere.test/" });
  assert.equal(nowhere.message, "DNS has no address for nowhere.test");
});

test("a bad request or a throwing wantsBody is a failure, not a rejection", async (t) => {
  const { get, fetcher } = await site(t, (_request, response) => response.end("ok"));
  assert.equal((await fetcher.fetch({ url: "ftp://127.0.0.1/" })).kind, "failure");
  assert.match((await get("/", { headers: { "if-none-match": "a\r\nb: c" } })).message, /cannot be sent/);
  assert.match((await get("/", { wantsBody: () => assert.fail("undecided") })).message, /undecided/);
  assert.equal(text(await get()), "ok");
});

test("aborting ends running, queued, backing-off and later requests", { timeout: 10_000 }, async (t) => {
  const controller = new AbortController();
  const { signal } = controller;
  const handler = (_request, response, count) => (count === 1 ? response.writeHead(500).end() : controller.abort());
  const { get } = await site(t, handler, { signal, concurrency: 1, retryDelayMs: 60_000 });
  const results = [...(await Promise.all([get(), get(), get()])), await get()];
  assert.deepEqual(new Set(results.map(({ cause }) => cause)), new Set(["stopped"]));
  assert.equal(getEventListeners(signal, "abort").length, 0);
});

test("closing drops kept-alive connections", { timeout: 3000 }, async (t) => {
  const { get, fetcher, sockets } = await site(t, (_request, response) => response.end());
  await get();
  await Promise.all([once(sockets[0], "close"), fetcher.close()]);
  assert.equal((await get()).cause, "stopped");
});
