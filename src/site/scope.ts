import { LIMITS } from "../limits.js";
import { patternFinder } from "./pattern.js";
import type { SiteSettings } from "./settings.js";
import { originOf, pathOf, withoutQuery } from "./url.js";

/** Where a start URL led on its first successful crawl. */
export interface Home {
  origin: string;
  folder: string;
  /** The origins that redirected on the way, such as the http one. */
  via: string[];
}

const NOT_TEXT =
  /\.(?:avif|bmp|gif|heic|ico|jpe?g|png|svgz?|tiff?|webp|css|wasm|eot|otf|ttf|woff2?|aac|avi|flac|m4[av]|mkv|mov|mp[34]|mpe?g|og[gv]|wav|webm|wmv|7z|apk|bz2|deb|dmg|exe|gz|iso|jar|msi|rar|rpm|tar|tgz|xz|zip|zst)$/i;

export function folderOf(url: string): string {
  const path = withoutQuery(pathOf(url));
  return path.slice(0, path.lastIndexOf("/") + 1);
}

/** The home of a start URL whose redirects passed through `chain`, itself first. */
export function homeOf(chain: readonly string[]): Home {
  const [start = "", landing = start] = [chain[0], chain.at(-1)];
  const origin = originOf(landing);
  // "/docs" that turns out to be the folder "/docs/" means that folder, not the whole site.
  const asFolder = `${withoutQuery(pathOf(start))}/`;
  return {
    origin,
    folder: pathOf(landing).startsWith(asFolder) ? asFolder : folderOf(start),
    via: [...new Set(chain.map(originOf))].filter((other) => other !== origin),
  };
}

/** Which URLs are part of a site. */
export class Scope {
  readonly origins: string[];
  readonly #homes: readonly Home[];
  readonly #included: ((path: string) => string | undefined) | null;
  readonly #excluded: (path: string) => string | undefined;

  constructor(settings: Pick<SiteSettings, "include" | "exclude">, homes: readonly Home[]) {
    this.origins = [...new Set(homes.map((home) => home.origin))].sort();
    this.#homes = homes;
    this.#included = settings.include.length > 0 ? patternFinder(settings.include) : null;
    this.#excluded = patternFinder(settings.exclude);
  }

  /** As URLs. */
  get folders(): string[] {
    return this.#homes.map(({ origin, folder }) => origin + folder);
  }

  excludesByPattern(url: string): string | null {
    const pattern = this.#excluded(pathOf(url));
    return pattern ? `it matches the exclude pattern ${pattern}` : null;
  }

  /** Why the URL is not part of the site, or null if it is. */
  excludes(url: string): string | null {
    const origin = originOf(url);
    const path = pathOf(url);
    if (!this.origins.includes(origin)) return `it is on ${origin}, and the site is on ${this.origins.join(", ")}`;
    if (url.length > LIMITS.urlChars) return `its URL is longer than the limit of ${LIMITS.urlChars} characters`;
    const excluded = this.excludesByPattern(url);
    if (excluded) return excluded;
    if (this.#included) {
      if (!this.#included(path)) return "it matches no include pattern";
    } else if (!this.#homes.some((home) => home.origin === origin && path.startsWith(home.folder))) {
      const folders = this.#homes.filter((home) => home.origin === origin).map((home) => home.folder);
      return `it is outside the folder ${folders.join(", ")}`;
    }
    return null;
  }
}

/** Why a URL is not worth a request, going by its spelling alone. */
export function notWorthFetching(url: string): string | null {
  // With a query or a colon, as in "/wiki/File:Map.png", the URL is often a page about the file.
  const name = url.slice(url.lastIndexOf("/") + 1);
  return NOT_TEXT.test(name) && !/[?:]/.test(name)
    ? "its name is that of an image, archive or other file without text"
    : null;
}
