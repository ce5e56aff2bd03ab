import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { toDocument } from "../../dist/extract/document.js";
import { indexEntry } from "../../dist/search/entry.js";
import { Fts5Engine } from "../../dist/search/fts5.js";
import { Searcher } from "../../dist/search/search.js";
import { deleteDocuments, packDocument, putDocuments } from "../../dist/store/documents.js";
import { Sqlite } from "../../dist/store/sqlite.js";

/** A page is its text, or `{ title, blocks, … }` in which a block may be just its text. */
export function documentOf(name, page) {
  const { blocks = [], ...rest } = typeof page === "string" ? { blocks: [page] } : page;
  return toDocument(`https://example.com/${name}`, {
    title: "",
    description: "",
    language: "en",
    ...rest,
    blocks: blocks.map((block) => (typeof block === "string" ? { text: block } : block)),
  });
}

/**
 * An engine factory takes the database that holds the documents. It gives the engine, and ways to write to it that
 * resolve once the change can be searched.
 */
export function embeddedEngine(sql) {
  const engine = new Fts5Engine(sql);
  return {
    engine,
    put: (siteId, items) => sql.write([...engine.create(siteId), ...engine.put(siteId, items)]),
    putInlinks: (siteId, items) => sql.write(engine.putInlinks(siteId, items)),
    remove: (siteId, ids) => sql.write(engine.remove(siteId, ids)),
  };
}

/** The engine of the suites that name none. */
export const defaults = { makeEngine: embeddedEngine };

/** A real database in a folder of its own, on which each `site(pages)` indexes one more site. */
export function openIndex(makeEngine = defaults.makeEngine) {
  const folder = mkdtempSync(join(tmpdir(), "freshdex-search-"));
  const sql = new Sqlite(join(folder, "index.db"));
  const index = makeEngine(sql);
  const searcher = new Searcher(sql, index.engine);
  let sites = 0;

  async function site(pages, described = {}) {
    const id = ++sites;
    const ids = new Map();
    const write = async (...writes) => {
      await Promise.all(writes);
      self.version++;
    };
    const self = {
      id,
      name: `site${id}`,
      version: 0,
      origin: "https://example.com",
      ...described,
      put(more) {
        const items = Object.entries(more).map(([name, page]) => {
          const document = documentOf(name, page);
          if (!ids.has(name)) ids.set(name, ids.size + 1);
          return { id: ids.get(name), entry: indexEntry(document), packed: packDocument(document) };
        });
        return write(sql.write(putDocuments(id, items)), index.put(id, items));
      },
      remove: (name) => write(sql.write(deleteDocuments(id, [ids.get(name)])), index.remove(id, [ids.get(name)])),
      link: (name, texts) => write(index.putInlinks(id, [{ id: ids.get(name), depth: 3, count: 0, texts }])),
      search: (query, options) => searcher.search([self], { query, ...options }),
      suggest: async (query, limit) => (await searcher.suggest([self], { query, limit })).suggestions,
      /** The names of the pages found, best first. */
      find: async (query, options) => (await self.search(query, options)).hits.map(nameOf),
    };
    await self.put(pages);
    return self;
  }

  async function close() {
    await index.close?.();
    await sql.close();
    rmSync(folder, { recursive: true });
  }

  return { sql, engine: index.engine, searcher, site, close };
}

export const nameOf = (hit) => hit.url.split("/").pop();

export const many = (count, page) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`p${n}`, page(n)]));

export const highlighted = ({ snippet, highlights }) => highlights.map(([start, end]) => snippet.slice(start, end));

export const filler = (lines) =>
  Array.from({ length: lines }, (_, n) => `Line ${n} says little of note at some length.`);
