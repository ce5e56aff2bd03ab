import { setImmediate } from "node:timers/promises";
import { unpackIds } from "../freshness/packed-ids.js";
import { isPage, newRecord, type UrlRecord, type UrlRow } from "../freshness/record.js";
import { LIMITS } from "../limits.js";
import type { Session } from "../store/session.js";
import { TextTable } from "../text-table.js";
import { packedRows } from "./packed-rows.js";

/** A URL's record, with what this run has found so far. */
export interface Node extends UrlRecord {
  /** The fingerprint that it had as a page when the run began, or null if it was none. */
  before: string | null;
  /** The fewest links by which this run has reached it. */
  distance: number;
  /** The id of the page on which this run found it, or 0. */
  foundOn: number;
  /** The redirects in a row that led to it. */
  hops: number;
  progress: "unseen" | "queued" | "visited";
  /** How this run learnt the record's verdict: from the site, or by trusting the store. */
  source: "site" | "store" | null;
}

/** A node of no graph, for a request whose answer is not to be recorded. */
export function looseNode(url: string): Node {
  return {
    ...newRecord(0, url),
    before: null,
    distance: Infinity,
    foundOn: 0,
    hops: 0,
    progress: "unseen",
    source: null,
  };
}

const openNodeTable = packedRows(looseNode(""), ["", "unseen", "queued", "visited", "site", "store"]);

/** A sitemap or notified page counts as linked from a start URL, so a sitemap's entries lie two links deep. */
export const ROOT_DEPTH = 1;

export function rootDepthOf({ supplier }: Node): number {
  return supplier === "start" || supplier === "source" ? 0 : ROOT_DEPTH;
}

/** The URLs of a site, in memory for one run. It holds no page text. */
export class Graph {
  readonly #byId: (Node | undefined)[] = [undefined];
  readonly #idsByUrl = new TextTable();
  readonly #nodes: Node[] = [];
  readonly #addRow = openNodeTable();
  readonly #session: Session;
  readonly #onNew: (node: Node) => void;
  #size = 1;
  #whole = false;

  constructor(session: Session, onNew: (node: Node) => void) {
    this.#session = session;
    this.#onNew = onNew;
  }

  async load(): Promise<void> {
    for await (const rows of this.#session.allUrls()) {
      for (const row of rows) this.#add(row);
      // Searches share this thread.
      await setImmediate();
    }
    this.#whole = true;
  }

  /** For work on a few URLs. Each must then be fetched, by URL or id, before it is asked for or interned. */
  async loadOnDemand(): Promise<void> {
    this.#size = (await this.#session.highestUrlId()) + 1;
  }

  async fetchUrls(urls: readonly string[]): Promise<void> {
    const missing = this.#whole ? [] : urls.filter((url) => !this.find(url));
    if (missing.length > 0) this.#take(await this.#session.urlsByUrl(missing));
  }

  async fetchIds(ids: readonly number[]): Promise<void> {
    const missing = this.#whole ? [] : ids.filter((id) => !this.get(id));
    if (missing.length > 0) this.#take(await this.#session.urlsById(missing));
  }

  /** These URLs, with those that they may be duplicates of or stand for. */
  async withRelatives(nodes: readonly Node[]): Promise<Node[]> {
    return [...new Set([...nodes, ...this.#take(await this.#session.relativesOf(nodes))])];
  }

  /** One more than the highest id. */
  get size(): number {
    return this.#size;
  }

  nodes(): readonly Node[] {
    return this.#nodes;
  }

  filter(test: (node: Node) => unknown): Node[] {
    return this.#nodes.filter(test);
  }

  count(test: (node: Node) => unknown): number {
    return this.#nodes.reduce((count, node) => (test(node) ? count + 1 : count), 0);
  }

  get(id: number): Node | undefined {
    return this.#byId[id];
  }

  find(url: string): Node | undefined {
    return this.#byId[this.#idsByUrl.get(url)];
  }

  intern(url: string): Node {
    let node = this.find(url);
    if (!node) {
      node = this.#add([this.size, url]);
      this.#onNew(node);
    }
    return node;
  }

  /** Where a URL's redirects end: itself if it has none, null for a loop or a chain past the limit. */
  destination(start: Node): Node | null {
    let node: Node | undefined = start;
    for (let hops = 0; node?.verdict === "redirect"; hops++) {
      if (hops === LIMITS.redirects) return null;
      if (node !== start && node.failed) break;
      node = this.get(unpackIds(node.links)[0] ?? 0);
    }
    return node ?? null;
  }

  /** What is already in memory is newer than the store. */
  #take(records: UrlRecord[]): Node[] {
    return records.map((record) => this.get(record.id) ?? this.#add(Object.values(record) as UrlRow));
  }

  #add(row: UrlRow): Node {
    const [id, url] = row;
    const node = this.#addRow(row);
    if (isPage(node)) node.before = node.copy;
    this.#size = Math.max(this.#size, id + 1);
    this.#nodes.push(node);
    this.#byId[id] = node;
    this.#idsByUrl.set(url, id);
    return node;
  }
}
