import { setTimeout as sleep } from "node:timers/promises";
import { findProgram } from "../../test/support/programs.js";
import { startCopies } from "../support/copies.js";
import { seededRandom } from "../support/random.js";
import { figure, times } from "../support/report.js";
import { exportedPages, freshdexSearcher, meilisearchSearcher, withSearcher } from "../support/searchers.js";

export const title = "a search over HTTP, with snippets: 1 to 3 words from the pages, half of them cut mid-word";
export const sites = ["openjdk"];

const WARM_UP = 100;
const QUERIES = 300;
const COPIES = 10;
const PAUSE_MS = 100;

/** Never gives the same query twice, so that no cache of results can help. */
function* queriesFrom(pages) {
  const random = seededRandom();
  for (const seen = new Set(); ; ) {
    const words = pages[random(pages.length)].text.match(/[A-Za-z]{3,}/g);
    if (!words) continue;
    const start = random(words.length);
    const chosen = words.slice(start, start + 1 + random(3));
    const last = chosen.pop();
    const query = [...chosen, random(2) ? last : last.slice(0, 2 + random(last.length - 2))].join(" ");
    if (!seen.has(query)) yield query;
    seen.add(query);
  }
}

async function timed(search, query) {
  const started = performance.now();
  await search(query);
  return performance.now() - started;
}

function summarise(label, milliseconds, targetOf) {
  const sorted = milliseconds.toSorted((a, b) => a - b);
  const [p50, p95] = [0.5, 0.95].map((share) => sorted[Math.floor(sorted.length * share)]);
  figure(label, `p50 ${p50.toFixed(1)} ms, p95 ${p95.toFixed(1)} ms`, targetOf?.(p95));
  return { p50, p95 };
}

export async function run({ freshdex, copySite, serve, target }) {
  const site = await serve(copySite(), startCopies);
  await freshdex.run("crawl", site.startUrl);
  const pages = await exportedPages(freshdex.data);
  const source = queriesFrom(pages);
  const queries = Array.from({ length: WARM_UP + QUERIES }, () => source.next().value);
  async function timeAll(search) {
    const milliseconds = [];
    for (const query of queries) milliseconds.push(await timed(search, query));
    return milliseconds.slice(WARM_UP);
  }

  const own = summarise(
    `Freshdex, ${pages.length} pages`,
    await withSearcher(freshdexSearcher(freshdex.data), timeAll),
  );
  if (findProgram("micromamba")) {
    const peer = summarise("Meilisearch", await withSearcher(meilisearchSearcher(pages), timeAll));
    figure("speed against it, p50", times(peer.p50 / own.p50), target("at least 4x", peer.p50 >= own.p50 * 4));
    figure("speed against it, p95", times(peer.p95 / own.p95), target("at least 10x", peer.p95 >= own.p95 * 10));
  } else figure("Meilisearch", "skipped: it is installed with micromamba");

  const under50 = (p95) => target("p95 under 50 ms", p95 < 50);
  await withSearcher(freshdexSearcher(freshdex.data), async (search) => {
    site.setCopies(COPIES);
    const crawl = freshdex.run("crawl", "--mode", "minimal");
    const during = [];
    while (!(await Promise.race([crawl, sleep(PAUSE_MS)]))) during.push(await timed(search, source.next().value));
    summarise(`while it grows ${COPIES}-fold`, during, under50);
    const total = pages.length + (await crawl).output.added;
    summarise(`Freshdex, ${total} pages`, await timeAll(search), under50);
  });
}
