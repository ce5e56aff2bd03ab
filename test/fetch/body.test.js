import assert from "node:assert/strict";
import { test } from "node:test";
import { brotliCompressSync, constants, deflateRawSync, deflateSync, gzipSync } from "node:zlib";
import { LIMITS } from "../../dist/limits.js";
import { rawSite, site, text } from "./servers.js";

const PAGE = Array.from({ length: 2000 }, (_, index) => `<p>line ${index}</p>`).join("");
const brotli = (bytes) => brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 2 } });
const encoded = (coding, bytes) => (_request, response) => response.setHeader("content-encoding", coding).end(bytes);

function endless(response) {
  const chunk = Buffer.alloc(1 << 20);
  response.on("drain", () => response.write(chunk)).write(chunk);
}

for (const [name, coding, compress] of [
  ["gzip", "GZIP", gzipSync],
  ["deflate", "deflate", deflateSync],
  ["bare deflate", "deflate", deflateRawSync],
  ["brotli", "br", brotli],
  ["twice-compressed", "gzip, br", (bytes) => brotli(gzipSync(bytes))],
]) {
  test(`a ${name} body is decoded, and one cut short is a failure`, async (t) => {
    const bytes = compress(PAGE);
    const whole = await site(t, encoded(coding, bytes));
    const result = await whole.get();
    assert.equal(text(result), PAGE);
    assert.equal(result.body.buffer.byteLength, PAGE.length);
    assert.equal(whole.fetcher.totals.bytes, bytes.length);
    for (const length of [bytes.length >> 1, bytes.length - 1]) {
      const cut = await site(t, encoded(coding, bytes.subarray(0, length)));
      assert.equal((await cut.get()).cause, "body");
    }
  });
}

test("a corrupt or unsupported compression fails, and a label that names none is ignored", async (t) => {
  for (const coding of ["gzip", "br", "zstd"]) {
    assert.equal((await (await site(t, encoded(coding, PAGE))).get()).cause, "body");
  }
  assert.equal(text(await (await site(t, encoded("UTF-8", PAGE))).get()), PAGE);
});

test("a small body can be transferred without taking other buffers along", async (t) => {
  const { body } = await (await site(t, (_request, response) => response.end("tiny"))).get();
  assert.equal(structuredClone(body.buffer, { transfer: [body.buffer] }).byteLength, 4);
  assert.equal(body.length, 0);
});

for (const connection of ["keep-alive", "close"]) {
  for (const [framing, rest] of [
    ["Content-Length", "Content-Length: 100\r\n\r\nshort"],
    ["its last chunk", "Transfer-Encoding: chunked\r\n\r\n5\r\nshort\r\n"],
  ]) {
    test(`a body that ends before ${framing} is a failure (Connection: ${connection})`, async (t) => {
      const answer = `HTTP/1.1 200 OK\r\nConnection: ${connection}\r\n${rest}`;
      const { get, sockets } = await rawSite(t, (socket) => socket.end(answer));
      assert.equal((await get()).message, "the body was cut off after 5 bytes");
      assert.equal(sockets.length, 3);
    });
  }
}

test("a body without a length ends at a close, but not at a reset", async (t) => {
  const answer = "HTTP/1.0 200 OK\r\n\r\npage";
  assert.equal(text(await (await rawSite(t, (socket) => socket.end(answer))).get()), "page");
  const reset = await rawSite(t, (socket) =>
    socket.write(answer, () => setTimeout(() => socket.resetAndDestroy(), 30)),
  );
  assert.equal((await reset.get()).cause, "body");
});

const tooLarge = () => Buffer.alloc(LIMITS.bodyBytes + 1);
for (const [name, handler] of [
  ["stated length", () => (_, response) => response.setHeader("content-length", LIMITS.bodyBytes + 1).flushHeaders()],
  ["endless body", () => (_, response) => endless(response)],
  ["gzip bomb", () => encoded("gzip", gzipSync(tooLarge(), { level: 1 }))],
  ["brotli bomb", () => encoded("br", brotli(tooLarge()))],
]) {
  test(`past the size limit, a ${name} is refused without a retry`, async (t) => {
    const { get, seen } = await site(t, handler());
    const { cause, message } = await get();
    assert.deepEqual([cause, message, seen.length], ["limit", "the body is larger than the limit of 64 MB", 1]);
  });
}

test("a trickling body meets the deadline", async (t) => {
  const trickle = (_request, response) => {
    const timer = setInterval(() => response.write("x"), 10);
    response.on("close", () => clearInterval(timer));
  };
  const { get, seen } = await site(t, trickle, { timeoutMs: 150 });
  assert.match((await get()).message, /timeout: the body was still arriving/);
  assert.equal(seen.length, 1);
});

test("an unwanted body is not downloaded", async (t) => {
  const { get, fetcher } = await site(t, (_request, response) =>
    endless(response.setHeader("content-type", "video/mp4")),
  );
  const result = await get("/", { wantsBody: (headers) => headers["content-type"] !== "video/mp4" });
  assert.deepEqual([result.status, result.body], [200, null]);
  assert.ok(fetcher.totals.bytes < 1 << 20);
});

test("a 404 stands when its body stalls or breaks", { timeout: 10_000 }, async (t) => {
  const answer = "HTTP/1.1 404 Not Found\r\nContent-Length: 100\r\n\r\nshort";
  const { get } = await rawSite(t, (socket, count) => (count === 1 ? socket.write(answer) : socket.end(answer)));
  assert.deepEqual([(await get()).status, (await get()).status], [404, 404]);
});
