import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import https from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { trustAuthority } from "../../dist/fetch/authority.js";
import { createProxy } from "../../dist/fetch/proxy.js";
import { OwnOrigins } from "../../dist/fetch/sign-in/origins.js";
import { SignedIn } from "../../dist/fetch/sign-in/signed-in.js";
import { parseSiteSettings } from "../../dist/site/settings.js";
import { scratch } from "../support/site.js";
import { fetcherFor, site, text } from "./servers.js";

const names = "subjectAltName=DNS:site.test,DNS:www.site.test,DNS:other.test";
const args = `req -x509 -newkey rsa:2048 -nodes -keyout - -subj /CN=site.test -days 1 -addext ${names}`.split(" ");
const { status, stdout: pem } = spawnSync("openssl", args);
const needs = { skip: status !== 0 && "needs openssl" };
const CREDENTIALS = `Basic ${btoa("ann:p@ss:1")}`;

/** A proxy that answers plain requests itself, and tunnels every name to one loopback TLS server. */
async function setUp(t, start, { user = "ann:p%40ss:1@", handler = (_, response) => response.end("hello") } = {}) {
  const inside = [];
  const secure = https.createServer({ key: pem, cert: pem }, (request, response) => {
    inside.push(request.headers);
    handler(request, response);
  });
  await once(secure.listen(0, "127.0.0.1"), "listening");
  t.after(() => secure.close().closeAllConnections());
  const admits = ({ headers }) => headers["proxy-authorization"] === CREDENTIALS;
  const { server, port, seen } = await site(t, (request, response) =>
    admits(request) ? handler(request, response) : response.writeHead(407).end(),
  );
  server.on("connect", (request, socket) => {
    if (!admits(request)) return socket.end("HTTP/1.1 407 No\r\n\r\n");
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    socket.pipe(connect(secure.address().port, "127.0.0.1").on("error", () => {})).pipe(socket);
  });
  const folder = scratch();
  writeFileSync(join(folder, "ca.pem"), `\ufeff${String(pem).replaceAll("\n", "\r\n")}`);
  const input = { name: "a", startUrls: [start], proxy: `${user}127.0.0.1:${port}`, ca: "ca.pem" };
  const settings = parseSiteSettings(input, folder, String);
  const fetcher = fetcherFor(t, [new URL(start).origin], {
    proxy: createProxy(settings.proxy),
    secureContext: await trustAuthority(settings.ca),
    resolveHost: async (name) => (name === "near.test" ? ["127.0.0.1"] : Promise.reject(new Error("unknown"))),
  });
  return { fetcher, seen, inside };
}

test("http goes to the proxy with the whole URL", needs, async (t) => {
  const { fetcher, seen } = await setUp(t, "http://site.test/");
  assert.equal(text(await fetcher.fetch({ url: "http://site.test/a?b" })), "hello");
  assert.deepEqual([seen[0].path, seen[0].headers.host], ["http://site.test/a?b", "site.test"]);
});

test(
  "https is tunnelled, trusts the private authority and keeps the proxy's password from the site",
  needs,
  async (t) => {
    const { fetcher, inside } = await setUp(t, "https://site.test/");
    assert.equal(text(await fetcher.fetch({ url: "https://site.test/" })), "hello");
    assert.equal(inside[0]["proxy-authorization"], undefined);
  },
);

test("a proxy that refuses the password gives a failure that names it", needs, async (t) => {
  const { fetcher } = await setUp(t, "http://site.test/", { user: "ann:wrong@" });
  for (const url of ["http://site.test/", "https://site.test/"]) {
    assert.match((await fetcher.fetch({ url })).message, /^the proxy answers HTTP 407/);
  }
});

test("the proxy is not asked for a local address or an unknown name that the owner did not give", needs, async (t) => {
  const { fetcher, seen } = await setUp(t, "http://site.test/");
  for (const url of ["http://near.test/", "http://unknown.test/"]) {
    assert.equal((await fetcher.fetch({ url })).cause, "address");
  }
  assert.deepEqual(seen, []);
});

test("credentials follow a start URL to https and www, never in the clear and no further", needs, async (t) => {
  const chain = ["http://site.test/", "https://site.test/", "https://www.site.test/", "https://other.test/"];
  const handler = ({ socket, headers }, response) => {
    const url = `${socket.encrypted ? "https" : "http"}://${headers.host}/`;
    response.writeHead(301, { location: chain[chain.indexOf(url) + 1] ?? "http://www.site.test/" }).end();
  };
  const { fetcher, seen, inside } = await setUp(t, chain[0], { handler });
  const signedIn = new SignedIn(fetcher.fetch, { bearer: "key" }, new OwnOrigins([chain[0]], {}));
  for (const url of [...chain.slice(0, 3), "http://www.site.test/"]) await signedIn.fetch({ url });
  const sent = [...seen.map(({ headers }) => headers), ...inside].map(({ authorization }) => authorization);
  assert.deepEqual(sent, [undefined, undefined, "Bearer key", "Bearer key"]);
  const own = new OwnOrigins([chain[2]], { [chain[2]]: { origin: "https://other.test" } });
  own.follow(chain[2], { kind: "answer", status: 301, headers: { location: chain[3] } });
  assert.equal(own.has(chain[3]), false);
});
