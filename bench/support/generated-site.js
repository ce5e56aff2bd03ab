// Sites of any size, made up as they are asked for. Page n of a site links to ten children, so the site is a tree.
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { seededRandom } from "./random.js";

const SYLLABLES = "ba ce di fo gu ha je ki lo mu na pe ri so tu va we xi yo zu".split(" ");
const WORDS = Array.from({ length: 40_000 }, (_, n) =>
  [...(n + 20).toString(20)].map((digit) => SYLLABLES[Number.parseInt(digit, 20)]).join(""),
);

/** About 300 words, the common ones far commoner, as in real text. */
function render(site, number, version, pages) {
  const random = seededRandom(number * 31 + site.length + 1);
  const words = (count) =>
    Array.from({ length: count }, () => WORDS[Math.floor(WORDS.length ** (random(1_000_000) / 1_000_000)) - 1]).join(
      " ",
    );
  const children = Array.from({ length: 10 }, (_, child) => number * 10 + child + 1).filter((child) => child < pages);
  const links = [0, ...children, random(pages), random(pages)].map(
    (to) => `<li><a href="${to || "./"}">${words(2)}</a>`,
  );
  const sections = Array.from(
    { length: 4 },
    (_, at) => `<h2 id="s${at}">${words(3)}</h2><p>${words(35)}</p><p>${words(35)}</p>`,
  );
  return `<!doctype html><html lang="en"><title>${words(4)}</title><main><p>${mark(site, number, version)}</p>${sections.join("")}<ul>${links.join("")}</ul></main>`;
}

/** A word that only this version of this page has. */
export const mark = (site, number, version) => `${site}p${number}v${version}x`;

/** Serves `/SITE/` and `/SITE/N` for any SITE. `versions` maps "SITE/N" to its version; -1 is deleted. */
export async function startGeneratedSites({ pages, delayMs = 0 }) {
  const versions = new Map();
  const server = createServer(async ({ url, headers }, response) => {
    const [, site, number = ""] = /^\/(\w+)\/(\d*)$/.exec(url) ?? [];
    const version = versions.get(`${site}/${Number(number)}`) ?? 0;
    if (!site || number >= pages || version < 0) return response.writeHead(404).end();
    if (delayMs > 0) await sleep(delayMs);
    const etag = `"${version}"`;
    if (headers["if-none-match"] === etag) return response.writeHead(304).end();
    response
      .writeHead(200, { "content-type": "text/html; charset=utf-8", etag })
      .end(render(site, Number(number), version, pages));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  return { url: `http://127.0.0.1:${server.address().port}/`, versions, close };
}

/** All that a site has indexed, as one text to compare with another. */
export async function contentsOf(freshdex, site) {
  const lines = [];
  for await (const { url, title, text } of freshdex.export({ site })) lines.push(`${url} ${title} ${text}`);
  return lines.join("\n");
}

export async function eventually(condition, seconds) {
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await sleep(100)) {
    if (await condition().catch(() => false)) return true;
  }
  return false;
}
