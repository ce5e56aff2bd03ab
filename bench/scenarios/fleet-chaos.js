import { setTimeout as sleep } from "node:timers/promises";
import { open } from "../../dist/index.js";
import { withServers } from "../support/fleet.js";
import { contentsOf, eventually, mark, startGeneratedSites } from "../support/generated-site.js";
import { seededRandom } from "../support/random.js";
import { exactly, figure } from "../support/report.js";

export const title =
  "3 workers and 30 sites; workers killed and frozen, both servers restarted, notifications throughout";

const [SITES, PAGES, ROUNDS] = [30, 150, 10];

export async function run() {
  const origin = await startGeneratedSites({ pages: PAGES, delayMs: 100 });
  const names = Array.from({ length: SITES }, (_, n) => `s${n}`);
  const sites = names.map((name) => ({ name, startUrls: [`${origin.url}${name}/`], concurrency: 4, adaptive: false }));
  const random = seededRandom(7);

  await withServers(async ({ postgres, opensearch, fleet }) => {
    const { freshdex, startWorker, folder } = await fleet(sites);
    await freshdex.keepFresh();
    const workers = [0, 1, 2].map(() => startWorker("--parallel", "2"));
    const thaws = [];
    let [accepted, calm] = [0, false];

    // A change counts only once its notification has been accepted, so any that is missing later was lost.
    const notifying = (async () => {
      while (!calm) {
        const [name, number] = [names[random(SITES)], 20 + random(PAGES - 20)];
        const [key, before] = [`${name}/${number}`, origin.versions.get(`${name}/${number}`)];
        if (
          (await freshdex.sites().catch(() => [])).some((site) => site.name === name && site.pages > 0) &&
          before !== -1
        ) {
          origin.versions.set(key, random(10) === 0 ? -1 : (before ?? 0) + 1);
          await eventually(async () => (await freshdex.enqueue([origin.url + key])).accepted.length === 1, 60);
          accepted++;
        }
        await sleep(50);
      }
    })();

    for (let round = 0; round < ROUNDS; round++) {
      await sleep(2_000 + random(2_000));
      const victim = random(3);
      if (round === 2) postgres.restart();
      else if (round === 5) thaws.push(opensearch.restart());
      else if (round % 3 === 1) {
        const { child } = workers[victim];
        child.kill("SIGSTOP");
        thaws.push(sleep(22_000).then(() => child.kill("SIGCONT")));
      } else {
        await workers[victim].close();
        workers[victim] = startWorker("--parallel", "2");
      }
    }
    await Promise.all(thaws);
    calm = true;
    await notifying;
    const settled = await eventually(
      async () => (await freshdex.status()).every(({ freshAsOf, queued, holder }) => freshAsOf && !queued && !holder),
      300,
    );
    figure("notifications accepted", accepted);
    exactly("every site came to rest", settled, true);

    const scratch = await open({ data: `${folder}/scratch` });
    await Promise.all(sites.map(({ name, startUrls }) => scratch.crawl(startUrls[0], { site: name, concurrency: 16 })));
    let [equal, agreeing] = [0, 0];
    for (const site of names) {
      if ((await contentsOf(freshdex, site)) === (await contentsOf(scratch, site))) equal++;
      const pages = (await scratch.status({ site }))[0].pages;
      if ((await freshdex.search("", { site, browse: true, limit: 0 })).total === pages) agreeing++;
    }
    await scratch.close();
    let lost = 0;
    for (const [key, version] of origin.versions) {
      const [site, number] = key.split("/");
      const total = async (of) => (await freshdex.search(`"${mark(site, number, of)}"`, { site })).total;
      if ((await total(0)) > 0 || (version > 0 && (await total(version)) !== 1)) lost++;
    }
    exactly("stores equal to a first crawl", equal, SITES);
    exactly("indexes with the same pages", agreeing, SITES);
    exactly("notified changes missing from search", lost, 0);
  }).finally(origin.close);
}
