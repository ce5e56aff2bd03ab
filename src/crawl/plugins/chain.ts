// A site's plug-ins, called in order. This runs in their own thread.
import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import { messageOf } from "../../errors.js";
import { mediaTypeOf } from "../../extract/formats.js";
import { digest } from "../../extract/hash.js";
import type { Extraction } from "../../extract/types.js";
import type { SearchResult } from "../../search/types.js";
import type { PluginSetting } from "../../site/settings.js";
import { normalizeUrl } from "../../site/url.js";
import { checked, refSchema, toContent, toLinks, toPluginPage } from "./pages.js";
import type { DocumentRef, Plugin, PluginContext, SuppliedPage } from "./types.js";

export interface Abilities {
  hooks: (keyof Plugin)[];
  mediaTypes: string[];
  /** Changes with any plug-in's code, options or version. */
  signature: string;
}

export type Listed = DocumentRef & { plugin: number };

type EventHook = "indexed" | "removed" | "error" | "finished";
export type PluginEvent = { [Hook in EventHook]: [Hook, Parameters<NonNullable<Plugin[Hook]>>[0]] }[EventHook];

const HOOKS: (keyof Plugin)[] = [
  "startUrls",
  "allowUrl",
  "request",
  "parsers",
  "links",
  "page",
  "results",
  "documents",
  "indexed",
  "removed",
  "error",
  "finished",
];

function toExtraction(page: SuppliedPage): Extraction {
  const content = toContent(page);
  const links = toLinks(page.links).map(({ url, text }) => ({ href: url, text }));
  return { content, links, noindex: false, nofollow: false };
}

export class Chain {
  readonly #plugins: { name: string; plugin: Plugin }[] = [];
  /** Told who is being called, so that a hang can be laid at the right door. */
  readonly #onCall: (who: string) => void;

  constructor(onCall: (who: string) => void, plugins: Chain | null = null) {
    this.#onCall = onCall;
    if (plugins) this.#plugins = plugins.#plugins;
  }

  async load(settings: PluginSetting[], site: PluginContext["site"]): Promise<Abilities> {
    const identities: unknown[] = [];
    for (const { path, options } of settings) {
      const name = basename(path);
      const plugin = await this.#call(name, "loading", async () => {
        const { default: made } = await import(pathToFileURL(path).href);
        const found: Plugin = typeof made === "function" ? await made({ site, options }) : made;
        if (HOOKS.some((hook) => found?.[hook])) return found;
        throw new Error(`its default export must be, or return, an object with some of: ${HOOKS.join(", ")}`);
      });
      this.#plugins.push({ name, plugin });
      identities.push([await readFile(path, "utf8"), options, plugin.version]);
    }
    return {
      hooks: HOOKS.filter((hook) => this.#with(hook).length > 0),
      mediaTypes: this.#plugins.flatMap(({ plugin }) => Object.keys(plugin.parsers ?? {})),
      signature: digest(JSON.stringify(identities)),
    };
  }

  async startUrls(base: string | undefined): Promise<string[]> {
    let urls: string[] = [];
    for (const { name, plugin } of this.#with("startUrls")) {
      const given = async (): Promise<string[]> =>
        [...((await plugin.startUrls?.()) ?? [])].map((url) => webUrl(url, base));
      urls = urls.concat(await this.#call(name, "startUrls", given));
    }
    return urls;
  }

  /** Why a plug-in keeps the URL out, or null. */
  async veto(url: string): Promise<string | null> {
    for (const { name, plugin } of this.#with("allowUrl")) {
      const verdict = await this.#call(name, "allowUrl", () => plugin.allowUrl?.(url));
      if (verdict === false || (typeof verdict === "string" && verdict)) {
        return `the plug-in ${name} leaves it out${verdict ? `: ${verdict}` : ""}`;
      }
    }
    return null;
  }

  async request(url: string, headers: Record<string, string>): Promise<{ url: string; headers: typeof headers }> {
    let request = { url, headers };
    for (const { name, plugin } of this.#with("request")) {
      request = await this.#call(name, "request", async () => {
        const edited = (await plugin.request?.(request)) ?? request;
        const target = webUrl(edited.url ?? request.url, url);
        if (new URL(target).origin !== new URL(url).origin) throw new Error("a request may not move to another origin");
        return { url: target, headers: Object.fromEntries(new Headers(edited.headers)) };
      });
    }
    return request;
  }

  parse(bytes: Uint8Array, url: string, contentType: string): Promise<Extraction> {
    const type = mediaTypeOf(contentType);
    const { name, plugin } = this.#plugins.find((entry) => entry.plugin.parsers?.[type]) ?? {};
    return this.#call(name ?? "", `its ${type} parser`, async () =>
      toExtraction((await plugin?.parsers?.[type]?.(bytes, { url, contentType })) as SuppliedPage),
    );
  }

  /** Runs the `links` and `page` hooks. */
  async edit(url: string, extraction: Extraction): Promise<Extraction> {
    const edited = { ...extraction };
    const base = normalizeUrl(extraction.base ?? url, url) ?? url;
    for (const { name, plugin } of this.#with("links")) {
      const links = edited.links.flatMap(({ href, text }) => {
        const absolute = normalizeUrl(href, base);
        return absolute ? [{ url: absolute, text }] : [];
      });
      const given = await this.#call(name, "links", async () =>
        toLinks((await plugin.links?.(links, { url })) ?? links),
      );
      edited.links = given.map((link) => ({ href: link.url, text: link.text }));
    }
    for (const { name, plugin } of edited.noindex ? [] : this.#with("page")) {
      const page = toPluginPage(url, edited.content);
      const content = await this.#call(name, "page", async () => {
        const given = await plugin.page?.(page);
        return given === null ? null : toContent(given ?? page, edited.content.blocks);
      });
      if (!content) return { ...edited, whyNot: `the plug-in ${name} drops it` };
      edited.content = content;
    }
    return edited;
  }

  async results(first: SearchResult): Promise<SearchResult> {
    let result = first;
    for (const { name, plugin } of this.#with("results")) {
      result = await this.#call(name, "results", async () => {
        const edited = (await plugin.results?.(result)) ?? result;
        const hits = edited.hits.map((hit) => {
          // An added hit needs only a URL and a title.
          const defaults = { site: first.hits[0]?.site ?? "", snippet: "", highlights: [], section: null };
          return Object.assign(defaults, hit, { url: webUrl(hit.url), title: String(hit.title ?? "") });
        });
        return { ...first, ...edited, hits };
      });
    }
    return result;
  }

  async list(): Promise<Listed[]> {
    const listed: Listed[] = [];
    for (const [index, { name, plugin }] of this.#plugins.entries()) {
      await this.#call(name, "documents.list", async () => {
        for await (const item of (await plugin.documents?.list()) ?? []) {
          const { url, version } = checked(refSchema, item, "a document");
          const text = version instanceof Date ? version.toISOString() : version;
          // A long list is no hang for as long as it keeps coming.
          if (listed.push({ ...item, url: webUrl(url), version: text, plugin: index }) % 100 === 0) {
            this.#onCall(`the plug-in ${name}, in documents.list,`);
          }
        }
      });
    }
    return listed;
  }

  document({ plugin: index, ...ref }: Listed): Promise<Extraction | null> {
    const { name, plugin } = this.#plugins[index] ?? {};
    return this.#call(name ?? "", "documents.load", async () => {
      const page = await plugin?.documents?.load(ref);
      return page === null ? null : toExtraction(page as SuppliedPage);
    });
  }

  /** Tells every plug-in of every event, and gives what they threw. */
  async tell(events: PluginEvent[]): Promise<string[]> {
    const failures: string[] = [];
    for (const [hook, event] of events) {
      for (const { name, plugin } of this.#with(hook)) {
        await this.#call(name, hook, () => plugin[hook]?.(event as never)).catch((error) =>
          failures.push(messageOf(error)),
        );
      }
    }
    return failures;
  }

  #with(hook: keyof Plugin): { name: string; plugin: Plugin }[] {
    return this.#plugins.filter(({ plugin }) => plugin[hook]);
  }

  async #call<Result>(name: string, hook: string, work: () => Result | Promise<Result>): Promise<Result> {
    const who = `the plug-in ${name}, in ${hook},`;
    this.#onCall(who);
    try {
      return await work();
    } catch (error) {
      throw new Error(`${who} failed: ${messageOf(error)}`);
    }
  }
}

function webUrl(given: unknown, base?: string): string {
  const url = normalizeUrl(String(given), base);
  if (!url) throw new Error(`${JSON.stringify(given)} is not a web address`);
  return url;
}
