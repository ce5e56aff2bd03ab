// A miniature website on loopback, and a Freshdex to crawl it with.

import { execFile, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { open } from "../../dist/index.js";
import { newFleet } from "./fleet.js";

/** The suites that use `setUp` are the contract of both back ends: this runs them on PostgreSQL and OpenSearch. */
const ON_FLEET = process.env.FRESHDEX_TEST_BACKEND === "fleet";
/** Options for `setUp` in a test of the data folder itself. */
export const EMBEDDED = { database: undefined, opensearch: undefined };
export const DAY_MS = 86_400_000;
export const BIN = fileURLToPath(new URL("../../bin/freshdex.js", import.meta.url));

export function page(title, text, links = [], head = "") {
  const anchors = links.map((href) => `<li><a href="${href}">${href}</a></li>`).join("");
  return `<!doctype html><html><head><title>${title}</title>${head}</head>
<body><nav><ul>${anchors}</ul></nav><main><h1>${title}</h1><p>${text}</p></main></body></html>`;
}

export const redirect = (location, status = 301) => ({ status, headers: { location } });

export const paths = (count, prefix = "/p") => Array.from({ length: count }, (_, index) => `${prefix}${index}`);

/** A home page that links to `count` pages, /p0 and on. Page n holds the word `word<n>x`. */
export function hub(count) {
  const pages = paths(count).map((path, index) => [path, page(`Page ${index}`, `About word${index}x only.`)]);
  return { "/": page("Home", "Welcome home.", paths(count)), ...Object.fromEntries(pages) };
}

/**
 * Serves `routes`, which a test may change at any time. A route is HTML, a status, `{ status, headers, body }`,
 * or a function of request and response that gives one of those or answers by itself. A route with a body and no
 * headers of its own has an honest ETag. `site.everything` overrides all routes but robots.txt.
 */
export async function serveSite(t, routes) {
  const site = { routes, log: [], everything: undefined };
  const server = createServer(async (request, response) => {
    const entry = { path: request.url, headers: request.headers };
    site.log.push(entry);
    let route = (request.url !== "/robots.txt" && site.everything) || site.routes[request.url] || 404;
    if (typeof route === "function") route = await route(request, response);
    if (route === undefined || route === response) return;
    if (typeof route === "number") route = { status: route };
    if (typeof route === "string") route = { body: route };
    const { body = "", type = "text/html" } = route;
    const etag = `"${createHash("md5").update(body).digest("hex")}"`;
    const { status = 200, headers = { etag } } = route;
    const matches = status === 200 && headers.etag && request.headers["if-none-match"] === headers.etag;
    entry.status = matches ? 304 : status;
    response.writeHead(entry.status, { "content-type": type, ...headers }).end(matches ? undefined : body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  site.origin = `http://127.0.0.1:${server.address().port}`;
  site.url = `${site.origin}/`;
  site.requested = (status) => site.log.filter((entry) => !status || entry.status === status).map(({ path }) => path);
  site.pagesRequested = () =>
    site
      .requested()
      .filter((path) => !/robots.txt|sitemap.xml|no-such-page/.test(path))
      .sort();
  site.close = () => {
    server.close();
    server.closeAllConnections();
  };
  t.after(site.close);
  return site;
}

const folders = [];
process.on("exit", () => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
});

export function scratch() {
  folders.push(mkdtempSync(join(tmpdir(), "freshdex-")));
  return folders.at(-1);
}

export async function collect(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}

/** A site and an instance with a clock that the test moves, with shorthands for what tests ask of them. */
export async function setUp(t, routes, options = {}) {
  const site = routes.origin ? routes : await serveSite(t, routes);
  const clock = { aheadMs: 0 };
  const data = options.data ?? scratch();
  const freshdex = await open({
    data,
    now: () => Date.now() + clock.aheadMs,
    ...(ON_FLEET && (await newFleet())),
    ...options,
  });
  t.after(() => freshdex.close());
  const relative = (url) => url.replace(site.origin, "");
  return {
    site,
    clock,
    data,
    freshdex,
    crawl(flags = {}, path = "/") {
      site.log.length = 0;
      return freshdex.crawl(site.origin + path, flags);
    },
    find: async (query) => (await freshdex.search(query, { limit: 100 })).hits.map(({ url }) => relative(url)).sort(),
    indexed: async () => (await collect(freshdex.export())).map(({ url }) => relative(url)),
    keepFresh: () => (ON_FLEET ? freshdex.work() : freshdex.keepFresh()),
    explain: (path) => freshdex.explain(site.origin + path),
    version: async () => (await freshdex.status())[0].indexVersion,
  };
}

/** The counts of a report that are not zero, with its outcome. */
export function tally({ outcome, added, updated, unchanged, removed, held, errors }) {
  const counts = Object.entries({ added, updated, unchanged, removed, held, errors }).filter(([, count]) => count > 0);
  return { outcome, ...Object.fromEntries(counts) };
}

/** Runs the command line in a folder, to its end. */
export function cli(cwd, args, env = {}) {
  return new Promise((resolve) => {
    execFile(process.execPath, [BIN, ...args], { cwd, env: { ...process.env, ...env } }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr, json: () => JSON.parse(stdout) }),
    );
  });
}

/** Starts the command line and leaves it running. */
export function startCli(t, cwd, args, env = {}) {
  const child = spawn(process.execPath, [BIN, ...args], { cwd, env: { ...process.env, ...env } });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) child[stream].on("data", (chunk) => (output[stream] += chunk));
  t.after(() => child.kill("SIGKILL"));
  return { child, output, ended: once(child, "close").then(([code]) => code) };
}

export async function until(condition) {
  for (let tries = 0; tries < 1_500; tries++) {
    const value = await condition();
    if (value) return value;
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  throw new Error(`never came true: ${condition}`);
}
