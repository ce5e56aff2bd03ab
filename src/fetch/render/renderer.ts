import type { Browser } from "playwright-core";
import { messageOf } from "../../errors.js";
import { formatSeconds } from "../failure.js";
import type { Answer, Failure, Fetch, FetchRequest } from "../types.js";
import { launchBrowser } from "./browser.js";
import { Rendering, renderFailure, type Shell } from "./rendering.js";
import { type Gate, Resources } from "./resources.js";

const PAGES_AT_ONCE = 4;
const PAGE_MS = 30_000;

export interface RendererOptions {
  gate: Gate;
  /** The reader's own decoding, so that a page has the same characters rendered or not. */
  decode: (bytes: Uint8Array, contentType?: string) => string;
  signal: AbortSignal;
  /** The longest that one page may take. */
  limitMs?: number;
}

/** Only a request for a page chooses its bodies. robots.txt and sitemaps, which servers also label as HTML, do not. */
function isPage({ wantsBody, headers }: FetchRequest, answer: Answer): boolean {
  if (!wantsBody || headers?.range !== undefined || !answer.body) return false;
  const isHtml = /^(?:text\/html|application\/xhtml\+xml)/i.test(answer.headers["content-type"] ?? "");
  return isHtml && (answer.status === 200 || answer.status === 203);
}

/** Fetches as its `fetch` does, but hands on HTML as the page's scripts leave it. */
export class Renderer {
  readonly #fetch: Fetch;
  readonly #browser: Browser;
  readonly #options: RendererOptions;
  readonly #resources: Resources;
  readonly #waiting: (() => void)[] = [];
  #free = PAGES_AT_ONCE;
  #closing: Promise<void> | undefined;

  static async start(fetch: Fetch, options: RendererOptions): Promise<Renderer> {
    return new Renderer(fetch, await launchBrowser(), options);
  }

  private constructor(fetch: Fetch, browser: Browser, options: RendererOptions) {
    this.#fetch = fetch;
    this.#browser = browser;
    this.#options = options;
    this.#resources = new Resources(fetch, options.gate);
    options.signal.addEventListener("abort", this.close);
  }

  readonly fetch: Fetch = async (request) => {
    const result = await this.#fetch(request);
    if (result.kind === "failure" || !isPage(request, result)) return result;
    if (this.#free-- <= 0) await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      const { headers, body } = result;
      const html = this.#options.decode(body ?? new Uint8Array(), headers["content-type"]);
      return await this.#render(request.url, { headers, html });
    } catch (error) {
      if (this.#closing) return { kind: "failure", cause: "stopped", message: "the run was stopped" };
      return renderFailure(`the browser failed: ${messageOf(error).split("\n", 1)[0]}`);
    } finally {
      this.#free++;
      this.#waiting.shift()?.();
    }
  };

  readonly close = (): Promise<void> => {
    this.#options.signal.removeEventListener("abort", this.close);
    this.#closing ??= this.#browser.close().catch(() => {});
    return this.#closing;
  };

  /** In a context of its own, so that what a page shows does not depend on the pages before it. */
  async #render(url: string, shell: Shell): Promise<Answer | Failure> {
    const { limitMs = PAGE_MS } = this.#options;
    const context = await this.#browser.newContext({ serviceWorkers: "block", acceptDownloads: false });
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<Failure>((resolve) => {
      const message = `its scripts had not finished after the limit of ${formatSeconds(limitMs)}`;
      timer = setTimeout(resolve, limitMs, renderFailure(message));
    });
    try {
      return await Promise.race([late, new Rendering(url, shell, this.#resources).run(context)]);
    } finally {
      clearTimeout(timer);
      await context.close();
    }
  }
}
