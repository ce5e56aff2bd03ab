// A small site that changes and misbehaves at random, with what should be true of it.
import fc from "fast-check";
import { page, redirect } from "../support/site.js";

export const PAGES = 14;

const index = fc.nat(PAGES - 1);
const some = fc.uniqueArray(index, { maxLength: 4 });
const step = (kind, fields = {}) => fc.record({ kind: fc.constant(kind), ...fields });
const FAULTS = [500, 429, 400, "reset", "cut off"];
const FORMS = ["page", "page", "page", 404, 410, 403, "noindex", "redirect", "canonical", "copy"];

const run = step("run", {
  mode: fc.constantFrom("full", "full", "full", "minimal", "none", "adaptive"),
  force: fc.oneof({ arbitrary: fc.constant(false), weight: 5 }, fc.constant(true)),
  faults: fc.oneof(
    fc.constant([]),
    fc.array(fc.tuple(fc.integer({ min: -1, max: PAGES - 1 }), fc.constantFrom(...FAULTS)), { maxLength: 3 }),
  ),
  stopAfter: fc.oneof({ arbitrary: fc.constant(null), weight: 4 }, fc.nat(20)),
});

export const histories = fc.record({
  links: fc.array(some, { minLength: PAGES + 1, maxLength: PAGES + 1 }),
  steps: fc.array(
    fc.oneof(
      { arbitrary: run, weight: 4 },
      { arbitrary: step("edit", { at: index }), weight: 2 },
      { arbitrary: step("form", { at: index, form: fc.constantFrom(...FORMS), other: index }), weight: 4 },
      { arbitrary: step("link", { at: fc.integer({ min: -1, max: PAGES - 1 }), to: some }), weight: 3 },
      step("move", { at: index, other: index }),
      step("sitemap", { to: fc.uniqueArray(index) }),
      step("exclude", {
        to: fc.uniqueArray(index, { maxLength: 2 }),
        depth: fc.option(fc.integer({ min: 1, max: 4 })),
      }),
      step("notify", { at: index }),
      step("lie", { on: fc.boolean() }),
      step("outage", { as: fc.constantFrom(404, 403, "maintenance") }),
    ),
    { minLength: 4, maxLength: 16 },
  ),
});

export const pathOf = (at) => (at < 0 ? "/" : `/p${at}`);

export class SiteModel {
  faults = new Map();
  outage = null;
  lies = false;
  sitemap = [];
  settings = { exclude: [], depth: "" };
  #words = 0;

  constructor(links) {
    this.pages = new Map(links.map((to, place) => [place - 1, { form: "page", to, word: this.#newWord() }]));
  }

  #newWord() {
    return `token${++this.#words}x`;
  }

  change({ kind, at, form, other, to, depth, on }) {
    const own = this.pages.get(at);
    if (kind === "edit") own.word = this.#newWord();
    if (kind === "form") Object.assign(own, { form, other });
    if (kind === "link") own.to = to;
    if (kind === "sitemap") this.sitemap = to;
    if (kind === "lie") this.lies = on;
    if (kind === "exclude") this.settings = { exclude: to.map(pathOf), depth: depth ?? "" };
    if (kind === "move" && at !== other) {
      this.pages.set(other, { ...own });
      this.pages.set(at, { form: "redirect", other, to: [], word: this.#newWord() });
    }
  }

  answer(origin, { url, headers, socket }, response) {
    if (url === "/sitemap.xml" && !this.outage) {
      const entries = this.sitemap.map((at) => `<url><loc>${origin}${pathOf(at)}</loc></url>`);
      return { type: "application/xml", body: `<urlset>${entries.join("")}</urlset>` };
    }
    const at = url === "/" ? -1 : Number(url.slice(2));
    const fault = this.outage ?? this.faults.get(at);
    if (fault === "maintenance") return page("Back soon", "Maintenance.");
    if (fault === "reset") return void socket.destroy();
    if (fault === "cut off")
      return void response.writeHead(200, { "content-length": 999 }).write("<title>Half", () => socket.destroy());
    const own = this.pages.get(at);
    if (fault || !own) return fault ?? 404;
    if (this.lies && headers["if-none-match"]) return 304;
    if (typeof own.form === "number") return own.form;
    if (own.form === "redirect") return redirect(pathOf(own.other));
    const head = {
      noindex: '<meta name="robots" content="noindex">',
      canonical: `<link rel="canonical" href="${pathOf(own.other)}">`,
    };
    const { word } = own.form === "copy" ? this.pages.get(own.other) : own;
    return page(`Title ${word}`, `Text ${word}.`, own.to.map(pathOf), head[own.form]);
  }

  /** An ordinary page whose words stand nowhere else. */
  isPlain(at) {
    const isCopied = [...this.pages.values()].some(({ form, other }) => form === "copy" && other === at);
    return this.pages.get(at).form === "page" && !isCopied && !this.settings.exclude.includes(pathOf(at));
  }

  /** The pages that a chain of working pages leads to from the start. */
  surelyLinked() {
    const depths = new Map([[-1, 0]]);
    for (const [at, depth] of depths) {
      const { form, to } = this.pages.get(at);
      const leadsOn =
        form === "page" &&
        !this.faults.has(at) &&
        !this.settings.exclude.includes(pathOf(at)) &&
        depth !== this.settings.depth;
      for (const next of leadsOn ? to : []) if (!depths.has(next)) depths.set(next, depth + 1);
    }
    return new Set(depths.keys());
  }
}
