import { Worker } from "node:worker_threads";
import { builtFile } from "../../built-file.js";
import { messageOf } from "../../errors.js";
import type { SiteSettings } from "../../site/settings.js";
import type { Abilities, Chain } from "./chain.js";
import type { Plugin } from "./types.js";
import type { PluginCall, PluginReply } from "./worker.js";

interface Waiting {
  /** The plug-in and hook that the call has got to. */
  who: string | undefined;
  timer: NodeJS.Timeout;
  resolve: (result: never) => void;
  reject: (error: Error) => void;
}

/** After this many hangs, waiting for more would only stall the run. */
const TOLERATED_HANGS = 8;
const LEAST_LOAD_MS = 10_000;

/** One instance of a site's plug-ins, in a thread of their own: whatever they do, they cannot take the process along. */
export class PluginHost {
  abilities: Abilities = { hooks: [], mediaTypes: [], signature: "" };
  /** Why the plug-ins can no longer be called. */
  broken: string | null = null;
  readonly #settings: SiteSettings;
  readonly #waiting = new Map<number, Waiting>();
  #worker: Worker | undefined;
  #calls = 0;
  #hangs = 0;

  constructor(settings: SiteSettings) {
    this.#settings = settings;
  }

  async load(): Promise<void> {
    const { plugins, name, startUrls } = this.#settings;
    if (plugins.length === 0) return;
    this.#worker = new Worker(builtFile("crawl/plugins/worker.js"), { execArgv: [] })
      .on("message", (reply: PluginReply) => this.#hear(reply))
      .on("error", (error) => this.#break(`a plug-in crashed: ${messageOf(error)}`))
      .on("exit", () => this.#break("a plug-in ended its thread"));
    this.#worker.unref();
    this.abilities = await this.call("load", [plugins, { name, startUrls }], Math.max(LEAST_LOAD_MS, this.#timeoutMs));
  }

  has(hook: keyof Plugin): boolean {
    return this.abilities.hooks.includes(hook);
  }

  /** Rejects with a message that names the plug-in and the hook. */
  call<Method extends keyof Chain>(
    method: Method,
    args: Parameters<Chain[Method]>,
    timeoutMs = this.#timeoutMs,
  ): Promise<Awaited<ReturnType<Chain[Method]>>> {
    return new Promise((resolve, reject) => {
      if (this.broken) throw new Error(this.broken);
      const id = ++this.#calls;
      this.#worker?.postMessage({ id, method, args } satisfies PluginCall);
      const timer = setTimeout(() => this.#hang(id, timeoutMs), timeoutMs);
      this.#waiting.set(id, { who: undefined, timer, resolve, reject });
    });
  }

  async close(): Promise<void> {
    this.#break("the plug-ins were closed");
    await this.#worker?.terminate();
  }

  get #timeoutMs(): number {
    return this.#settings.pluginTimeoutSeconds * 1000;
  }

  #hear(reply: PluginReply): void {
    const waiting = this.#waiting.get(reply.id);
    if (!waiting) return;
    if ("calling" in reply) {
      waiting.who = reply.calling;
      waiting.timer.refresh();
      return;
    }
    this.#take(reply.id);
    if ("result" in reply) waiting.resolve(reply.result as never);
    else waiting.reject(new Error(reply.failure));
  }

  #take(id: number): Waiting | undefined {
    const waiting = this.#waiting.get(id);
    clearTimeout(waiting?.timer);
    this.#waiting.delete(id);
    return waiting;
  }

  #hang(id: number, timeoutMs: number): void {
    const waiting = this.#take(id);
    const reason = `${waiting?.who ?? "a plug-in"} did not answer within ${timeoutMs / 1000} s`;
    waiting?.reject(new Error(reason));
    // A call that was never even begun means that the thread is stuck in an endless loop.
    if (++this.#hangs >= TOLERATED_HANGS || !waiting?.who) this.#break(reason);
  }

  #break(reason: string): void {
    this.broken ??= reason;
    for (const id of [...this.#waiting.keys()]) this.#take(id)?.reject(new Error(this.broken));
    void this.#worker?.terminate();
  }
}
