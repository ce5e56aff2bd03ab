import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { open } from "../../dist/index.js";
import { freshdexIn } from "../support/bench.js";
import { mark, startGeneratedSites } from "../support/generated-site.js";
import { folderBytes, median } from "../support/measure.js";
import { figure, megabytes, seconds, times } from "../support/report.js";

export const title = "generated sites of 10,000 pages and ten times that; with --pages 1000000, a hundred times too";

async function medianMs(act) {
  const samples = [];
  for (let round = 1; round <= 21; round++) {
    const started = performance.now();
    await act(round);
    samples.push(performance.now() - started);
  }
  return `${median(samples).toFixed(1)} ms`;
}

export async function run({ pages: most = 100_000 }) {
  let previous;
  for (let pages = 10_000; pages <= most; pages *= 10) {
    const origin = await startGeneratedSites({ pages });
    const folder = mkdtempSync(join(tmpdir(), "freshdex-scale-"));
    const { run: command, data } = freshdexIn(folder);
    const url = `${origin.url}site/`;
    const first = await command("crawl", url);
    const again = await command("crawl");
    const peak = Math.max(first.rssBytes, again.rssBytes);
    figure(
      `${first.output.added} pages: first crawl`,
      `${seconds(first.seconds)}, ${megabytes(folderBytes(data))} stored`,
    );
    figure("  unchanged recrawl", seconds(again.seconds));
    figure("  peak RSS", megabytes(peak), { text: "under 1 GB", met: peak < 1e9 });
    if (previous)
      figure("  against a tenth of the pages", times(first.seconds / previous), {
        text: "at most 12x",
        met: first.seconds <= 12 * previous,
      });
    previous = first.seconds;

    const searches = [];
    for (let round = 0; round < 7; round++) searches.push((await command("search", "ceba", "difo")).seconds);
    figure("  freshdex search, whole process", seconds(median(searches)), {
      text: "under 0.15 s",
      met: median(searches) < 0.15,
    });
    const freshdex = await open({ data });
    const notify = (round) => {
      origin.versions.set(`site/${pages - round}`, 1);
      return freshdex.notify(url + (pages - round));
    };
    figure("  notification", await medianMs(notify));
    figure("  explain", await medianMs((round) => freshdex.explain(round % 2 ? url : url + round)));
    figure("  status", await medianMs(() => freshdex.status()));
    figure("  search for one page", await medianMs((round) => freshdex.search(mark("site", round, 0))));
    const pauses = monitorEventLoopDelay();
    pauses.enable();
    await freshdex.crawl(url);
    pauses.disable();
    figure("  longest that a search would wait for a run in its process", seconds(pauses.max / 1e9));
    await freshdex.close();
    origin.close();
    rmSync(folder, { recursive: true });
  }
}
