import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import https from "node:https";
import { test } from "node:test";
import { fetcherFor } from "./servers.js";

const args = "req -x509 -newkey rsa:2048 -nodes -keyout - -subj /CN=site.test -days 1".split(" ");
const { status, stdout: pem } = spawnSync("openssl", args);

test("a self-signed certificate is refused by name", { skip: status !== 0 && "needs openssl" }, async (t) => {
  const server = https.createServer({ key: pem, cert: pem }, (_request, response) => response.end());
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  const origin = `https://site.test:${server.address().port}`;
  const fetcher = fetcherFor(t, [origin], { resolveHost: async () => ["127.0.0.1"] });
  const { message } = await fetcher.fetch({ url: `${origin}/` });
  assert.match(message, /^TLS certificate of site\.test:\d+ is not trusted: self.signed/);
});
