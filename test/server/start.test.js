import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { ROOT } from "../../scripts/run.js";

test("started without a URL, it crawls the demo site, serves search and stops on a signal", {
  timeout: 60_000,
}, async (t) => {
  const data = await mkdtemp(join(tmpdir(), "freshdex-start-"));
  const child = spawn(process.execPath, [join(ROOT, "scripts/start.js"), "--port", "0", "--data", data], {
    env: { ...process.env, FRESHDEX_DEMO_PORT: "0" },
  });
  const exited = once(child, "exit");
  t.after(async () => {
    child.kill("SIGKILL");
    await exited;
    await rm(data, { recursive: true });
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));

  async function until(read) {
    for (; ; await sleep(50, undefined, { signal: t.signal })) {
      assert.equal(child.exitCode, null, output);
      const value = await read();
      if (value) return value;
    }
  }
  const origins = () => [...new Set(output.match(/http:\/\/127\.0\.0\.1:\d+/g))];
  const [demo, server] = await until(() => origins().length === 2 && origins());
  await until(() => output.includes("8 added"));

  const { hits } = await (await fetch(`${server}/api/search?q=boule`)).json();
  assert.deepEqual(
    hits.map((hit) => [hit.url, hit.section.anchor]),
    [[`${demo}/shaping.html`, "boule"]],
  );
  child.kill("SIGTERM");
  assert.deepEqual(await exited, [0, null]);
});
