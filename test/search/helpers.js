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

/** A real database in a folder of its own, on which each `site(pages)` indexes one more site. */
export function openIndex() {
  const folder = mkdtempSync(join(tmpdir(), "freshdex-search-"));
  const sql = new Sqlite(join(folder, "index.db"));
  const engine = new Fts5Engine(sql);
  const searcher = new Searcher(sql, engine);
  let sites = 0;

  async function site(pages) {
    const id = ++sites;
    const ids = new Map();
    const write = async (statements) => {
      await sql.write(statements);
      self.version++;
    };
    const self = {
      id,
      name: `site${id}`,
      version: 0,
      put(more) {
        const items = Object.entries(more).map(([name, page]) => {
          const document = documentOf(name, page);
          if (!ids.has(name)) ids.set(name, ids.size + 1);
          return { id: ids.get(name), entry: indexEntry(document), packed: packDocument(document) };
        });
        return write([...engine.create(id), ...putDocuments(id, items), ...engine.put(id, items)]);
      },
      remove: (name) => write([...deleteDocuments(id, [ids.get(name)]), ...engine.remove(id, [ids.get(name)])]),
      link: (name, texts) => write(engine.putInlinks(id, [{ id: ids.get(name), depth: 3, count: 0, texts }])),
      search: (query, paging) => searcher.search([self], { query, ...paging }),
      /** The names of the pages found, best first. */
      find: async (query) => (await self.search(query)).hits.map((hit) => hit.url.split("/").pop()),
    };
    await self.put(pages);
    return self;
  }

  async function close() {
    await sql.close();
    rmSync(folder, { recursive: true });
  }

  return { sql, engine, searcher, site, close };
}

export const highlighted = ({ snippet, highlights }) => highlights.map(([start, end]) => snippet.slice(start, end));

export const filler = (lines) =>
  Array.from({ length: lines }, (_, n) => `Line ${n} says little of note at some length.`);
