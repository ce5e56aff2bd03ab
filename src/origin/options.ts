/** What is known about a page without rendering it. With neither `modified` nor `version`, its body is hashed. */
export interface Page {
  /** When it last changed: a Date, or milliseconds since the epoch. An invalid one is ignored. */
  modified?: Date | number | null;
  /** Anything that changes whenever the page does. */
  version?: string | number | bigint | null;
  /** A draft or preview: always rendered, never stored by a cache. */
  preview?: boolean;
  /** Who is signed in, with anything of theirs that the page shows. Lets their view get a 304 before rendering. */
  viewer?: string | number | null;
  /** Headers that a 304 must carry as the 200 does, such as Vary and Content-Location. */
  headers?: Record<string, string>;
}

/** "missing" is 404, "gone" 410 and "denied" 403. Null and undefined leave the answer to the handler. */
export type Lookup = Page | Date | "missing" | "gone" | "denied" | null | undefined;

/** `Args` is the request as the framework passes it, with whatever comes beside it. */
export interface Options<Args extends unknown[]> {
  /** Runs before the handler, so it must also say when access is denied. */
  lookup?: (...args: Args) => Lookup | Promise<Lookup>;
  /** The version of the templates, or the time of their release. A new one makes every page new. */
  template?: string | Date;
  /** Lets shared caches keep the published pages that `lookup` describes for this long. */
  publicSeconds?: number;
  /** By default, any request with an Authorization or Cookie header is signed in. */
  signedIn?: (...args: Args) => boolean;
  /** Promises that a version is always the same bytes, compression included. If-Match needs this. */
  strong?: boolean;
  /** The largest body that is held back to be hashed: 1 MiB by default. */
  maxBodyBytes?: number;
  /** Hears of each exception that became a 500: `console.error` by default. */
  onError?: (error: unknown) => void;
}

/** Options with their defaults filled in. */
export interface Settings {
  templateVersion: string;
  templateMs(nowMs: number): number;
  publicSeconds: number;
  strong: boolean;
  maxBodyBytes: number;
  onError(error: unknown): void;
}

/** How long a streamed body is held back in the hope that it ends and can be hashed. */
export const HOLD_MS = 100;

export function wholeNumber(name: string, value: number, least: number): number {
  if (Number.isSafeInteger(value) && value >= least) return value;
  throw new TypeError(`freshdex/origin: ${name} must be a whole number, at least ${least}, not ${String(value)}.`);
}

function templateClock(template: string | Date | undefined): Settings["templateMs"] {
  if (template === undefined) return () => -Infinity;
  let sinceMs = template instanceof Date ? template.getTime() : undefined;
  if (Number.isNaN(sinceMs)) throw new TypeError("freshdex/origin: template is an invalid Date.");
  // A name has no date, so it dates from its first use. Rounding up puts it after all that its predecessor sent.
  return (nowMs) => (sinceMs ??= (Math.floor(nowMs / 1000) + 1) * 1000);
}

export function settingsOf<Args extends unknown[]>(options: Options<Args>): Settings {
  const { template, publicSeconds = 0, maxBodyBytes = 1024 * 1024 } = options;
  if (publicSeconds > 0 && !options.lookup) {
    throw new TypeError("freshdex/origin: publicSeconds needs a lookup, which tells published pages from previews.");
  }
  return {
    templateVersion: String(template instanceof Date ? template.getTime() : (template ?? "")),
    templateMs: templateClock(template),
    publicSeconds: wholeNumber("publicSeconds", publicSeconds, 0),
    strong: options.strong === true,
    maxBodyBytes: wholeNumber("maxBodyBytes", maxBodyBytes, 0),
    onError: options.onError ?? console.error,
  };
}
