// One page in the browser, from its HTML as served to its DOM as built.
import { setTimeout as sleep } from "node:timers/promises";
import type { BrowserContext, Page, Request, Route } from "playwright-core";
import { LIMITS } from "../../limits.js";
import { normalizeUrl, withoutQuery } from "../../site/url.js";
import { bodyTooLarge } from "../body.js";
import type { Answer, Failure, FetchRequest, ResponseHeaders } from "../types.js";
import { ACTIVITY, type Activity, PREPARE, SNAPSHOT, type Snapshot } from "./page-scripts.js";
import type { Resources } from "./resources.js";

const QUIET_MS = 200;
/** After this long, a page that keeps changing is taken as it is, once none of its requests is open. */
const RESTLESS_MS = 5_000;
const MAX_REQUESTS = 1_000;
const HTML = "text/html; charset=utf-8";

const SHARED_TYPES = new Set(["script", "stylesheet"]);
const DATA_TYPES = new Set(["fetch", "xhr"]);
/** The fetcher's own business, or true only of the bytes on the wire. */
const UNSENT = /^(?::|sec-|proxy-|if-|content-(?:length|type)$|(?:host|connection|user-agent|accept-encoding|range)$)/;
const UNRETURNED = /^(?:content-(?:length|encoding|disposition)|transfer-encoding|connection|link|alt-svc)$/;

function without(headers: ResponseHeaders, names: RegExp): Record<string, string> {
  return Object.fromEntries(
    Object.entries(headers).filter((entry): entry is [string, string] => !names.test(entry[0]) && Boolean(entry[1])),
  );
}

export function renderFailure(message: string): Failure {
  return { kind: "failure", cause: "render", message };
}

/** A page as it was served. */
export interface Shell {
  headers: ResponseHeaders;
  html: string;
}

export class Rendering {
  readonly #url: string;
  readonly #shell: Shell;
  readonly #resources: Resources;
  #page: Page | undefined;
  #served = false;
  #requests = 0;
  #open = 0;
  /** The first script or data that the page asked for and did not get. */
  #lacking: string | undefined;
  #end: (result: Answer | Failure) => void = () => {};
  readonly #ended = new Promise<Answer | Failure>((resolve) => {
    this.#end = resolve;
  });

  constructor(url: string, shell: Shell, resources: Resources) {
    this.#url = url;
    this.#shell = shell;
    this.#resources = resources;
  }

  /** The caller closes the context, which also ends whatever is still going on here. */
  run(context: BrowserContext): Promise<Answer | Failure> {
    return Promise.race([this.#ended, this.#build(context)]);
  }

  async #build(context: BrowserContext): Promise<Answer | Failure> {
    await context.addInitScript(PREPARE);
    // A handler that connects to nothing leaves the socket with no other end.
    await context.routeWebSocket(/./, () => {});
    // Answering fails only once the page has gone.
    await context.route(/./, (route) => this.#answer(route).catch(() => {}));
    const page = await context.newPage();
    this.#page = page;
    await page.goto(this.#url, { timeout: 0 });
    await this.#settle(page);
    const { html, isEmpty } = await page.evaluate<Snapshot>(SNAPSHOT);
    if (isEmpty && this.#lacking) return renderFailure(`it is empty, probably for want of ${this.#lacking}`);
    const body = Buffer.from(html);
    if (body.length > LIMITS.bodyBytes) return bodyTooLarge().failure;
    // The validators describe the shell, which can stay the same while the page changes.
    const headers = without(this.#shell.headers, /^(?:etag|last-modified|content-(?:length|encoding))$/);
    return { kind: "answer", status: 200, headers: { ...headers, "content-type": HTML }, body };
  }

  async #settle(page: Page): Promise<void> {
    const restlessAt = performance.now() + RESTLESS_MS;
    for (let earlier = ""; ; await sleep(QUIET_MS)) {
      const { changes, timers } = await page.evaluate<Activity>(ACTIVITY);
      const state = `${changes} ${this.#requests} ${this.#open}`;
      if (this.#open === 0 && ((state === earlier && timers === 0) || performance.now() > restlessAt)) return;
      earlier = state;
    }
  }

  async #answer(route: Route): Promise<void> {
    const request = route.request();
    const url = normalizeUrl(request.url());
    if (url && request.isNavigationRequest()) return this.#navigate(route, url);
    const type = request.resourceType();
    const isWanted = SHARED_TYPES.has(type) || DATA_TYPES.has(type);
    if (!url || !isWanted || !/^(?:GET|HEAD|POST)$/.test(request.method())) return route.abort();
    if (++this.#requests > MAX_REQUESTS) {
      return this.#end(renderFailure(`it makes more than the limit of ${MAX_REQUESTS} requests`));
    }
    this.#open++;
    try {
      await this.#load(route, await this.#translate(request, url), type);
    } finally {
      this.#open--;
    }
  }

  async #navigate(route: Route, url: string): Promise<void> {
    const request = route.request();
    const isPage = request.frame() === this.#page?.mainFrame();
    if (isPage && !this.#served) {
      this.#served = true;
      const { headers, html } = this.#shell;
      const type = headers["content-type"] ?? "";
      return route.fulfill({
        headers: { ...without(headers, UNRETURNED), "content-type": `${type.split(";", 1)[0]}; charset=utf-8` },
        body: html,
      });
    }
    if (isPage && url !== this.#url && request.method() === "GET") {
      this.#end({ kind: "answer", status: 302, headers: { location: url }, body: null });
    }
    // A 204 leaves a frame as it is.
    return route.fulfill({ status: 204 });
  }

  async #translate(request: Request, url: string): Promise<FetchRequest> {
    const all = await request.allHeaders();
    const headers = without(all, UNSENT);
    if (request.method() !== "POST") return { url, headers };
    const post = { type: all["content-type"] ?? "text/plain", body: request.postDataBuffer() ?? Buffer.alloc(0) };
    return { url, headers, post };
  }

  async #load(route: Route, request: FetchRequest, type: string): Promise<void> {
    const loaded = await this.#resources.load(request, this.#url, SHARED_TYPES.has(type));
    // A query may hold a token, and reasons are stored.
    const what = `its ${type === "script" ? "script" : "data"} ${withoutQuery(request.url)}`;
    if (type !== "stylesheet") {
      if (loaded.kind === "failure") this.#end(renderFailure(`${what} failed: ${loaded.message}`));
      else if (loaded.kind === "blocked") this.#lacking ??= `${what}: ${loaded.reason}`;
      else if (type === "script" && loaded.status >= 400) this.#lacking ??= `${what}: HTTP ${loaded.status}`;
    }
    if (loaded.kind !== "answer") return route.abort();
    const { status, headers, body } = loaded;
    return route.fulfill({ status, headers: without(headers, UNRETURNED), body: Buffer.from(body ?? []) });
  }
}
