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
  if (known?.auth && known.plugins.length > 0) {
    throw new UsageError(
      `site: ${known.name} signs in and has plug-ins. The doctor runs none, so it could ask for URLs that they forbid.`,
    );
  }
  // Signed in, it never leaves the patterns that the owner has set, unless told to.
  const include = flags.include ?? (known?.auth || known?.startUrls.includes(start) ? known.include : []);
  const exclude = [...(known?.exclude ?? []), ...(flags.exclude ?? [])];
  const concurrency = flags.concurrency ?? known?.concurrency;
  const input = { name: "doctor", startUrls: [start], ...known, include, exclude, concurrency };
  const settings = parseSiteSettings(input, ".", ([field]) => `--${String(field)}`);
  return { start, settings, memory: site?.stored?.memory ?? {} };
}
