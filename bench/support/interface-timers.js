// Times what can be done with a crawled site, through each of Freshdex's faces.
import { open } from "../../dist/index.js";
import { REPORTS } from "../../dist/service/admin/reports.js";
import { BIN } from "../../scripts/run.js";
import { findProgram, launchChromium } from "../../test/support/programs.js";
import { measure } from "./measure.js";
import { seededRandom } from "./random.js";
import { figure, megabytes, seconds } from "./report.js";
import { withServer } from "./served.js";

const SAMPLES = 200;
const SAMPLED_CHARS = 20_000;
const FEW = 21;
/** A brisk typist's. */
const BETWEEN_KEYS_MS = 120;
const SEGMENTER = new Intl.Segmenter("en", { granularity: "word" });

/** One to three words in a row, in any script. Half of the queries stop in the middle of the last. */
function queryFrom(text, random) {
  const start = random(Math.min(text.length, SAMPLED_CHARS) || 1);
  const words = [...SEGMENTER.segment(text.slice(start, start + 300))]
    .flatMap(({ segment }) => (/^[\p{L}\p{M}]{2,}$/u.test(segment) ? segment : []))
    .slice(1, 2 + random(3));
  const last = words.pop() ?? "the";
  return [...words, random(2) ? last : last.slice(0, 2 + random(last.length - 1))].join(" ");
}

/** Pages from all over the site, each with a query that it answers, and that query with two letters swapped. */
export async function samplesOf(data) {
  const freshdex = await open({ data });
  const [{ pages }] = await freshdex.sites();
  const random = seededRandom();
  const samples = [];
  let seen = 0;
  for await (const { url, text } of freshdex.export()) {
    for (seen++; samples.length < Math.floor((seen * SAMPLES) / pages); ) {
      const q = queryFrom(text, random);
      samples.splice(random(samples.length + 1), 0, { url, q, misspelt: q.replace(/(\S\S)(\S)(\S)(?=\S)/u, "$1$3$2") });
    }
  }
  await freshdex.close();
  return samples;
}

function summarise(label, milliseconds) {
  const sorted = milliseconds.toSorted((a, b) => a - b);
  const at = (share) => `${sorted[Math.floor(sorted.length * share)].toFixed(1)} ms`;
  figure(label, `p50 ${at(0.5)}${sorted.length < FEW ? "" : `, p95 ${at(0.95)}`}`);
}

async function timeEach(label, samples, act) {
  const milliseconds = [];
  for (const sample of samples) {
    const started = performance.now();
    await act(sample);
    milliseconds.push(performance.now() - started);
  }
  summarise(label, milliseconds);
}

/** Whole processes, start-up included. */
export async function timeCommands(data, samples) {
  const command = (...args) => measure(process.execPath, [BIN, ...args, "--data", data, "--json"]);
  await timeEach("command: search", samples, ({ q }) => command("search", q));
  await timeEach("command: explain", samples, ({ url }) => command("explain", url));
  for (const name of ["status", "changes"]) await timeEach(`command: ${name}`, samples, () => command(name));
  await timeEach("command: notify", samples, ({ url }) => command("notify", url));
  const exported = await measure("sh", ["-c", '"$@" | wc -c', "sh", process.execPath, BIN, "export", "--data", data]);
  const size = megabytes(Number(exported.stdout));
  figure("command: export", `${seconds(exported.seconds)} for ${size}, ${megabytes(exported.rssBytes)} RSS`);
}

export async function timeLibrary(data, samples) {
  const freshdex = await open({ data });
  const few = samples.slice(0, FEW);
  await timeEach("library: search", samples, ({ q }) => freshdex.search(q));
  await timeEach("library: explain", few, ({ url }) => freshdex.explain(url));
  await timeEach("library: status", few, () => freshdex.status());
  await timeEach("library: changes", few, () => freshdex.changes());
  await timeEach("library: notify, until searchable", few, ({ url }) => freshdex.notify(url));
  await freshdex.close();
}

async function timeHttp({ call }, samples) {
  const search = (params) => call(`/api/search?${new URLSearchParams(params)}`);
  const { facets } = await search({ browse: true, facet: "*" });
  const filter = facets.section ? `section:${facets.section[0].value}` : `type:${facets.type[0].value}`;
  await timeEach("HTTP: search", samples, ({ q }) => search({ q }));
  await timeEach("HTTP: misspelt", samples, ({ misspelt }) => search({ q: misspelt }));
  await timeEach("HTTP: suggestions", samples, ({ q }) => call(`/api/suggest?${new URLSearchParams({ q })}`));
  await timeEach("HTTP: with all facets", samples, ({ q }) => search({ q, facet: "*" }));
  await timeEach("HTTP: with a filter", samples, ({ q }) => search({ q, filter }));
  await timeEach("HTTP: newest first", samples, ({ q }) => search({ q, sort: "date" }));
  await timeEach("HTTP: results page", samples, ({ q }) => call(`/?${new URLSearchParams({ q })}`));
}

async function timeAdmin({ call }, samples) {
  const sites = "/api/admin/sites";
  const [{ name }] = await call(sites);
  const reports = Object.keys(REPORTS).map((report) => `reports/${report}`);
  await timeEach("admin: sites", samples, () => call(sites));
  await timeEach("admin: overview", samples, () => call(`${sites}/${name}`));
  for (const path of ["runs", "settings", "keys", "causes", ...reports]) {
    await timeEach(`admin: ${path}`, samples, () => call(`${sites}/${name}/${path}`));
  }
  await timeEach("admin: inspect", samples, ({ url }) =>
    call(`${sites}/${name}/inspect?${new URLSearchParams({ url })}`),
  );
}

/** Runs in the page. Resolves with the time from the next key's press to the frame that shows its results. */
function watchNextKey(field) {
  window.shown = new Promise((resolve) => {
    let pressed;
    field.addEventListener("input", ({ timeStamp }) => (pressed = timeStamp), { once: true, capture: true });
    new MutationObserver((_, observer) => {
      if (field.hasAttribute("data-waiting")) return;
      observer.disconnect();
      requestAnimationFrame(() => resolve(performance.now() - pressed));
    }).observe(field, { attributeFilter: ["data-waiting"] });
  });
}

async function timeWidget(server, samples) {
  if (!findProgram("chromium")) return figure("widget", "skipped: it needs chromium");
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    const body = `<!doctype html><script src="${server.url}/widget.js"></script>`;
    await page.route("**/host", (route) => route.fulfill({ contentType: "text/html", body }), { times: 1 });
    await page.goto(`${server.url}/host`);
    await page.keyboard.press("Control+k");
    const milliseconds = [];
    for (const { q } of samples) {
      await page.getByRole("combobox").fill(q.slice(0, -1));
      await page.locator(".field:not([data-waiting])").evaluate(watchNextKey);
      await page.waitForTimeout(BETWEEN_KEYS_MS);
      await page.keyboard.type(q.at(-1));
      milliseconds.push(await page.evaluate(() => window.shown));
    }
    summarise("widget: keystroke to results", milliseconds);
  } finally {
    await browser.close();
  }
}

export function timeServer(data, samples) {
  return withServer(data, async (server) => {
    await timeHttp(server, samples);
    await timeAdmin(server, samples.slice(0, FEW));
    await timeWidget(server, samples.slice(0, FEW));
  });
}
