import { readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { seededRandom } from "../support/random.js";
import { figure } from "../support/report.js";
import { exportedPages } from "../support/searchers.js";
import { withServer } from "../support/served.js";

export const title = "from sending a notification to finding the new text, both over HTTP";
export const sites = ["openjdk"];

const SAMPLES = 100;
const PAUSE_MS = 50;
const GIVE_UP_MS = 60_000;
const HEADING_END = /<\/h[12]>/;

export async function run({ copySite, freshdex, serve, target }) {
  const root = copySite();
  const { url, startUrl } = await serve(root);
  await freshdex.run("crawl", startUrl, "--site", "docs");
  const urls = (await exportedPages(freshdex.data)).map((page) => page.url).filter((each) => each.endsWith(".html"));
  const random = seededRandom();
  let edits = 0;

  await withServer(freshdex.data, async ({ call, total }) => {
    async function timeOne() {
      const page = urls[random(urls.length)];
      const file = `${root}/${decodeURIComponent(page.slice(url.length))}`;
      const html = readFileSync(file, "utf8");
      if (!HEADING_END.test(html)) return timeOne();
      const word = `quokka${++edits}x`;
      writeFileSync(file, html.replace(HEADING_END, `$&<p>${word}</p>`));
      const started = performance.now();
      await call("/api/notify", { urls: [page] });
      while ((await total(word)) === 0) {
        if (performance.now() - started > GIVE_UP_MS) throw new Error(`The edit of ${page} never became searchable.`);
        await sleep(2);
      }
      return performance.now() - started;
    }

    /** Samples whole runs, from their start to their end, until there are enough. */
    async function measure(label, startRun) {
      const milliseconds = [];
      while (milliseconds.length < SAMPLES) {
        const running = startRun();
        while (!(await Promise.race([running.then(() => true), sleep(PAUSE_MS)]))) milliseconds.push(await timeOne());
      }
      milliseconds.sort((a, b) => a - b);
      const [p50, p95] = [0.5, 0.95].map((share) => milliseconds[Math.floor(milliseconds.length * share)]);
      const value = `p50 ${p50.toFixed(0)}, p95 ${p95.toFixed(0)}, max ${milliseconds.at(-1).toFixed(0)} ms`;
      figure(label, value, target("p95 under 100 ms", p95 < 100));
    }

    async function runInside(force) {
      await call("/api/admin/sites/docs/runs", { force });
      do await sleep(100);
      while (/^freshdex_crawling\S+ 1/m.test(await call("/metrics")));
    }

    await measure("idle", () => sleep(1_000));
    await measure("during a full run", () => runInside(false));
    await measure("during a forced run", () => runInside(true));
    await measure("during another process's full run", () => freshdex.run("crawl"));
    await measure("during another's forced run", () => freshdex.run("crawl", "--force"));
  });
}
