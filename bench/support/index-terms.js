// A manual's own index as a test of relevance: its top-level terms are the queries, and the pages it names the answers.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { selectAll, selectOne } from "css-select";
import { DomUtils, parseDocument } from "htmlparser2";

const INDEXES = [
  {
    generator: "DocBook",
    file: "bookindex.html",
    prefix: "bookindex",
    entries: ".indexdiv > dl > dt",
    termOf(entry) {
      const firstLink = entry.children.findIndex((child) => child.attribs?.href);
      return DomUtils.textContent(entry.children.slice(0, firstLink)).replace(/,\s*$/, "");
    },
  },
  {
    generator: "Sphinx",
    file: "genindex-all.html",
    prefix: "genindex",
    entries: "td > ul > li:has(> a)",
    termOf: (entry) => DomUtils.textContent(selectOne("a", entry)).replace(/\(\)|\s\(.*\)$/g, ""),
  },
];

/** Undefined for a site without such an index. `files` are the index's own pages, which would give the answers away. */
export function indexTerms(root) {
  const names = readdirSync(root);
  const index = INDEXES.find(({ file }) => names.includes(file));
  if (!index) return undefined;
  const terms = new Map();
  for (const entry of selectAll(index.entries, parseDocument(readFileSync(join(root, index.file), "utf8")))) {
    const query = index.termOf(entry).replace(/\s+/g, " ").trim();
    const paths = selectAll("a[href]", entry).map((link) => link.attribs.href.split("#")[0]);
    const answers = paths.filter((path) => path && !path.startsWith(index.prefix));
    if (answers.length > 0 && /[a-z]{2}/i.test(query)) terms.set(query, [...(terms.get(query) ?? []), ...answers]);
  }
  return {
    generator: index.generator,
    files: names.filter((name) => name.startsWith(index.prefix)),
    queries: [...terms].map(([query, answers]) => ({ query, answers })),
  };
}
