import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { decodeText } from "../../dist/extract/decode.js";
import { Renderer } from "../../dist/fetch/render/renderer.js";
import { fetcherFor } from "../fetch/servers.js";
import { cli, page, redirect, scratch, serveSite, setUp, startCli, tally, until } from "../support/site.js";

const needs = { skip: spawnSync("chromium", ["--version"]).status !== 0 && "needs chromium" };
const script = (body) => ({ type: "text/javascript", body });
const json = (value) => ({ type: "application/json", body: JSON.stringify(value) });
const shell = (source) => `<!doctype html><title>App</title><main></main><script src="${source}"></script>`;
const APP = `fetch("/api" + location.pathname).then((answer) => answer.json()).then((html) => {
  document.querySelector("main").innerHTML = html;
});`;

function settingsFor(site) {
  const folder = scratch();
  writeFileSync(join(folder, "freshdex.yaml"), `sites:\n- name: a\n  startUrls: ${site.url}\n  render: true\n`);
  return folder;
}

test("built text and links are indexed, follow the data and outlive its failure", needs, async (t) => {
  const { site, crawl, find } = await setUp(t, {
    "/app/": shell("/old.js"),
    "/app/a": shell("/old.js"),
    "/old.js": redirect("/main.js"),
    "/main.js": script(APP),
    "/api/app/": json('<p>Welcome aboard.</p><a href="/app/a">Next</a>'),
    "/api/app/a": json("<p>About walruses.</p>"),
  });
  assert.deepEqual(tally(await crawl({ render: true }, "/app/")), { outcome: "complete", added: 2 });
  assert.equal(site.requested().filter((path) => path === "/main.js").length, 1);
  site.routes["/api/app/a"] = json("<p>About narwhals.</p>");
  assert.deepEqual(tally(await crawl({}, "/app/")), { outcome: "complete", updated: 1, unchanged: 1 });
  site.routes["/api/app/a"] = 500;
  assert.equal((await crawl({}, "/app/")).errors, 1);
  assert.deepEqual(await find("narwhals"), ["/app/a"]);
});

test("charsets, timers, shadow trees, script redirects and signed-in POSTs work", needs, async (t) => {
  process.env.TEST_TOKEN = "key";
  const built = (code) =>
    `<title>Built</title><main></main><script>const main = document.querySelector("main");${code}</script>`;
  const { crawl, find, explain } = await setUp(t, {
    "/": page("Home", "Welcome.", ["/latin", "/late", "/shadow", "/moved"]),
    "/latin": { body: Buffer.from(`<meta charset=windows-1252>${built('main.append("Un café naïf.")')}`, "latin1") },
    "/late": built('setTimeout(() => main.append("Tardy words."), 700)'),
    "/shadow": built('main.attachShadow({ mode: "open" }).innerHTML = "<p>Umbral words.</p>"'),
    "/moved": built('location.replace("/post")'),
    "/post": built('fetch("/q", { method: "POST", body: "Echoed" }).then((r) => r.text()).then((w) => main.append(w))'),
    "/q": (request) => (request.headers.authorization === "Bearer key" ? text(request) : 401),
  });
  assert.equal((await crawl({ render: true, auth: { bearer: { env: "TEST_TOKEN" } } })).errors, 0);
  const found = await Promise.all(["café", "tardy", "umbral", "echoed"].map(find));
  assert.deepEqual(found.flat(), ["/latin", "/late", "/shadow", "/post"]);
  assert.match((await explain("/moved")).reason, /redirects to \S+\/post/);
});

test("a page reaches nothing that the rules forbid", needs, async (t) => {
  let contacts = 0;
  const tcp = createServer((socket) => socket.destroy(void contacts++)).listen(0, "127.0.0.1");
  const udp = createSocket("udp4", () => contacts++).bind(0, "127.0.0.1");
  await Promise.all([once(tcp, "listening"), once(udp, "listening")]);
  t.after(() => [tcp.close(), udp.close()]);
  const other = `//127.0.0.1:${tcp.address().port}/`;
  const tries = [
    ...[other, "/away", "/excluded", "/robots-forbid"].map((url) => `fetch("${url}").catch(() => {})`),
    `new WebSocket("ws:${other}")`,
    `open("${other}")`,
    `navigator.sendBeacon("${other}")`,
    `navigator.serviceWorker.register("/worker.js")`,
    `new Worker(URL.createObjectURL(new Blob(['new WebSocket("ws:${other}"); fetch("http:${other}")'])))`,
    `const peer = new RTCPeerConnection({ iceServers: [{ urls: "stun:127.0.0.1:${udp.address().port}" }] });
     peer.createDataChannel("a"); peer.setLocalDescription()`,
  ];
  const head = `<link rel=preconnect href="${other}"><link rel=prefetch href="${other}">`;
  const body = `<img src=/a.png><iframe src="${other}"></iframe>${tries.map((code) => `<script>${code}</script>`).join("")}`;
  const { site, crawl } = await setUp(t, {
    "/": page("Home", `Welcome. ${body}`, [], head),
    "/away": redirect(other),
    "/robots.txt": { type: "text/plain", body: "User-agent: *\nDisallow: /robots-forbid" },
  });
  assert.deepEqual(tally(await crawl({ render: true, exclude: ["/excluded"] })), { outcome: "complete", added: 1 });
  assert.equal(contacts, 0);
  assert.doesNotMatch(site.requested().join(), /excluded|forbid|worker|png/);
});

test("a page that is empty for want of another origin's script names renderOrigins", needs, async (t) => {
  const cdn = await serveSite(t, { "/app.js": script(APP) });
  const { crawl, find } = await setUp(t, { "/": shell(`${cdn.url}app.js`), "/api/": json("<p>About otters.</p>") });
  assert.match((await crawl({ render: true })).message, /add http:\S+ to renderOrigins/);
  assert.deepEqual(cdn.log, []);
  await crawl({ renderOrigins: [cdn.origin] });
  assert.deepEqual(await find("otters"), ["/"]);
});

test("a page whose script never ends is cut off, and the next one renders", needs, async (t) => {
  const site = await serveSite(t, { "/": "<script>for (;;);</script>", "/next": page("Next", "Fine.") });
  const options = { gate: async () => null, decode: decodeText, signal: new AbortController().signal, limitMs: 1_000 };
  const renderer = await Renderer.start(fetcherFor(t, [site.origin]).fetch, options);
  t.after(renderer.close);
  assert.match((await renderer.fetch({ url: site.url, wantsBody: () => true })).message, /limit of 1 s/);
  options.limitMs = 30_000;
  const { status, headers } = await renderer.fetch({ url: `${site.url}next`, wantsBody: () => true });
  assert.deepEqual([status, headers.etag], [200, undefined]);
});

test("without a browser the run fails and names the fix", async (t) => {
  const site = await serveSite(t, { "/": page("Home", "Welcome.") });
  const { code, json: report } = await cli(settingsFor(site), ["crawl", "--json"], { PATH: scratch() });
  assert.equal(code, 1);
  assert.match(report().message, /render needs Chromium.*apt install chromium/);
});

test("the browser dies with a killed process", needs, async (t) => {
  const site = await serveSite(t, { "/": shell("/never.js"), "/never.js": () => undefined });
  const temporary = scratch();
  const { child } = startCli(t, settingsFor(site), ["crawl"], { TMPDIR: temporary });
  const isRunning = () => spawnSync("ps", ["-eww", "-o", "args"]).stdout.includes(`--user-data-dir=${temporary}`);
  await until(() => site.requested().includes("/never.js"));
  assert.ok(isRunning());
  child.kill("SIGKILL");
  await until(() => !isRunning());
});
