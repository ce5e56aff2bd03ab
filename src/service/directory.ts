import { UsageError } from "../errors.js";
import { refuseLiteralSecrets } from "../site/secrets.js";
import type { SiteInput, SiteSettings } from "../site/settings.js";
import { parseTypedUrl } from "../site/url.js";
import { type StoredSite, siteLister } from "../store/sites.js";
import type { Sql } from "../store/sql.js";

/** What describes a site on the command line or in a call. Each is remembered until it is given again. */
export type SiteFlags = Omit<SiteInput, "name" | "startUrls"> & { site?: string };

export interface Described {
  settings: SiteSettings;
  fromConfig: boolean;
}

export interface KnownSite {
  name: string;
  startUrls: string[];
  /** Undefined for a site of a settings file that is not loaded. */
  described: Described | undefined;
  /** Undefined until its first run. */
  stored: StoredSite | undefined;
}

const FLAG_OF: Record<string, string> = {
  name: "--site",
  include: "--include",
  exclude: "--exclude",
  depth: "--depth",
  concurrency: "--concurrency",
  plugins: "--plugin",
};

function isGroup(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A group of settings changes field by field; anything else is replaced. */
export function merge(earlier: Record<string, unknown> = {}, given: Record<string, unknown>): Record<string, unknown> {
  const merged = { ...earlier, ...given };
  for (const [name, value] of Object.entries(given)) {
    const old = earlier[name];
    if (isGroup(old) && isGroup(value)) merged[name] = { ...old, ...value };
  }
  return merged;
}

function nameFor(url: string, taken: ReadonlySet<string>): string {
  const { host, pathname } = new URL(url);
  const folder = pathname.slice(0, pathname.lastIndexOf("/"));
  const base = `${host}${folder}`
    .replace(/[^a-z0-9._]+/gi, "-")
    .replace(/^[^a-z0-9]+|-+$/gi, "")
    .slice(0, 90);
  let name = base;
  for (let count = 2; taken.has(name); count++) name = `${base}-${count}`;
  return name;
}

function unknownSite(name: string, sites: readonly KnownSite[]): UsageError {
  const choices =
    sites.length > 0 ? `Choose one of: ${sites.map((site) => site.name).join(", ")}` : "Crawl a URL first";
  return new UsageError(`site: there is no site named ${JSON.stringify(name)}. ${choices}.`);
}

export function describedOf({ name, described }: KnownSite): Described {
  if (described) return described;
  throw new UsageError(
    `--config: the site ${name} is described by a settings file that is not loaded, or no longer lists it. Name that file.`,
  );
}

/** The sites of the settings file and of the store, as one list. */
export class Directory {
  readonly #listStored: () => Promise<readonly StoredSite[]>;
  readonly #configured: readonly SiteSettings[];

  constructor(sql: Sql, configured: readonly SiteSettings[]) {
    this.#listStored = siteLister(sql);
    this.#configured = configured;
  }

  /** Leaves out the sites that have been taken out of the settings file: nothing keeps them fresh. */
  async all(): Promise<KnownSite[]> {
    return (await this.#everything()).filter((site) => site.described || this.#configured.length === 0);
  }

  async orphans(): Promise<KnownSite[]> {
    return this.#configured.length === 0 ? [] : (await this.#everything()).filter((site) => !site.described);
  }

  async #everything(): Promise<KnownSite[]> {
    const sites = new Map<string, KnownSite>();
    for (const stored of await this.#listStored()) {
      const described = stored.fromConfig ? undefined : { settings: stored.settings, fromConfig: false };
      sites.set(stored.name, { name: stored.name, startUrls: stored.settings.startUrls, described, stored });
    }
    for (const settings of this.#configured) {
      const { name, startUrls } = settings;
      sites.set(name, { name, startUrls, described: { settings, fromConfig: true }, stored: sites.get(name)?.stored });
    }
    return [...sites.values()];
  }

  /** The named sites, or all of them. */
  async some(names: string | readonly string[] | undefined): Promise<KnownSite[]> {
    if (names === undefined) return this.all();
    const sites = await this.#everything();
    return [...new Set([names].flat())].map((name) => {
      const site = sites.find((known) => known.name === name || known.startUrls.includes(name));
      if (!site) throw unknownSite(name, sites);
      return site;
    });
  }

  /** With one site, its name is not needed. */
  async one(name: string | undefined): Promise<KnownSite> {
    const sites = await this.some(name);
    // A URL that was mistyped once, and never answered, is no second site.
    const real =
      sites.length > 1
        ? sites.filter(
            ({ stored }) =>
              !stored || stored.fromConfig || stored.pages > 0 || Object.keys(stored.memory.homes ?? {}).length > 0,
          )
        : sites;
    if (real.length === 1 && real[0]) return real[0];
    if (sites.length === 0) throw new UsageError("site: there is none yet. Start with: freshdex crawl URL");
    throw new UsageError(`site: name one of ${sites.map((site) => site.name).join(", ")}.`);
  }

  /** The site that a URL or name stands for, new if need be, with the flags applied. Saves nothing. */
  async describe(target: string | undefined, { site: name, ...flags }: SiteFlags): Promise<Described> {
    const sites = await this.#everything();
    const named = sites.find((site) => site.name === target);
    const url = named || target === undefined ? undefined : this.#urlOf(target, sites);
    if (named && name !== undefined && name !== named.name) {
      throw new UsageError(`--site: two sites are named, ${named.name} and ${name}. Name one.`);
    }
    const known =
      url === undefined
        ? (named ?? (await this.one(name)))
        : sites.find((site) => (name === undefined ? site.startUrls.includes(url) : site.name === name));
    const given = Object.fromEntries(Object.entries(flags).filter(([, value]) => value !== undefined));
    const startUrls = url === undefined || known?.startUrls.includes(url) ? known?.startUrls : [url];

    const described = known && describedOf(known);
    const changed = Object.keys(given)[0] ?? (startUrls === known?.startUrls ? undefined : "name");
    if (described && changed === undefined) return described;
    if (described?.fromConfig) {
      throw new UsageError(
        `${FLAG_OF[changed ?? ""] ?? changed}: the site ${known?.name} is described by the settings file. Change it there.`,
      );
    }
    const { fieldName, parseSiteSettings } = await import("../site/settings.js");
    const input = {
      ...merge(described?.settings, given),
      name: known?.name ?? name ?? nameFor(url ?? "", new Set(sites.map((site) => site.name))),
      startUrls,
    };
    const label = (path: PropertyKey[]): string => FLAG_OF[String(path[0])] ?? fieldName(path);
    const settings = parseSiteSettings(input, ".", label);
    refuseLiteralSecrets(settings);
    return { settings, fromConfig: false };
  }

  #urlOf(target: string, sites: readonly KnownSite[]): string {
    if (sites.length > 0 && /^[\w -]+$/.test(target) && target !== "localhost") throw unknownSite(target, sites);
    return parseTypedUrl(target, "URL");
  }
}
