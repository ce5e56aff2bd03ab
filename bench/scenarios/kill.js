import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { open } from "../../dist/index.js";
import { connect } from "../../dist/store/sqlite-file.js";
import { BIN } from "../../scripts/run.js";
import { contentsOf, startGeneratedSites } from "../support/generated-site.js";
import { seededRandom } from "../support/random.js";
import { exactly, figure } from "../support/report.js";

export const title = "200 crawls of a changing site, each ended by kill -9 at a random moment";

const [KILLS, PAGES, ROUND] = [200, 600, 20];

/** What is wrong with a data folder, if anything. */
async function inspect(data, leastPages) {
  const freshdex = await open({ data });
  try {
    const [{ pages = 0, holder } = {}] = await freshdex.status();
    const { total } = await freshdex.search("", { browse: true, limit: 0 });
    if (holder || total !== pages || pages < leastPages) return `holder ${holder}, ${pages} pages, ${total} found`;
    if (pages === 0) return null;
    const db = connect(join(data, "freshdex.db"));
    const verdict = db.pragma("integrity_check", { simple: true });
    db.close();
    return verdict === "ok" ? null : verdict;
  } finally {
    await freshdex.close();
  }
}

export async function run() {
  const origin = await startGeneratedSites({ pages: PAGES });
  const [url, folder, random] = [`${origin.url}site/`, mkdtempSync(join(tmpdir(), "freshdex-kill-")), seededRandom(3)];
  const crawled = async (data) => {
    const freshdex = await open({ data });
    const { outcome } = await freshdex.crawl(url);
    return `${outcome}\n${await contentsOf(freshdex).finally(() => freshdex.close())}`;
  };
  let [kills, faults, differing, spanMs] = [0, 0, 0, 1_500];
  // Each round kills a first crawl, then recrawls of a site that keeps changing, and ends with a comparison.
  for (let round = 0; kills < KILLS; round++) {
    const data = join(folder, `data-${round}`);
    origin.versions.clear();
    for (let whole = false, left = ROUND; left > 0; ) {
      for (let edits = 0; whole && edits < 100; edits++)
        origin.versions.set(`site/${random(PAGES)}`, 1 + random(1_000));
      if (whole) origin.versions.set(`site/${PAGES - 1 - random(50)}`, -1);
      const child = spawn(process.execPath, [BIN, "crawl", url, "--data", data], { stdio: "ignore" });
      const [exited, started] = [once(child, "exit"), performance.now()];
      await Promise.race([exited, sleep(60 + random(Math.round(spanMs)))]);
      child.kill("SIGKILL");
      const [code] = await exited;
      if (code === null) [kills, left] = [kills + 1, left - 1];
      else [whole, spanMs] = [true, performance.now() - started];
      const fault = code ? `exit ${code}` : await inspect(data, whole ? PAGES - 50 : 0);
      if (fault && ++faults < 4) figure("fault", fault);
    }
    if ((await crawled(data)) !== (await crawled(`${data}-scratch`))) differing++;
  }
  origin.close();
  rmSync(folder, { recursive: true });
  figure("kills", kills);
  exactly("left corrupt, locked or short", faults, 0);
  exactly("rounds unlike a first crawl", differing, 0);
}
