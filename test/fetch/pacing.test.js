import assert from "node:assert/strict";
import { test } from "node:test";
import { Pace } from "../../dist/fetch/pacing.js";

/** Crawls a modelled server on a virtual clock. `server(index, running)` gives { ms, stallMs, refusal }. */
function simulate(requests, server) {
  const pace = new Pace(8);
  const running = [];
  const concurrencies = [];
  let now = 0;
  let spaced = false;
  while (concurrencies.length < requests) {
    running.sort((a, b) => a.endsAt - b.endsAt);
    const startsAt = running.length < pace.concurrency ? now + pace.waitMs(now) : Number.POSITIVE_INFINITY;
    if (running[0]?.endsAt <= startsAt) {
      const { sentAt, endsAt, ms, refusal } = running.shift();
      now = endsAt;
      if (refusal) pace.refused(now, refusal, sentAt, false);
      else pace.answered(now, { sentAt, latencyMs: now - sentAt, idleLatencyMs: ms });
    } else {
      now = startsAt;
      pace.started(now);
      spaced ||= pace.waitMs(now) > 0;
      const answer = server(concurrencies.length, running.length + 1, now);
      running.push({ ...answer, sentAt: now, endsAt: now + answer.ms + (answer.stallMs ?? 0) });
      concurrencies.push(pace.concurrency);
    }
  }
  const recovered = pace.concurrency === 8 && pace.waitMs(now) === 0;
  return { concurrencies, lowest: Math.min(...concurrencies), spaced, recovered };
}

for (const [name, server] of Object.entries({
  "a steady 20 to 50 ms": (index) => ({ ms: 20 + ((index * 7) % 31) }),
  "quick 304s followed by 50 ms pages": (index) => ({ ms: index < 500 ? 1 : 50 }),
  "a mix of quick and slow pages": (index) => ({ ms: index % 3 ? 2 : 400 }),
  "stalls of our own event loop": (index) => ({ ms: 1, stallMs: index > 100 ? 500 : 0 }),
  "scattered pages that always answer 503": (index) => ({ ms: 2, refusal: index % 10 === 0 && "overloaded" }),
})) {
  test(`full speed is kept through ${name}`, () => {
    const { lowest, spaced } = simulate(1000, server);
    assert.deepEqual([lowest, spaced], [8, false]);
  });
}

for (const refusal of ["overloaded", "rate-limited"]) {
  test(`a spell of being ${refusal} lowers concurrency and adds spacing, until it ends`, () => {
    const { lowest, spaced, recovered } = simulate(200, (index) => ({ ms: 5, refusal: index < 40 && refusal }));
    assert.deepEqual([lowest, spaced, recovered], [1, true, true]);
  });
}

test("a rate limit is found and mostly kept", () => {
  let freeAt = 0;
  let refused = 0;
  simulate(1000, (_index, _running, now) => {
    if (now < freeAt) return { ms: 5, refusal: ++refused && "rate-limited" };
    freeAt = now + 200;
    return { ms: 5 };
  });
  assert.ok(refused < 150, `${refused} refused`);
});

test("a server that slows under load gets fewer requests at once, until it is well again", () => {
  const struggling = (index) => index > 100 && index < 600;
  const { concurrencies, recovered } = simulate(800, (index, running) => ({
    ms: struggling(index) ? 50 * running : 10,
  }));
  assert.ok(concurrencies.slice(200, 600).reduce((sum, value) => sum + value) / 400 <= 4);
  assert.ok(recovered);
});

test("pages that are slow at any load come to be fetched at full concurrency", () => {
  const { concurrencies } = simulate(600, (index) => ({ ms: index < 100 ? 2 : 300 }));
  assert.ok(concurrencies.slice(100, 250).includes(2));
  assert.deepEqual(new Set(concurrencies.slice(250)), new Set([8]));
});

test("retries of one broken page do not count as overload", () => {
  const pace = new Pace(8);
  for (let now = 0; now < 20; now++) pace.refused(now, "overloaded", now, true);
  assert.equal(pace.concurrency, 8);
});

test("a shorter pause does not cut a longer one, and an excessive one runs out", () => {
  const pace = new Pace(8);
  pace.pause(0, 200_000);
  pace.pause(10, 1000);
  assert.match(pace.excessiveWait(10), /Retry-After/);
  assert.deepEqual([pace.excessiveWait(100_000), pace.waitMs(100_000)], [null, 100_000]);
});
