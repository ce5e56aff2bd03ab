import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { request } from "undici";
import { BIN } from "../../scripts/run.js";
import { freePort } from "../../test/real-servers/web-servers.js";
import { startProcess } from "../../test/support/conda.js";

const TOKEN = "token-of-the-benchmark";

/** Runs `use` with a real `freshdex serve` on the data folder. `call` sends the admin token, and posts any body. */
export async function withServer(data, use) {
  const port = String(await freePort());
  const server = await startProcess(process.execPath, [BIN, "serve", "--data", data, "--port", port], {
    url: `http://127.0.0.1:${port}`,
    ready: "/healthz",
    folder: mkdtempSync(join(tmpdir(), "freshdex-serve-")),
    env: { ...process.env, FRESHDEX_ADMIN_TOKEN: TOKEN },
  });
  async function call(path, body) {
    const headers = { authorization: `Bearer ${TOKEN}` };
    const method = body ? "POST" : "GET";
    const answer = await request(server.url + path, { method, headers, body: JSON.stringify(body) });
    const text = await answer.body.text();
    if (answer.statusCode >= 300) throw new Error(`${path}: ${answer.statusCode} ${text}`);
    return /json/.test(answer.headers["content-type"]) ? JSON.parse(text) : text;
  }
  // The quotes keep typo tolerance from finding a like word.
  const total = async (word) => (await call(`/api/search?count=false&q=%22${word}%22`)).total;
  try {
    return await use({ ...server, call, total });
  } finally {
    await server.close();
  }
}
