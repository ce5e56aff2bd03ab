// Which site the doctor has been asked about, and with which settings it is visited.
import { UsageError } from "../../errors.js";
import { folderOf } from "../../site/scope.js";
import { parseSiteSettings, type SiteSettings } from "../../site/settings.js";
import { originOf, parseTypedUrl, pathOf } from "../../site/url.js";
import type { SiteMemory } from "../../store/sites.js";
import { describedOf, type KnownSite } from "../directory.js";
import { originsOf } from "../status.js";

export interface DoctorFlags {
  include?: string[];
  exclude?: string[];
  concurrency?: number;
}

export interface Patient {
  start: string;
  settings: SiteSettings;
  memory: SiteMemory;
}

/** Of the sites on the URL's origin, the one that starts at it, or else in the nearest folder above it. */
function siteAt(url: string, sites: readonly KnownSite[]): KnownSite | undefined {
  const nearnessOf = (start: string): number =>
    start === url ? Infinity : pathOf(url).startsWith(folderOf(start)) ? folderOf(start).length : 0;
  const nearness = ({ startUrls }: KnownSite): number => Math.max(...startUrls.map(nearnessOf));
  return sites
    .filter((site) => site.described && originsOf(site).includes(originOf(url)))
    .sort((a, b) => nearness(b) - nearness(a))[0];
}

/** `target` is a site's name or any URL. A known site is visited as its crawls visit it, unless the flags differ. */
export function patientOf(target: string, flags: DoctorFlags, sites: readonly KnownSite[]): Patient {
  const named = sites.find(({ name }) => name === target);
  const start = named ? named.startUrls[0] : parseTypedUrl(target, "URL");
  if (!start) throw new UsageError(`site: ${target} has no start URL. Give the URL to examine.`);
  const site = named ?? siteAt(start, sites);
  const known = site && describedOf(site).settings;
  const include = known?.startUrls.includes(start) ? known.include : [];
  const given = Object.fromEntries(Object.entries(flags).filter(([, value]) => value !== undefined));
  const input = { name: "doctor", startUrls: [start], ...known, include, ...given };
  const settings = parseSiteSettings(input, ".", ([field]) => `--${String(field)}`);
  return { start, settings, memory: site?.stored?.memory ?? {} };
}
