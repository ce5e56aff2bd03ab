import type { RunReport } from "../crawl/report.js";
import type { Engine } from "../search/engine.js";
import type { Store } from "../store/store.js";
import type { Described } from "./directory.js";
import type { KeeperParts, KeepOptions } from "./keeper.js";
import type { RunOptions } from "./runner.js";

/** Hands work to a fleet's workers. */
export interface Delegate {
  /** Resolves with the report once a worker has made the run. Aborting only ends the wait. */
  crawl(site: Described, options: RunOptions, signal: AbortSignal): Promise<RunReport>;
  takeNotifications(site: string): Promise<void>;
}

export interface Fleet {
  delegate(): Promise<Delegate>;
  /** Takes runs and notifications off the queue, and queues those that fall due. */
  work(parts: KeeperParts, options: KeepOptions): Promise<{ stop(): Promise<void> }>;
  /** Copies an embedded store in, whole. */
  absorb(embedded: Store, parts: KeeperParts): Promise<{ site: string; pages: number }[]>;
  rebuildIndex(): Promise<void>;
}

/** Where an instance keeps its state and its index. */
export interface Backing {
  store: Store;
  engine: Engine;
  fleet?: Fleet;
  close(): Promise<void>;
}
