import { createHash } from "node:crypto";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { linkGraph, reachable } from "../support/link-graph.js";
import { exactly, figure, seconds } from "../support/report.js";

const [EDITED, DELETED, ADDED] = [100, 20, 20];

export const title = `${EDITED} pages edited, ${DELETED} deleted, ${ADDED} added`;
export const sites = ["openjdk", "postgresql", "python"];

/** Words on none of the sites, by which search finds each group of pages. */
const WORD = { edited: "quokkafied", deleted: "zugzwanged", added: "jabberwocked" };
const HEADING_END = /<\/h[12]>/;

function insertParagraph(file, content) {
  writeFileSync(file, readFileSync(file, "utf8").replace(HEADING_END, `$&<p>${content}</p>`));
}

/** Picks pages from all over the site, the same ones every time. Deleting those picked for it orphans no other. */
function choosePages(root) {
  const graph = linkGraph(root);
  const start = join(root, "index.html");
  const pages = reachable(graph, start);
  const shuffled = [...pages]
    .map((file) => [createHash("sha256").update(relative(root, file)).digest("hex"), file])
    .sort()
    .map(([, file]) => file);

  const [edited, deleted] = [[], []];
  for (const file of shuffled) {
    if (basename(file) === "index.html" || !HEADING_END.test(readFileSync(file, "utf8"))) continue;
    if (edited.length < EDITED) edited.push(file);
    else if (reachable(graph, start, [...deleted, file]).size === pages.size - deleted.length - 1) deleted.push(file);
    if (deleted.length === DELETED) return { edited, deleted };
  }
  throw new Error("The site has too few pages for this scenario.");
}

/** Writes a new page beside `parent` and links to it from there. */
function addPage(parent, number) {
  const name = `added-${number}.html`;
  const file = join(dirname(parent), name);
  writeFileSync(
    file,
    `<!doctype html><title>Note ${number}</title><h1>Note ${number}</h1><p>${WORD.added} ${number}</p>`,
  );
  insertParagraph(parent, `See also <a href="${name}">note ${number}</a>.`);
  return file;
}

export async function run({ copySite, freshdex, serve }) {
  const root = copySite();
  const { edited, deleted } = choosePages(root);
  for (const file of deleted) insertParagraph(file, WORD.deleted);
  const { url, startUrl } = await serve(root);

  async function checkSearch(label, word, files) {
    const { total, hits } = (await freshdex.run("search", word, "--limit", String(EDITED))).output;
    const found = new Set(hits.map((hit) => hit.url));
    const met = total === files.length && files.every((file) => found.has(url + relative(root, file)));
    figure(label, total, { text: files.length > 0 ? `exactly those ${files.length}` : "none", met });
  }

  await freshdex.run("crawl", startUrl);
  await checkSearch("found before their deletion", WORD.deleted, deleted);

  for (const [number, file] of edited.entries()) insertParagraph(file, `${WORD.edited} ${number}`);
  for (const file of deleted) rmSync(file);
  const added = edited.slice(0, ADDED).map(addPage);

  const recrawl = await freshdex.run("crawl", startUrl);
  figure("recrawl", seconds(recrawl.seconds));
  exactly("reported as updated", recrawl.output.updated, EDITED);
  exactly("reported as removed", recrawl.output.removed, DELETED);
  exactly("reported as added", recrawl.output.added, ADDED);
  await checkSearch("edited pages found", WORD.edited, edited);
  await checkSearch("deleted pages found", WORD.deleted, []);
  await checkSearch("added pages found", WORD.added, added);
}
