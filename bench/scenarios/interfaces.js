import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startNginx } from "../../test/real-servers/web-servers.js";
import { freshdexIn, withBench } from "../support/bench.js";
import { startGeneratedSites } from "../support/generated-site.js";
import { samplesOf, timeCommands, timeLibrary, timeServer } from "../support/interface-timers.js";
import { figure, megabytes, seconds } from "../support/report.js";

export const title = "every feature through each interface; --site names real sites, and --pages a generated one";

const REAL_SITES = ["linux", "handbook", "django", "pdfs"];
const GENERATED_PAGES = 10_000;

async function timeSite({ run, data }, url, runs) {
  const cost = (crawl) => `${seconds(crawl.seconds)}, ${megabytes(crawl.rssBytes)} RSS`;
  const first = await run("crawl", url);
  figure(`first crawl, ${first.output.added} pages`, cost(first));
  figure("unchanged recrawl", cost(await run("crawl")));
  const samples = await samplesOf(data);
  await timeCommands(data, samples.slice(0, runs));
  await timeLibrary(data, samples);
  await timeServer(data, samples);
}

export async function run({ site, pages, runs }) {
  for (const name of site ?? (pages ? [] : REAL_SITES)) {
    console.log(`\n${name}`);
    await withBench(name, runs, async ({ freshdex, serve }) => {
      const { url } = await serve(undefined, (root) => startNginx(root, { autoindex: true }));
      await timeSite(freshdex, url, runs);
    });
  }
  if (site && !pages) return;
  console.log("\ngenerated");
  const origin = await startGeneratedSites({ pages: Number(pages ?? GENERATED_PAGES) });
  const folder = mkdtempSync(join(tmpdir(), "freshdex-interfaces-"));
  try {
    await timeSite(freshdexIn(folder), `${origin.url}site/`, runs);
  } finally {
    origin.close();
    rmSync(folder, { recursive: true });
  }
}
