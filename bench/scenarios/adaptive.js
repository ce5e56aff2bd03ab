import { withEditedSite } from "../support/edited-site.js";
import { seededRandom } from "../support/random.js";
import { exactly, figure, percent } from "../support/report.js";

const [PAGES, EDITED] = [10_000, 100];
const LONG_AGO = Date.parse("2020-01-01");

export const title = `an adaptive run on ${PAGES} generated pages with a sitemap, ${EDITED} of them edited`;

/** The lastmod that each kind of sitemap gives a page, from the true one. */
const SITEMAPS = { truthful: (ms) => ms, "never moves": () => LONG_AGO, "always now": () => Date.now() };

async function trial(kind, { url, pages, edit, write, freshdex }) {
  const edited = new Map();
  function writeSitemap() {
    const lastmod = (name) => new Date(SITEMAPS[kind](edited.get(name) ?? LONG_AGO)).toISOString();
    const entries = pages.map((name) => `<url><loc>${url}${name}</loc><lastmod>${lastmod(name)}</lastmod></url>`);
    write("sitemap.xml", `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">${entries.join("")}</urlset>`);
  }
  const crawl = async (...args) => (await freshdex.run("crawl", url, ...args)).output;
  const found = async () => (await freshdex.run("search", "quokkafied")).output.total;

  writeSitemap();
  await crawl();
  for (const random = seededRandom(); edited.size < EDITED; ) edited.set(pages[random(PAGES)], Date.now());
  for (const name of edited.keys()) edit(name, "quokkafied");
  writeSitemap();
  const adaptive = await crawl("--mode", "adaptive");
  const foundAtOnce = await found();
  const full = await crawl();

  const share = adaptive.requests / full.requests;
  const requests = `${adaptive.requests} of ${full.requests}, ${percent(share)}`;
  if (kind === "truthful") {
    figure("truthful: requests, of a full run's", requests, { text: "under 3%", met: share < 0.03 });
    exactly("truthful: edits found", foundAtOnce, EDITED);
  } else {
    figure(`${kind}: requests`, requests);
    exactly(`${kind}: found after a full run`, await found(), EDITED);
  }
}

export async function run() {
  for (const kind of Object.keys(SITEMAPS)) await withEditedSite(PAGES, (site) => trial(kind, site));
}
