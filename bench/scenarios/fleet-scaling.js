import { withServers } from "../support/fleet.js";
import { eventually, startGeneratedSites } from "../support/generated-site.js";
import { figure, seconds, times } from "../support/report.js";

export const title = "9 sites of 400 pages at 50 ms a page; each worker has one site at a time, at concurrency 4";

export async function run() {
  const origin = await startGeneratedSites({ pages: 400, delayMs: 50 });
  const sites = Array.from({ length: 9 }, (_, n) => ({
    name: `s${n}`,
    startUrls: [`${origin.url}s${n}/`],
    concurrency: 4,
  }));
  await withServers(async ({ fleet }) => {
    // The JVM's first requests are slow, which whoever came first would pay for.
    await (await fleet()).freshdex.crawl(`${origin.url}warm/`, { concurrency: 32 });
    const elapsed = {};
    for (const count of [3, 1]) {
      const { freshdex, startWorker } = await fleet(sites);
      const started = performance.now();
      const workers = Array.from({ length: count }, () => startWorker("--parallel", "1"));
      const done = await eventually(
        async () => (await freshdex.sites()).every(({ pages, crawling }) => pages === 400 && !crawling),
        300,
      );
      elapsed[count] = done ? (performance.now() - started) / 1000 : Number.NaN;
      figure(`${count} worker${count > 1 ? "s" : ""}`, seconds(elapsed[count]));
      for (const worker of workers) await worker.close();
    }
    figure("speed-up", times(elapsed[1] / elapsed[3]), { text: "at least 2.5x", met: elapsed[1] / elapsed[3] >= 2.5 });
  }).finally(origin.close);
}
