import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";
import { indexEntry } from "../../dist/search/entry.js";
import { OPENSEARCH_MIGRATIONS, openOpenSearch } from "../../dist/search/opensearch/open.js";
import { Searcher } from "../../dist/search/search.js";
import { deleteDocuments, packDocument, putDocuments } from "../../dist/store/documents.js";
import { appendChanges, takeTurnAtLog } from "../../dist/store/logs.js";
import { Postgres } from "../../dist/store/postgres/postgres.js";
import { statement } from "../../dist/store/sql.js";
import { newFleet } from "../support/fleet.js";
import { documentOf, nameOf } from "./helpers.js";

/** One process of a fleet. Its writes commit as a crawl's do, but nothing is fed until it is asked for. */
export async function openNode({ database, opensearch }, overrides = {}) {
  const sql = new Postgres(database);
  await sql.migrate(OPENSEARCH_MIGRATIONS);
  const index = await openOpenSearch({ ...opensearch, ...overrides }, sql);
  const searcher = new Searcher(sql, index.engine);
  const commit = (siteId, ids, kind, statements) =>
    sql.write([
      statement(
        `INSERT INTO sites (id, name, settings, from_config, pages) VALUES (?, ?, '', 0, 1)
         ON CONFLICT (id) DO UPDATE SET index_version = sites.index_version + 1`,
        siteId,
        `site${siteId}`,
      ),
      ...statements,
      ...takeTurnAtLog(sql),
      appendChanges(
        siteId,
        ids.map((id) => ({ id, url: "", kind, reason: "", at: 0 })),
      ),
    ]);
  const putItems = (siteId, items) =>
    commit(
      siteId,
      items.map(({ id }) => id),
      "updated",
      [...index.writer.put(siteId, items), ...putDocuments(siteId, items)],
    );
  const sites = (id) => sql.all("SELECT id, name, index_version AS version FROM sites WHERE id = ?", id);
  const search = async (query, options, siteId = 1) => searcher.search(await sites(siteId), { query, ...options });
  return {
    ...index,
    sql,
    putItems,
    search,
    searchable: index.writer.searchable,
    /** Pages by id, which is also their name. */
    put(pages, siteId = 1) {
      const documents = Object.entries(pages).map(([id, page]) => [Number(id), documentOf(id, page)]);
      return putItems(
        siteId,
        documents.map(([id, document]) => ({ id, entry: indexEntry(document), packed: packDocument(document) })),
      );
    },
    remove: (ids, siteId = 1) =>
      commit(siteId, ids, "removed", [...index.writer.remove(siteId, ids), ...deleteDocuments(siteId, ids)]),
    find: async (query) => (await search(query)).hits.map(nameOf).sort(),
    suggest: async (query, siteId = 1) => (await searcher.suggest(await sites(siteId), { query })).suggestions,
    close: () => index.close().then(() => sql.close()),
  };
}

/** An engine factory, like `embeddedEngine`. */
export function fleetEngine() {
  const opened = newFleet().then(openNode);
  const fed =
    (write) =>
    async (...args) => {
      const node = await opened;
      await write(node, ...args);
      const delay = await node.searchable();
      if (delay) throw new Error(delay);
    };
  const method =
    (_, name) =>
    async (...args) =>
      (await opened).engine[name](...args);
  return {
    engine: new Proxy({}, { get: method }),
    // The suites keep their text in SQLite, which has taken these bytes over.
    put: fed((node, siteId, items) =>
      node.putItems(
        siteId,
        items.map((item) => ({ ...item, packed: { ...item.packed, parts: [] } })),
      ),
    ),
    putInlinks: fed((node, siteId, items) => node.sql.write(node.writer.putInlinks(siteId, items))),
    remove: fed((node, siteId, ids) => node.remove(ids, siteId)),
    close: async () => (await opened).close(),
  };
}

/** A proxy before OpenSearch. `front.intercept(request, body, pass)` may answer with `[status, json]`, or not at all. */
export async function startFront(t, target, tls) {
  const front = { intercept: (_request, body, pass) => pass(body) };
  const server = (tls ? https : http).createServer(tls ?? {}, async (request, response) => {
    const pass = async (body) => {
      const headers = { "content-type": request.headers["content-type"] ?? "application/json" };
      const answer = await fetch(target + request.url, { method: request.method, headers, body: body || undefined });
      return [answer.status, await answer.json()];
    };
    const answer = await front.intercept(request, await text(request), pass);
    if (!answer) return response.destroy();
    response.writeHead(answer[0], { "content-type": "application/json" }).end(JSON.stringify(answer[1]));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  front.url = `${tls ? "https" : "http"}://127.0.0.1:${server.address().port}`;
  return front;
}
