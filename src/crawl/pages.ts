import { packIds } from "../freshness/packed-ids.js";
import { type Hold, NO_VALIDATORS, type Verdict } from "../freshness/record.js";
import type { Body } from "../store/bodies.js";
import type { Indexable } from "../store/session.js";
import { TextTable } from "../text-table.js";
import type { Graph, Node } from "./graph.js";
import type { Ledger } from "./ledger.js";
import type { PageContent, PageLinks } from "./read-page.js";

/** Every change to a URL's record, each with the writes that go with it. Decides nothing. */
export class Pages {
  readonly #graph: Graph;
  readonly #ledger: Ledger;
  readonly #now: () => number;
  /** Who is in the index, by fingerprint. Built when first needed: an unchanged site never does. */
  #indexedIds: TextTable | undefined;

  constructor(graph: Graph, ledger: Ledger, now: () => number) {
    this.#graph = graph;
    this.#ledger = ledger;
    this.#now = now;
  }

  /** Saves the record if any of the values is new. */
  update(node: Node, values: Partial<Node>): void {
    let changed = false;
    for (const name in values) {
      const field = name as keyof Node;
      if (node[field] === values[field]) continue;
      (node as Record<keyof Node, unknown>)[field] = values[field];
      changed = true;
    }
    if (changed) this.#ledger.save(node);
  }

  /** Notes a request that brought a verdict. */
  checked(node: Node, reason: string): void {
    if (node.failed) this.update(node, { failed: false });
    node.source = "site";
    node.reason = reason;
    node.checkedAt = this.#now();
    this.#ledger.touch(node);
  }

  fail(node: Node, cause: string): void {
    const reason = node.copy ? `${cause}; its last good copy stays` : cause;
    this.update(node, { failed: true, source: null, reason, checkedAt: this.#now() });
    this.#ledger.error({ url: node.url, message: cause, at: this.#now() });
  }

  setLinks(node: Node, { hash, urls, textLinks, texts, canonical }: PageLinks): void {
    const known = this.#graph.size;
    const targets = urls.map((url) => this.#graph.intern(url).id);
    if (node.linksHash !== null && this.#graph.size > known) node.finds++;
    if (targets.length > 0 || node.links) this.#ledger.outlinks({ id: node.id, targets, texts });
    this.update(node, {
      links: packIds(targets),
      linksHash: hash,
      textLinks,
      canonical: canonical ? this.#graph.intern(canonical).id : null,
    });
  }

  /** The site says that there is no page here. The copy, if any, waits for the end of the run. */
  setAbsent(node: Node, verdict: Exclude<Verdict, "page">, target?: string): void {
    this.partFromCopy(node);
    this.dropStaged(node);
    const hash = target ?? "";
    if (node.linksHash !== hash) this.setLinks(node, { hash, urls: target ? [target] : [], textLinks: 0, texts: null });
    this.update(node, { ...NO_VALIDATORS, verdict, fingerprint: null, signature: null, robotsHeader: null });
  }

  /** Remembers the copy's links before they give way to those of a new answer. */
  partFromCopy(node: Node): void {
    if (node.copy && node.copyLinks === null) this.update(node, { copyLinks: node.links });
  }

  /** Makes this version the copy, and indexes it unless another URL has the same content there. */
  adopt(node: Node, { fingerprint, indexable, size, whyNot }: PageContent, body: Body | null, reason: string): void {
    if (body) this.#ledger.body(node.id, "copy", body);
    this.dropStaged(node);
    const indexedAt = node.copy === fingerprint ? node.indexedAt : this.#now();
    this.update(node, { copy: fingerprint, copyLinks: null, size, indexedAt, hold: null, heldSince: null });
    if (node.indexed === fingerprint) return;
    // The end of the run has the last word on duplicates. This only spares the index the likely ones.
    const named = node.indexed ? undefined : this.#graph.get(node.canonical ?? 0);
    const twin =
      this.#indexedWith(fingerprint) ??
      (named?.indexed && named.titleHash === node.titleHash && named.leadHash === node.leadHash ? named : undefined);
    if (whyNot || !indexable) this.standBehind(node, null, whyNot ?? "it has nothing to index");
    else if (twin) this.standBehind(node, twin, `it is a duplicate of ${twin.url}`);
    else this.index(node, indexable, reason);
  }

  /** Keeps a version beside the copy until the end of the run shows whether it can be believed. */
  stage(node: Node, likeness: string, body: Body): void {
    this.#ledger.body(node.id, "staged", body);
    this.update(node, { staged: likeness });
    if (!node.hold) this.update(node, { reason: "it has changed; the end of the run decides whether to believe it" });
  }

  index(node: Node, document: Indexable, reason: string): void {
    const { id, url, copy } = node;
    this.#ledger.document(document, { id, url, kind: node.indexed ? "updated" : "added", reason, at: this.#now() });
    this.#setIndexed(node, copy);
    this.update(node, { documentId: id, reason });
  }

  /** Keeps the copy but gives it no document of its own: another page stands for it, or a reason keeps it out. */
  standBehind(node: Node, chosen: Node | null, reason: string): void {
    this.unindex(node, reason);
    this.update(node, { documentId: chosen?.id ?? null, reason });
  }

  /** Takes the page out of search. Its copy stays. */
  unindex(node: Node, reason: string): void {
    if (!node.indexed) return;
    this.#ledger.document(null, { id: node.id, url: node.url, kind: "removed", reason, at: this.#now() });
    this.#setIndexed(node, null);
    this.update(node, { inlinksHash: null });
  }

  hold(node: Node, hold: Hold, reason: string, since: number): void {
    if (hold === "gone") this.unindex(node, reason);
    this.update(node, { hold, heldSince: node.hold === hold ? node.heldSince : since, reason });
  }

  /** Removes the page's text from index and cache. */
  erase(node: Node, reason: string): void {
    this.unindex(node, reason);
    this.dropStaged(node);
    if (node.copy) this.#ledger.body(node.id, "copy", null);
    if (node.supplier === "notified") this.update(node, { supplier: null, listed: false });
    // Without a copy, a 304 would stand for nothing.
    if (node.verdict === "page") this.update(node, { ...NO_VALIDATORS, verdict: null, fingerprint: null });
    this.update(node, { copy: null, copyLinks: null, documentId: null, hold: null, heldSince: null, reason });
  }

  /** Erases the page and all that the site said of it: the URL is no longer part of the site. */
  exclude(node: Node, exclusion: string): void {
    if (node.exclusion === exclusion && !node.verdict) return;
    this.erase(node, exclusion);
    if (node.links) this.#ledger.outlinks({ id: node.id, targets: [], texts: null });
    this.update(node, {
      ...NO_VALIDATORS,
      exclusion,
      verdict: null,
      failed: false,
      spared: false,
      links: "",
      linksHash: null,
      textLinks: 0,
      canonical: null,
      fingerprint: null,
      signature: null,
      checkedAt: this.#now(),
    });
  }

  dropStaged(node: Node): void {
    if (!node.staged) return;
    this.#ledger.body(node.id, "staged", null);
    this.update(node, { staged: null });
  }

  #indexedWith(fingerprint: string): Node | undefined {
    if (!this.#indexedIds) {
      this.#indexedIds = new TextTable();
      for (const { id, indexed } of this.#graph.nodes()) if (indexed) this.#indexedIds.set(indexed, id);
    }
    const node = this.#graph.get(this.#indexedIds.get(fingerprint));
    return node?.indexed === fingerprint ? node : undefined;
  }

  #setIndexed(node: Node, indexed: string | null): void {
    if (indexed) this.#indexedIds?.set(indexed, node.id);
    this.update(node, { indexed });
  }
}
