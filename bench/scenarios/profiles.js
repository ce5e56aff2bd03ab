// Started with `fork`, this file is the profile service itself, so that serving takes none of the crawler's thread.
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { open } from "../../dist/index.js";
import { forNode, listing } from "../../dist/origin/index.js";
import { exactly, figure, percent, seconds } from "../support/report.js";

const [PROFILES, RENDER_MS, DAY_MS] = [50_000, 20, 86_400_000];
const THIS_FILE = fileURLToPath(import.meta.url);
const SKILLS = "payroll welding audit design logistics nursing tax sales optics law catering survey drafting".split(
  " ",
);
const EDIT = "quokkafied";

export const title = "a profile service on freshdex/origin, a day later, with 1% edited and 0.2% deleted";

const isEdited = (id) => id % 100 === 37;
const isDeleted = (id) => id % 500 === 111;

function profilePage({ id, note }) {
  const project = (n) => `<li>Project ${(id * 31 + n * 977) % 9973} in ${SKILLS[(id + n * n) % SKILLS.length]}</li>`;
  return `<!doctype html><html lang="en"><title>Person ${id}</title><main><h1>Person ${id}</h1>
<p>Person ${id} works in ${SKILLS[id % SKILLS.length]}, in room ${id % 811}. ${note}</p>
<h2>Projects</h2><ul>${Array.from({ length: 20 }, (_, n) => project(n)).join("")}</ul></main>`;
}

async function serveProfiles(count) {
  const modified = Date.now() - 30 * DAY_MS;
  const profiles = new Map(Array.from({ length: count }, (_, id) => [`/people/${id}`, { id, modified, note: "" }]));
  let [renders, version] = [0, 1];
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}/people/`;

  const list = listing({
    url,
    version: () => version,
    records: () => [...profiles].map(([url, { id, modified }]) => ({ url, title: `Person ${id}`, modified })),
  });
  const lookup = ({ url }) => (profiles.has(url) ? { modified: profiles.get(url).modified } : "missing");
  const profile = forNode({ lookup }, async (request, response) => {
    renders++;
    await sleep(RENDER_MS);
    response.writeHead(200, { "content-type": "text/html; charset=utf-8" }).end(profilePage(profiles.get(request.url)));
  });
  server.on("request", (request, response) =>
    (/^\/people\/(sitemap\.xml)?(\?|$)/.test(request.url) ? list.node : profile)(request, response),
  );

  process.on("message", (message) => {
    process.send(renders);
    if (message !== "change") return;
    [renders, version] = [0, version + 1];
    for (const [path, record] of profiles) {
      if (isDeleted(record.id)) profiles.delete(path);
      else if (isEdited(record.id)) Object.assign(record, { note: EDIT, modified: Date.now() });
    }
  });
  process.on("disconnect", () => process.exit());
  process.send(url);
}

/** A full run with default settings, timed from opening the data folder to closing it. */
async function timedCrawl(url, options) {
  const started = performance.now();
  const freshdex = await open(options);
  const report = await freshdex.crawl(url).finally(() => freshdex.close());
  return { ...report, seconds: (performance.now() - started) / 1000 };
}

/** How many profiles the index has wrongly: absent, left behind, or with the wrong text. */
async function countWrong(data, url, ids) {
  const expected = new Map(ids.filter((id) => !isDeleted(id)).map((id) => [url + id, isEdited(id)]));
  const freshdex = await open({ data });
  let wrong = 0;
  for await (const page of freshdex.export()) {
    if (expected.get(page.url) !== page.text.includes(EDIT)) wrong++;
    expected.delete(page.url);
  }
  await freshdex.close();
  return wrong + expected.size;
}

export async function run({ profiles = PROFILES }) {
  const ids = Array.from({ length: profiles }, (_, id) => id);
  const data = mkdtempSync(join(tmpdir(), "freshdex-bench-"));
  const service = fork(THIS_FILE, [String(profiles)]);
  const reply = async () => (await once(service, "message"))[0];
  const rendersBefore = (message) => service.send(message) && reply();
  const target = (text, met) => (profiles >= PROFILES ? { text, met } : undefined);
  try {
    const url = await reply();
    const first = await timedCrawl(url, { data });
    figure("first crawl", seconds(first.seconds));
    exactly("profiles indexed", first.added, profiles);

    await rendersBefore("change");
    const later = await timedCrawl(url, { data, now: () => Date.now() + DAY_MS });
    const renders = await rendersBefore("end");
    const ratio = first.seconds / later.seconds;
    exactly("a day later", later.outcome, "complete");
    figure("its time", `${seconds(later.seconds)}, 1/${ratio.toFixed(1)}`, target("at most 1/15", ratio >= 15));
    const share = renders / profiles;
    figure("profiles rendered", `${renders}, ${percent(share)}`, target("at most 3%", share <= 0.03));
    exactly("reported as updated", later.updated, ids.filter(isEdited).length);
    exactly("reported as removed", later.removed, ids.filter(isDeleted).length);
    exactly("reported as added", later.added, 0);
    exactly("profiles wrong in the index", await countWrong(data, url, ids), 0);
  } finally {
    service.kill();
    rmSync(data, { recursive: true });
  }
}

if (process.argv[1] === THIS_FILE) await serveProfiles(Number(process.argv[2]));
