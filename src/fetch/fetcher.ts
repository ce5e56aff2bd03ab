import { AddressGuard } from "./address.js";
import { OriginQueue, type QueueSettings } from "./origin-queue.js";
import type { Fetcher, FetcherOptions } from "./types.js";

const DEFAULT_TIMEOUT_MS = 20_000;
const DEFAULT_RETRY_DELAY_MS = 250;

export function createFetcher(options: FetcherOptions): Fetcher {
  const { signal } = options;
  const settings: QueueSettings = {
    concurrency: options.concurrency,
    timeoutMs: options.timeoutMs ?? DEFAULT_TIMEOUT_MS,
    retryDelayMs: options.retryDelayMs ?? DEFAULT_RETRY_DELAY_MS,
    guard: new AddressGuard(options),
    proxy: options.proxy,
    secureContext: options.secureContext,
    totals: { requests: 0, bytes: 0 },
  };
  const queues = new Map<string, OriginQueue>();
  let stopped = signal.aborted;

  function queueFor(origin: string): OriginQueue {
    let queue = queues.get(origin);
    if (!queue) {
      queue = new OriginQueue(origin, settings);
      queues.set(origin, queue);
      if (stopped) queue.stop();
    }
    return queue;
  }

  function stop(): void {
    stopped = true;
    signal.removeEventListener("abort", stop);
    for (const queue of queues.values()) queue.stop();
  }
  signal.addEventListener("abort", stop);

  return {
    fetch(request) {
      const url = URL.parse(request.url);
      if (url?.protocol !== "http:" && url?.protocol !== "https:") {
        return Promise.resolve({ kind: "failure", cause: "address", message: "not an http or https URL" });
      }
      return queueFor(url.origin).fetch(request, url.pathname + url.search);
    },
    setCrawlDelay: (origin, delayMs) => queueFor(origin).setCrawlDelay(delayMs),
    totals: settings.totals,
    get reachedPrivateAddress() {
      return settings.guard.reachedPrivateAddress;
    },
    get publicOrigins() {
      return settings.guard.publicOrigins;
    },
    close: async () => stop(),
  };
}
