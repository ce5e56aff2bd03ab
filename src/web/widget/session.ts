import { type Outcome, resultOf } from "../view/outcome.js";
import type { ApiRequest } from "../view/state.js";
import { listOf, script } from "./options.js";

/** A key is answered at once, but those that follow it closer together than this make one request. */
const TYPING_MS = 40;
/** A query is counted once the visitor has looked at its results for this long, or has clicked one. */
const PAUSE_MS = 1_500;
const TIMEOUT_MS = 10_000;

/** One search box's dealings with the server. Answers reach `show` in the order asked, or not at all. */
export class Session {
  private asked = 0;
  private shown = 0;
  private outcome: Outcome;
  private countedQuery = "";
  private askedAt = -Infinity;
  private requestTimer = 0;
  private pauseTimer = 0;

  constructor(
    private readonly data: DOMStringMap,
    private readonly field: Element,
  ) {}

  /** Whether what is on show answers an earlier request than the last. */
  get waiting(): boolean {
    return this.shown < this.asked;
  }

  /** Without a request, it shows the empty state and drops the answers still to come. */
  search(request: ApiRequest | undefined, show: (outcome: Outcome) => void, waitMs = 0): void {
    const turn = ++this.asked;
    const settle = (outcome: Outcome) => {
      this.shown = turn;
      this.outcome = outcome;
      this.field.toggleAttribute("data-waiting", this.waiting);
      if (!this.waiting) this.pauseTimer = setTimeout(() => this.countQuery(), PAUSE_MS);
      show(outcome);
    };
    this.field.toggleAttribute("data-waiting", true);
    clearTimeout(this.requestTimer);
    clearTimeout(this.pauseTimer);
    if (!request) {
      settle(undefined);
      return;
    }
    const now = performance.now();
    const delayMs = waitMs || (now - this.askedAt < TYPING_MS ? TYPING_MS : 0);
    this.askedAt = now;
    const send = async () => {
      const [outcome, retryMs] = await this.ask(request);
      // On a slow link, an answer to the text of a moment ago is better than none. Its failure is of no interest.
      if (turn < this.shown || (turn < this.asked && !resultOf(outcome))) return;
      settle(outcome);
      if (retryMs) this.search(request, show, retryMs);
    };
    // Even a timer of no length would wait until the browser has painted the key.
    if (delayMs > 0) this.requestTimer = setTimeout(send, delayMs);
    else void send();
  }

  /** Takes over results that came with the page, whose query the server has counted. */
  adopt(outcome: Outcome): void {
    this.outcome = outcome;
    this.countedQuery = resultOf(outcome)?.query.trim() ?? "";
  }

  clicked(url: string | undefined): void {
    const result = resultOf(this.outcome);
    this.countQuery();
    if (result?.query.trim()) this.report({ type: "click", query: result.query.trim(), url });
  }

  private countQuery(): void {
    const result = resultOf(this.outcome);
    const query = result?.query.trim();
    if (!query || query === this.countedQuery) return;
    this.countedQuery = query;
    this.report({ type: "query", query, total: result?.total });
  }

  private address(path: string, params: object = {}): URL {
    const url = new URL(`api/${path}`, script.src);
    for (const [name, values] of Object.entries({ ...params, key: this.data.key || [] })) {
      for (const value of [values].flat()) url.searchParams.append(name, `${value}`);
    }
    return url;
  }

  private async ask(request: ApiRequest): Promise<[Outcome, retryMs?: number]> {
    const fixed = listOf(this.data.filter);
    const filter = [...request.filter, ...fixed];
    const url = this.address("search", { ...request, filter, site: listOf(this.data.site), count: false });
    try {
      const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
      if (response.status === 429) {
        return [{ error: "", busy: true }, (Number(response.headers.get("retry-after")) || 1) * 1_000];
      }
      const body = await response.json();
      // Choosing another value of a filter that the owner has fixed would widen the search.
      for (const each of fixed) delete body.facets?.[each.replace(/:.*/, "")];
      return [response.ok && body.hits ? body : { error: response.status < 500 ? `${body.error ?? ""}` : "" }];
    } catch {
      return [{ error: "" }];
    }
  }

  /** A string body is text/plain, which needs no preflight; keepalive lets it outlive the page. */
  private report(event: Record<string, unknown>): void {
    if (this.data.analytics === "false") return;
    const body = JSON.stringify({ ...event, site: listOf(this.data.site) });
    fetch(this.address("events"), { method: "POST", body, keepalive: true }).catch(() => {});
  }
}
