import type { SiteSettings } from "../site/settings.js";
import type { StoredSite } from "../store/sites.js";
import { commonFolder } from "./attributes.js";
import type { SearchSite } from "./types.js";

/** A site as search needs it, or none while it has no pages. `settings` are today's, whatever the last crawl had. */
export function searchSiteOf(stored: StoredSite | undefined, settings: SiteSettings | undefined): SearchSite[] {
  if (!stored?.pages) return [];
  const homes = Object.values(stored.memory.homes ?? {});
  return [
    {
      id: stored.id,
      name: stored.name,
      version: stored.indexVersion,
      folder: commonFolder(homes.map((home) => home.folder)),
      origin: homes[0]?.origin,
      settings: settings?.search,
    },
  ];
}
