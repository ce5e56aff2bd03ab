import { setTimeout as sleep } from "node:timers/promises";
import { withEditedSite } from "../support/edited-site.js";
import { exactly, figure, seconds } from "../support/report.js";
import { withServer } from "../support/served.js";

const PAGES = 10_000;
const WORD = "quokkafied";

export const title = `${PAGES} edited pages notified over HTTP, with a kill -9 in between`;

export function run() {
  return withEditedSite(PAGES, async ({ url, pages, edit, freshdex }) => {
    // With no runs of its own, the server can learn of the edits only from its queue.
    await freshdex.run("crawl", url, "--set", "schedule=off", "--set", "adaptive=false");
    for (const name of pages) edit(name, WORD);
    const queued = async () => (await freshdex.run("status")).output[0].queued;

    await withServer(freshdex.data, async ({ call, total, kill, restart }) => {
      const { accepted } = await call("/api/notify", { urls: pages.map((name) => url + name) });
      exactly("accepted", accepted.length, PAGES);
      while ((await total(WORD)) < PAGES / 10) await sleep(20);
      await kill();
      const left = await queued();
      figure("still queued at the kill", left, { text: "some", met: left > 0 });

      const started = performance.now();
      await restart();
      while ((await total(WORD)) < PAGES && (await queued()) > 0) await sleep(500);
      figure("from the restart to the last", seconds((performance.now() - started) / 1000));
      exactly("lost", PAGES - (await total(WORD)), 0);
    });
  });
}
