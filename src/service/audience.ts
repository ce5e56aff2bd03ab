import type { KnownSite } from "./directory.js";
import { originsOf } from "./status.js";

/** Who may search a site over HTTP. */
export interface Audience {
  name: string;
  needsKey: boolean;
  /** The origins whose pages may read its results; `*` stands for any. */
  origins: string[];
}

export function audienceOf(site: KnownSite): Audience {
  return {
    name: site.name,
    // Only its first run finds out whether a site is private.
    needsKey: site.stored?.private ?? true,
    origins: [...originsOf(site), ...(site.described?.settings.allowedOrigins ?? [])],
  };
}
