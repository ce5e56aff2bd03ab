// The core: every decision about one request. Adapters only carry headers and bytes to and from it.
import {
  type Audience,
  addVary,
  forbidStoring,
  formatNow,
  type HeaderBag,
  keepPrivate,
  setCaching,
} from "./caching.js";
import { digest } from "./digest.js";
import { formatHttpDate, parseHttpDate } from "./http-date.js";
import { type Lookup, type Options, type Page, type Settings, settingsOf } from "./options.js";
import { evaluate, isRead, listsTag, type RequestFacts, type Validators, wholeSeconds } from "./preconditions.js";

const REFUSALS = new Map<unknown, number>([
  ["denied", 403],
  ["missing", 404],
  ["gone", 410],
]);
const CONTENT_HEADERS = ["type", "length", "encoding", "language", "range", "disposition"]
  .map((name) => `content-${name}`)
  .concat("transfer-encoding");

/** A page, a refusal's status, or undefined when the handler decides. */
type Found = Page | number | undefined;

function foundOf(lookup: Lookup): Found {
  if (lookup === null || lookup === undefined) return undefined;
  if (lookup instanceof Date) return { modified: lookup };
  const found = typeof lookup === "object" ? lookup : REFUSALS.get(lookup);
  if (found !== undefined) return found;
  throw new TypeError(
    `freshdex/origin: lookup returned ${String(lookup)}. Return { modified }, { version }, a Date, "missing", "gone" or "denied".`,
  );
}

function audienceOf(page: Page | undefined, signedIn: boolean, { publicSeconds }: Settings): Audience {
  if (page?.preview) return "preview";
  if (signedIn || (page?.viewer ?? null) !== null) return "personal";
  return page && publicSeconds > 0 ? "public" : "anonymous";
}

/**
 * Marks the tag of a response whose handler chose its own caching, or set a cookie. A 304 that is sent without
 * running the handler then knows to leave the client's stored policy alone.
 */
const withOwnPolicy = (etag: string) => `${etag.slice(0, -1)}.own"`;

/** Makes the headers those of an answer without a body, and returns its status. */
export function withoutBody(status: number, headers: HeaderBag): number {
  for (const name of CONTENT_HEADERS) headers.delete(name);
  if (status === 304) return status;
  for (const name of ["etag", "last-modified"]) headers.delete(name);
  headers.set("content-length", "0");
  forbidStoring(headers);
  return status;
}

export class Exchange {
  readonly settings: Settings;
  readonly audience: Audience;
  readonly #request: RequestFacts;
  readonly #refusal: number | undefined;
  readonly #page: Page | undefined;
  /** What the lookup proves about this very view. Without an ETag, only rendering can tell. */
  readonly #known: Validators = {};
  readonly #modifiedMs: number | undefined;
  #hadPolicy = false;

  constructor(settings: Settings, request: RequestFacts, found: Found, signedIn: boolean) {
    const page = typeof found === "number" ? undefined : found;
    this.settings = settings;
    this.audience = audienceOf(page, signedIn, settings);
    this.#request = request;
    this.#refusal = typeof found === "number" ? found : undefined;
    this.#page = page;
    if (!page || page.preview) return;

    const { version = null, viewer = null } = page;
    const exactMs = new Date(page.modified ?? Number.NaN).getTime();
    if (!Number.isNaN(exactMs)) this.#modifiedMs = wholeSeconds(Math.max(exactMs, settings.templateMs(Date.now())));
    else if (version === null) return;
    if (this.audience === "personal" && viewer === null) return;
    // The tag has the exact time, so it tells two edits in one second apart. A date cannot say whose view it dates.
    const parts = [settings.templateVersion, exactMs, textOf(version), textOf(viewer)];
    const etag = `${settings.strong ? "" : "W/"}"${digest(JSON.stringify(parts))}"`;
    this.#known = { etag, modifiedMs: viewer === null ? this.#modifiedMs : undefined };
  }

  /** The status to answer with at once, with no body; undefined when the handler must run. */
  beforeRender(headers: HeaderBag): number | undefined {
    const request = this.#request;
    const nowMs = Date.now();
    const status = this.#statusBeforeRender(nowMs);
    if (status !== undefined && status !== 304) return withoutBody(status, headers);
    const { etag } = this.#known;
    if (etag === undefined || !isRead(request.method)) return undefined;

    if (status === 304) {
      this.#describe(headers, this.#known, nowMs);
      setCaching(headers, this.audience, this.settings.publicSeconds, nowMs);
      return withoutBody(304, headers);
    }
    if (listsTag(request.header("if-none-match"), withOwnPolicy(etag), "weak")) {
      this.#describe(headers, { ...this.#known, etag: withOwnPolicy(etag) }, nowMs);
      if (this.audience === "personal" && headers.get("cache-control")) keepPrivate(headers);
      return withoutBody(304, headers);
    }
    this.#hadPolicy = setsPolicy(headers);
    return undefined;
  }

  /** Whether `afterRender` would make an ETag from the body, if that is short and prompt enough to be held. */
  wantsBody(status: number, headers: HeaderBag): boolean {
    if (status !== 200 || this.#known.etag || this.audience === "preview" || !isRead(this.#request.method))
      return false;
    if (this.audience !== "personal" && headers.get("etag")) return false;
    if (Number(headers.get("content-length")) > this.settings.maxBodyBytes) return false;
    return !headers.get("content-type")?.startsWith("text/event-stream");
  }

  /** Completes the handler's headers. Returns the status that replaces its response, with no body, if one does. */
  afterRender(status: number, headers: HeaderBag, body?: Uint8Array): number | undefined {
    if (!isRead(this.#request.method)) return undefined;
    if (status !== 200 && status !== 203 && status !== 206) {
      if (this.audience === "personal" || this.audience === "preview") keepPrivate(headers);
      return undefined;
    }
    const nowMs = Date.now();
    const { etag, modifiedMs } = this.#known;
    const ownPolicy = !this.#hadPolicy && !this.settings.strong && setsPolicy(headers);
    const current = etag ? { etag: ownPolicy ? withOwnPolicy(etag) : etag, modifiedMs } : this.#rendered(headers, body);
    this.#describe(headers, current, nowMs);
    setCaching(headers, this.audience, this.settings.publicSeconds, nowMs);
    const replaced = etag || this.audience === "preview" ? undefined : evaluate(this.#request, current, nowMs);
    return replaced && withoutBody(replaced, headers);
  }

  #statusBeforeRender(nowMs: number): number | undefined {
    const request = this.#request;
    // A PUT may create what is not there.
    const creates = request.method === "PUT" && (this.#refusal === 404 || this.#refusal === 410);
    if (creates) return evaluate(request, null, nowMs);
    if (!this.#page) return this.#refusal;
    if (!isRead(request.method)) return evaluate(request, { ...this.#known, modifiedMs: this.#modifiedMs }, nowMs);
    return this.#known.etag ? evaluate(request, this.#known, nowMs) : undefined;
  }

  /** The handler's own validators are trusted for anonymous views alone: they may be the same for every viewer. */
  #rendered(headers: HeaderBag, body: Uint8Array | undefined): Validators {
    if (this.audience === "preview") return {};
    const personal = this.audience === "personal";
    // Frameworks drop a HEAD's body before it gets here, and the tag of nothing is not the page's.
    const hashable = body && (body.length > 0 || this.#request.method === "GET");
    const etag = hashable ? `W/"${digest(personal ? "personal" : "", body)}"` : undefined;
    if (personal) return { etag };
    return { etag: headers.get("etag") || etag, modifiedMs: parseHttpDate(headers.get("last-modified") ?? undefined) };
  }

  #describe(headers: HeaderBag, { etag, modifiedMs }: Validators, nowMs: number): void {
    for (const [name, value] of Object.entries(this.#page?.headers ?? {})) {
      if (name.toLowerCase() === "vary") addVary(headers, value);
      else if (!headers.get(name)) headers.set(name, value);
    }
    if (etag) headers.set("etag", etag);
    else headers.delete("etag");
    // Last-Modified never exceeds Date (RFC 9110 §8.8.2.1), and a server's own Date may lag the clock.
    headers.set("date", formatNow(nowMs));
    if (modifiedMs === undefined) headers.delete("last-modified");
    else headers.set("last-modified", formatHttpDate(Math.min(modifiedMs, nowMs)));
  }
}

const setsPolicy = (headers: HeaderBag) => Boolean(headers.get("cache-control") || headers.get("set-cookie"));

/** JSON cannot hold a bigint. */
const textOf = (value: unknown) => (typeof value === "bigint" ? String(value) : value);

/** Checks the options once. The function it returns runs the lookup for a request, and never rejects. */
export function exchanges<Args extends unknown[]>(options: Options<Args>) {
  const settings = settingsOf(options);
  return async (request: RequestFacts, args: Args): Promise<Exchange> => {
    try {
      const found = options.lookup && foundOf(await options.lookup(...args));
      const signedIn = options.signedIn?.(...args) ?? (request.header("authorization") || request.header("cookie"));
      return new Exchange(settings, request, found, Boolean(signedIn));
    } catch (error) {
      // Answered here, because frameworks turn an error that has `status: 404` into a 404, which removes the page.
      settings.onError(error);
      return new Exchange(settings, request, 500, false);
    }
  };
}
