// Freshdex and its peers behind one face: `{ search(query), close() }`, where `search` gives the URLs of ten hits.
// The peers that do not crawl are given the titles and text that Freshdex extracted, and keep their default ranking.
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import Database from "better-sqlite3";
import { request } from "undici";
import { open } from "../../dist/index.js";
import { BIN } from "../../scripts/run.js";
import { freePort, startNginx } from "../../test/real-servers/web-servers.js";
import { condaEnvironment, startProcess } from "../../test/support/conda.js";
import { startOpenSearch } from "../../test/support/opensearch.js";
import { pagefindProgram } from "./downloads.js";

const scratch = (name) => mkdtempSync(join(tmpdir(), `freshdex-${name}-`));

async function call(url, body, method = body ? "POST" : "GET") {
  const isText = typeof body === "string";
  const headers = { "content-type": isText ? "application/x-ndjson" : "application/json" };
  const answer = await request(url, { method, headers, body: isText ? body : JSON.stringify(body) });
  if (answer.statusCode >= 300) throw new Error(`${url}: ${answer.statusCode} ${await answer.body.text()}`);
  return answer.body.json();
}

export async function exportedPages(data) {
  const freshdex = await open({ data });
  const pages = [];
  for await (const { url, title, text } of freshdex.export()) pages.push({ id: pages.length, url, title, text });
  await freshdex.close();
  return pages;
}

export async function freshdexSearcher(data) {
  const port = await freePort();
  const { url, close } = await startProcess(process.execPath, [BIN, "serve", "--data", data, "--port", String(port)], {
    url: `http://127.0.0.1:${port}`,
    ready: "/healthz",
    folder: scratch("serve"),
  });
  const search = async (q) =>
    (await call(`${url}/api/search?${new URLSearchParams({ q })}`)).hits.map((hit) => hit.url);
  return { search, close };
}

export async function meilisearchSearcher(pages) {
  const address = `127.0.0.1:${await freePort()}`;
  const program = join(condaEnvironment("meilisearch", "1.5"), "bin/meilisearch");
  const flags = ["--http-addr", address, "--no-analytics", "--log-level", "ERROR"];
  const { url, close } = await startProcess(program, flags, {
    url: `http://${address}`,
    ready: "/health",
    folder: scratch("meilisearch"),
  });
  try {
    await call(`${url}/indexes/pages/settings`, { searchableAttributes: ["title", "text"] }, "PATCH");
    let task = await call(`${url}/indexes/pages/documents?primaryKey=id`, pages);
    for (const { taskUid } = task; task.status !== "succeeded"; task = await call(`${url}/tasks/${taskUid}`)) {
      if (task.error) throw new Error(`Meilisearch: ${task.error.message}`);
      await sleep(200);
    }
  } catch (error) {
    await close();
    throw error;
  }
  const snippets = { attributesToCrop: ["text"], cropLength: 30, attributesToHighlight: ["text"] };
  async function search(q) {
    const body = { q, limit: 10, attributesToRetrieve: ["url", "title"], ...snippets };
    return (await call(`${url}/indexes/pages/search`, body)).hits.map((hit) => hit.url);
  }
  return { search, close };
}

export async function openSearchSearcher(pages) {
  const { url, close } = await startOpenSearch();
  try {
    const english = { type: "text", analyzer: "english" };
    await call(`${url}/pages`, { mappings: { properties: { title: english, text: english } } }, "PUT");
    const lines = pages.map((page) => `{"index":{}}\n${JSON.stringify(page)}\n`);
    const { errors } = await call(`${url}/pages/_bulk?refresh=true`, lines.join(""));
    if (errors) throw new Error("OpenSearch refused some pages");
  } catch (error) {
    await close();
    throw error;
  }
  async function search(query, { misspelt } = {}) {
    const match = { query, fields: ["title", "text"], tie_breaker: 0.5, ...(misspelt && { fuzziness: "AUTO" }) };
    const { hits } = await call(`${url}/pages/_search`, { query: { multi_match: match }, _source: ["url"] });
    return hits.hits.map((hit) => hit._source.url);
  }
  return { search, close };
}

/** All the words if any page has them, and otherwise any of them. */
export function fts5Searcher(pages) {
  const db = new Database(":memory:");
  db.exec("CREATE VIRTUAL TABLE pages USING fts5(title, text, url UNINDEXED, tokenize='porter unicode61')");
  const insert = db.prepare("INSERT INTO pages VALUES (:title, :text, :url)");
  for (const page of pages) insert.run(page);
  const select = db.prepare("SELECT url FROM pages(?) ORDER BY bm25(pages, 5, 1) LIMIT 10").pluck();
  function search(query) {
    const words = query.split(/\s+/).map((word) => `"${word.replaceAll('"', "")}"`);
    const withAll = select.all(words.join(" AND "));
    return withAll.length > 0 ? withAll : select.all(words.join(" OR "));
  }
  return { search, close: () => db.close() };
}

/** Pagefind reads the HTML itself. Its browser module then runs here, and fetches its index from nginx. */
export async function pagefindSearcher(root, siteUrl) {
  const folder = scratch("pagefind");
  execFileSync(pagefindProgram(), ["--site", root, "--output-path", folder, "--silent"]);
  cpSync(join(folder, "pagefind.js"), join(folder, "pagefind.mjs"));
  const pagefind = await import(pathToFileURL(join(folder, "pagefind.mjs")));
  const server = await startNginx(folder);
  await pagefind.options({ basePath: server.url, baseUrl: siteUrl });
  async function search(query) {
    const { results } = await pagefind.search(query);
    const hits = await Promise.all(results.slice(0, 10).map((result) => result.data()));
    return hits.map((hit) => new URL(hit.url, siteUrl).href);
  }
  async function close() {
    await server.close();
    rmSync(folder, { recursive: true });
  }
  return { search, close };
}

/** Starts a searcher, and stops it after `use`. */
export async function withSearcher(starting, use) {
  const searcher = await starting;
  try {
    return await use(searcher.search);
  } finally {
    await searcher.close();
  }
}
