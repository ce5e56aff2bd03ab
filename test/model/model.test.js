// Random histories of a site and its runs, held against what the manual says always holds.
// FRESHDEX_HISTORIES sets how many, and FRESHDEX_SEED which.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import fc from "fast-check";
import { collect, serveSite, setUp } from "../support/site.js";
import { histories, PAGES, pathOf, SiteModel } from "./site-model.js";

const HISTORIES = Number(process.env.FRESHDEX_HISTORIES ?? 48);
const SEED = Number(process.env.FRESHDEX_SEED ?? 1);
/** Most of a history is waiting for retries, so many run side by side. */
const LANES = 16;

class Trial {
  notified = false;
  /** The settings that the last run was given, so that what new ones remove is not taken for a loss. */
  applied = null;
  /** Pages that were not plain during a run that was stopped. A later run may act on that without asking again. */
  unsettled = new Set();

  constructor(freshdex, site, name, model) {
    Object.assign(this, { freshdex, site, name, model });
    site.everything = (request, response) => {
      this.onRequest?.();
      return model.answer(site.origin, request, response);
    };
  }

  crawl(options, site = this.name) {
    this.site.log.length = 0;
    return this.freshdex.crawl(this.site.url, { site, ...this.model.settings, ...options });
  }

  async pages(site = this.name) {
    const pages = await collect(this.freshdex.export({ site }));
    return new Map(pages.map(({ url, title, text }) => [url.replace(this.site.origin, ""), `${title} | ${text}`]));
  }

  async run({ mode, force, faults, stopAfter }) {
    const { model } = this;
    const before = await this.pages();
    const stopper = new AbortController();
    let requests = 0;
    this.onRequest = () => requests++ === stopAfter && stopper.abort();
    model.faults = new Map(faults);
    const report = await this.crawl({ mode, force, signal: stopper.signal });
    this.onRequest = null;
    this.wasStopped = stopper.signal.aborted;
    const after = await this.pages();
    const sweeps = mode === "full" && report.outcome === "complete" && !model.outage;
    const linked = model.surelyLinked();
    for (const at of this.applied === model.settings ? model.pages.keys() : []) {
      const path = pathOf(at);
      // A page whose old words now stand at a plainer URL is still found, there.
      const isKept = after.has(path) || [...after.values()].includes(before.get(path));
      const mayGo = sweeps && !linked.has(at);
      const wasPlain = before.get(path)?.includes(model.pages.get(at).word) && !this.hasNamedCanonical;
      if (wasPlain && model.isPlain(at) && !mayGo && !model.outage && (sweeps || !this.unsettled.has(at)))
        assert.ok(isKept, `rules 1 and 2: ${path} was lost`);
    }
    if (sweeps) this.unsettled.clear();
    for (const at of this.wasStopped ? model.pages.keys() : []) if (!model.isPlain(at)) this.unsettled.add(at);
    this.applied = model.settings;
    for (const { path, status } of stopper.signal.aborted ? [] : this.site.log) {
      const isLast = this.site.log.findLast((entry) => entry.path === path && !entry.headers.range)?.status === status;
      if (status === 410 && isLast && sweeps && !report.held)
        assert.ok(!after.has(path), `rule 7: ${path} is still served`);
    }
    model.faults = new Map();
    if (sweeps && report.errors === 0 && !this.notified && !this.resumes) await this.compareWithScratch(report);
    this.resumes = stopper.signal.aborted || (this.resumes && mode !== "full");
  }

  async checkSearch() {
    const pages = await this.pages();
    const [{ pages: count }] = await this.freshdex.status({ site: this.name });
    assert.equal(count, pages.size, "rule 5: the count of pages");
    for (const [at, { word }] of this.model.pages) {
      const { hits } = await this.freshdex.search(`"${word}"`, { site: this.name });
      const expected = [...pages].filter(([, text]) => text.includes(word)).map(([path]) => this.site.origin + path);
      assert.deepEqual(hits.map(({ url }) => url).sort(), expected.sort(), `rule 5: search for ${word}`);
      assert.ok((await this.freshdex.explain(this.site.origin + pathOf(at), { site: this.name })).reason, "rule 6");
    }
  }

  async compareWithScratch({ held }) {
    if (held > 0) await this.freshdex.approve(this.name);
    const scratch = `${this.name}-scratch`;
    await this.crawl({}, scratch);
    const expected = await this.pages(scratch);
    await this.freshdex.delete(scratch);
    assert.deepEqual(await this.pages(), expected, "rules 3 and 4: incremental differs from a first crawl");
  }

  async take(step) {
    const { model } = this;
    if (step.kind === "run") await this.run(step);
    else if (step.kind === "notify") {
      this.notified = true;
      await this.freshdex
        .notify(this.site.origin + pathOf(step.at), { site: this.name })
        .catch(({ name }) => assert.equal(name, "UsageError"));
    } else if (step.kind === "outage") {
      model.outage = step.as;
      await this.run({ mode: "full", faults: [], stopAfter: null });
      model.outage = null;
    } else {
      this.hasNamedCanonical ||= step.form === "canonical";
      return model.change(step);
    }
    // A stopped run waits only briefly for an index that is busy with the other lanes.
    for (let tries = this.wasStopped ? 60 : 0; tries > 0; tries--) {
      if (
        await this.checkSearch().then(
          () => true,
          () => setTimeout(500, false),
        )
      )
        return;
    }
    await this.checkSearch();
  }

  async finish() {
    const { model } = this;
    const clean = { mode: "full", faults: [], stopAfter: null };
    if (this.notified) {
      // A notified page is an ordinary one once it has been linked.
      const [home, { settings }] = [model.pages.get(-1), model];
      model.pages.set(-1, { ...home, to: Array.from({ length: PAGES }, (_, at) => at) });
      model.settings = { exclude: [], depth: "" };
      await this.run(clean);
      model.pages.set(-1, home);
      Object.assign(model, { settings });
      this.notified = false;
    }
    if (this.resumes) await this.run(clean);
    await this.run(clean);
  }
}

test(`${HISTORIES} random histories keep every promise`, async (t) => {
  const { freshdex } = await setUp(t, {});
  let trials = 0;
  const lane = async (number) => {
    const site = await serveSite(t, {});
    const property = fc.asyncProperty(histories, async ({ links, steps }) => {
      const trial = new Trial(freshdex, site, `trial-${trials++}`, new SiteModel(links));
      await trial.crawl({});
      try {
        for (const step of steps) await trial.take(step);
        await trial.finish();
      } finally {
        await freshdex.delete(trial.name);
      }
    });
    await fc.assert(property, {
      seed: SEED * LANES + number,
      numRuns: Math.ceil(HISTORIES / LANES),
      includeErrorInReport: true,
      // A history is short, and shrinking one takes many minutes.
      endOnFailure: true,
    });
  };
  const lanes = await Promise.allSettled(Array.from({ length: LANES }, (_, number) => lane(number)));
  assert.deepEqual(
    lanes.flatMap(({ reason }) => reason?.message ?? []),
    [],
  );
});
