import type { UrlRecord } from "../freshness/record.js";
import type { Body, BodyWrite, Slot } from "../store/bodies.js";
import type { Outlinks } from "../store/links.js";
import type { Change, LoggedError } from "../store/logs.js";
import type { NoticeOutcome } from "../store/notifications.js";
import type { Batch, Indexable, Inlinks, Session } from "../store/session.js";
import type { SiteMemory } from "../store/sites.js";
import type { Tally } from "./report.js";

/** A batch is committed at this age or weight: short for other writers, yet large enough to write fast. */
const BATCH_MS = 300;
const BATCH_BYTES = 2_000_000;
const HURRY_MS = 10_000;
const RECORD_BYTES = 400;

export interface LedgerListener {
  committed(batch: Pick<Batch, "changes" | "errors">): void;
  failed(error: unknown): void;
}

class Pending {
  readonly urls = new Set<UrlRecord>();
  readonly touched = new Set<UrlRecord>();
  readonly forgotten: number[] = [];
  readonly bodies = new Map<string, BodyWrite>();
  readonly outlinks = new Map<number, Outlinks>();
  readonly documents = new Map<number, Indexable | null>();
  readonly inlinks: Inlinks[] = [];
  readonly changes: Change[] = [];
  readonly errors: LoggedError[] = [];
  readonly notices: NoticeOutcome[] = [];
  bytes = 0;
}

/**
 * Gathers a run's writes into transactions. Whatever is noted without an `await` in between commits together,
 * so a record and its document never part.
 */
export class Ledger {
  /** Saved with the next batch whenever they have changed. */
  readonly memory: SiteMemory;
  private: boolean;
  /** Counts the writes that bear on in-links. */
  linkWrites = 0;
  /** What has been committed. */
  readonly tally: Tally = { added: 0, updated: 0, removed: 0, errors: 0 };
  readonly #session: Session;
  readonly #listener: LedgerListener;
  #savedSite: string;
  #pending = new Pending();
  #timer: NodeJS.Timeout | undefined;
  #committing: Promise<void> = Promise.resolve();
  #commitQueued = false;
  #hurriedUntil = 0;

  constructor(session: Session, listener: LedgerListener) {
    this.#session = session;
    this.#listener = listener;
    this.memory = structuredClone(session.site.memory);
    this.private = session.site.private;
    this.#savedSite = this.#siteState();
  }

  save(record: UrlRecord): void {
    this.#note(RECORD_BYTES).urls.add(record);
  }

  /** Saves only `reason` and `checkedAt`. */
  touch(record: UrlRecord): void {
    this.#note(0).touched.add(record);
  }

  forget(id: number): void {
    this.#note(0).forgotten.push(id);
  }

  body(id: number, slot: Slot, body: Body | null): void {
    this.memory.templateStale = true;
    this.#note(body?.compressed.length ?? 0).bodies.set(`${id} ${slot}`, { id, slot, body });
  }

  outlinks(outlinks: Outlinks): void {
    this.#outdateInlinks();
    this.#note(outlinks.targets.length).outlinks.set(outlinks.id, outlinks);
  }

  document(document: Indexable | null, change: Change): void {
    this.#outdateInlinks();
    const pending = this.#note(0);
    pending.documents.set(change.id, document);
    pending.changes.push(change);
  }

  inlinks(inlinks: Inlinks): void {
    this.#note(0).inlinks.push(inlinks);
  }

  error(error: LoggedError): void {
    this.#note(0).errors.push(error);
  }

  notice(outcome: NoticeOutcome): void {
    this.#note(0).notices.push(outcome);
  }

  /** Notifications are coming. They commit behind the batch before them, so batches are small for a while. */
  hurry(): void {
    this.#hurriedUntil = performance.now() + HURRY_MS;
  }

  get #hurried(): boolean {
    return this.#hurriedUntil > 0 && performance.now() < this.#hurriedUntil;
  }

  get #batchBytes(): number {
    return this.#hurried ? BATCH_BYTES / 8 : BATCH_BYTES;
  }

  /** Set while the writer is behind. Waiting for it keeps memory flat. */
  get backlog(): Promise<void> | null {
    return this.#pending.bytes > this.#batchBytes ? this.flush() : null;
  }

  /** Resolves once all that has been noted is committed. After one failure, nothing more is written. */
  flush(): Promise<void> {
    if (!this.#commitQueued) {
      this.#commitQueued = true;
      this.#committing = this.#committing.then(() => this.#commit());
      this.#committing.catch(this.#listener.failed);
    }
    return this.#committing;
  }

  #outdateInlinks(): void {
    this.memory.inlinksStale = true;
    this.linkWrites++;
  }

  #note(bytes: number): Pending {
    this.#pending.bytes += bytes;
    this.#timer ??= setTimeout(() => void this.flush(), BATCH_MS).unref();
    if (this.#pending.bytes > this.#batchBytes / 2) void this.flush();
    return this.#pending;
  }

  #siteState(): string {
    return JSON.stringify([this.memory, this.private]);
  }

  async #commit(): Promise<void> {
    const pending = this.#pending;
    const site = this.#siteState();
    const siteChanged = site !== this.#savedSite;
    const noted = this.#timer !== undefined;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#commitQueued = false;
    this.#pending = new Pending();
    this.#savedSite = site;
    if (!noted && !siteChanged) return;
    await this.#session.commit({
      ...pending,
      urls: [...pending.urls],
      touched: [...pending.touched].filter((record) => !pending.urls.has(record)),
      bodies: [...pending.bodies.values()],
      outlinks: [...pending.outlinks.values()],
      documents: [...pending.documents].map(([id, document]) => ({ id, document })),
      site: siteChanged ? { memory: this.memory, private: this.private } : null,
      urgent: this.#hurried,
    });
    for (const { kind } of pending.changes) this.tally[kind]++;
    this.tally.errors += pending.errors.length;
    this.#listener.committed(pending);
  }
}
