// Which settings may be seen and changed from afar.
import { UsageError } from "../../errors.js";
import { fieldName, parseSiteSettings, type SiteSettings } from "../../site/settings.js";
import { type Described, describedOf, type KnownSite, merge } from "../directory.js";
import { Conflict } from "./errors.js";

export type SettingsPatch = Record<string, unknown>;

/** Lists of what is allowed, so that a new setting stays out of reach until it has been thought about. */
const SHOWN: readonly (keyof SiteSettings)[] = [
  "startUrls",
  "include",
  "exclude",
  "depth",
  "concurrency",
  "public",
  "allowedOrigins",
  "sitemaps",
  "followOnly",
  "ignoreParameters",
  "ignoreRobots",
  "extract",
  "render",
  "renderOrigins",
  "schedule",
  "timezone",
  "adaptive",
  "search",
  "reindex",
  "pluginTimeoutSeconds",
];

/** A webhook's URL is its credential: it can be replaced, but not read. */
const SETTABLE: readonly string[] = [...SHOWN, "webhooks"];
/** These read files or environment variables, or run code. */
const LOCAL_ONLY = ["auth", "proxy", "ca", "plugins"] as const;

export interface VisibleSettings {
  readOnly: boolean;
  settings: Record<string, unknown>;
  /** The names of the settings that are set, but never shown. */
  hidden: string[];
}

export function visibleSettings({ settings, fromConfig }: Described): VisibleSettings {
  return {
    readOnly: fromConfig,
    settings: Object.fromEntries(SHOWN.map((name) => [name, settings[name]])),
    hidden: [...LOCAL_ONLY, "webhooks" as const].filter((name) => [settings[name] ?? []].flat().length > 0),
  };
}

export function editable(site: KnownSite, advice = "Change it there."): SiteSettings {
  const { settings, fromConfig } = describedOf(site);
  if (fromConfig) throw new Conflict(`The site ${site.name} is described by the settings file. ${advice}`);
  return settings;
}

/** A group changes field by field, anything else is replaced, and null brings back the default. */
export function patched(current: SiteSettings, patch: SettingsPatch): Described {
  const refused = Object.keys(patch).find((name) => !SETTABLE.includes(name));
  if (refused !== undefined) {
    throw new UsageError(
      LOCAL_ONLY.some((name) => name === refused)
        ? `${refused}: this reaches into the server's machine, so only a settings file or the library can set it.`
        : `${refused}: there is no such setting to change. Use one of: ${SETTABLE.join(", ")}.`,
    );
  }
  const settings = parseSiteSettings(merge(current, patch), ".", fieldName);
  const origins = new Set(current.startUrls.map((url) => new URL(url).origin));
  const moves = settings.startUrls.some((url) => !origins.has(new URL(url).origin));
  if (moves && (current.auth || current.plugins.length > 0)) {
    throw new UsageError("startUrls: another origin would be sent this site's credentials. Add it as a new site.");
  }
  return { settings, fromConfig: false };
}
