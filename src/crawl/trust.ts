// Checks, in the course of a run, that the site's 304s are true.

import type { Fetcher } from "../fetch/types.js";
import { DAY_MS } from "../freshness/guard.js";
import { chooseProbes, type Distrust, LIE_REASONS, type Lie } from "../freshness/trust.js";
import { conditionalHeaders, impossibleValidators } from "../freshness/validators.js";
import { groupBy } from "../group-by.js";
import { groupUrls } from "../site/url-groups.js";
import type { Workspace } from "./context.js";
import type { Graph, Node } from "./graph.js";
import { inParallel } from "./parallel.js";

/** How many changed pages of a distrusted group are asked, in one run, whether they would have admitted it. */
const TRIALS = 3;
const UNSTABLE_SIGHTINGS = 2;
/** ETags that varied get another chance after this long. */
const ETAG_RETRIAL_MS = 30 * DAY_MS;

function* answeredUrls(graph: Graph): Iterable<string> {
  for (const node of graph.nodes()) if (node.verdict) yield node.url;
}

export class Trust {
  readonly #space: Workspace;
  readonly #fetcher: Pick<Fetcher, "fetch">;
  readonly #distrusted: Map<string, Distrust>;
  readonly #interruptedAt: number | undefined;
  #groupOf: ((url: string) => string) | undefined;
  readonly #caught = new Set<string>();
  readonly #proved = new Set<string>();
  readonly #trials = new Map<string, number>();
  readonly #sightings = new Map<string, number>();
  readonly #probed = new Set<Node>();
  /** Pages whose 304 this run has believed. */
  #believed: Node[] = [];

  constructor(space: Workspace, fetcher: Pick<Fetcher, "fetch">) {
    this.#space = space;
    this.#fetcher = fetcher;
    this.#interruptedAt = space.ledger.memory.completeAt ? undefined : space.ledger.memory.interruptedAt;
    const standing = Object.entries(space.ledger.memory.distrusted ?? {});
    this.#distrusted = new Map(
      standing.filter(([, { lie, since }]) => lie !== "unstable-etag" || space.startedAt - since < ETAG_RETRIAL_MS),
    );
  }

  /** The validators that may be sent for this URL. */
  headersFor(node: Node): Record<string, string> | null {
    const lie = this.#distrustOf(node)?.lie;
    if (lie === undefined) return conditionalHeaders(node);
    if (lie !== "unstable-etag") return null;
    const { etag, lastModified, modifiedSince } = node;
    return conditionalHeaders({ etag: lastModified ? null : etag, lastModified, modifiedSince });
  }

  /** Why the URL is asked for unconditionally, as a clause to add to its reason. */
  remark(node: Node): string {
    const lie = this.#distrustOf(node)?.lie;
    if (lie === undefined || lie === "unstable-etag") return "";
    return `; it is always downloaded, because ${this.#group(node)} ${LIE_REASONS[lie]}`;
  }

  believe(node: Node): void {
    this.#believed.push(node);
  }

  catch(node: Node, lie: Lie): void {
    const group = this.#group(node);
    this.#caught.add(group);
    if (this.#distrusted.get(group)?.lie !== lie) this.#distrust(node, lie);
  }

  /** The same bytes came back under the same date and another ETag, so the date alone does better. */
  noteUnstableEtag(node: Node): void {
    const sightings = (this.#sightings.get(this.#group(node)) ?? 0) + 1;
    this.#sightings.set(this.#group(node), sightings);
    if (sightings >= UNSTABLE_SIGHTINGS && !this.#distrustOf(node)) this.#distrust(node, "unstable-etag");
  }

  /** A download shows that the page has changed. If its group is distrusted, would the old validators have told? */
  async tryOldValidators(node: Node): Promise<void> {
    const headers = this.#distrustOf(node)?.lie === "frozen" && conditionalHeaders(node);
    if (!headers) return;
    const group = this.#group(node);
    const trials = this.#trials.get(group) ?? 0;
    if (trials >= TRIALS || this.#caught.has(group)) return;
    this.#trials.set(group, trials + 1);
    const admits = await this.#answersInFull(node, headers);
    if (admits) this.#proved.add(group);
    else if (admits === false) this.catch(node, "frozen");
  }

  /** Asks some pages with validators that cannot match. Once one group has lied, every group is asked. */
  async probe(): Promise<void> {
    const { graph, session, settings, signal } = this.#space;
    const onTrial = (node: Node): boolean => this.#distrustOf(node)?.lie === "always-304" && node.source === "site";
    // A first crawl that is resumed does not ask again for the pages that it has just downloaded.
    const believed = this.#believed.filter(({ verifiedAt }) => (verifiedAt ?? 0) < (this.#interruptedAt ?? Infinity));
    const tried = this.#distrusted.size > 0 ? graph.filter((other) => onTrial(other) && conditionalHeaders(other)) : [];
    const groups = groupBy([...believed, ...tried], (node) => this.#group(node));
    const unlimited = this.#caught.size > 0 || [...this.#distrusted.values()].some(({ lie }) => lie === "always-304");
    const chosen = chooseProbes(groups, session.site.lockToken, unlimited);
    const fresh = chosen.filter((node) => !this.#probed.has(node) && !this.#caught.has(this.#group(node)));
    await inParallel(fresh, settings.concurrency, signal, async (node) => {
      this.#probed.add(node);
      const honest = await this.#answersInFull(node, impossibleValidators(node));
      if (honest === false) this.catch(node, "always-304");
      else if (honest && onTrial(node)) this.#proved.add(this.#group(node));
    });
    if (!unlimited && this.#caught.size > 0) await this.probe();
  }

  /** Takes back this run's belief in the 304s of the groups that it has since caught lying. */
  takeDisbelieved(): Node[] {
    if (this.#caught.size === 0) return [];
    const disbelieved = this.#believed.filter((node) => this.#caught.has(this.#group(node)));
    this.#believed = this.#believed.filter((node) => !this.#caught.has(this.#group(node)));
    return disbelieved;
  }

  /** Trusts again the groups that told the truth in this run and never lied in it. */
  conclude(): void {
    for (const group of this.#proved) if (!this.#caught.has(group)) this.#distrusted.delete(group);
    this.#save();
  }

  /** True for a 2xx, false for a 304, and null for any answer that shows neither. */
  async #answersInFull({ url }: Node, validators: Record<string, string>): Promise<boolean | null> {
    // Preconditions come before ranges (RFC 9110 §13.2.2), so an honest file server need send only one byte.
    const headers = { ...validators, range: "bytes=0-0" };
    const answer = await this.#fetcher.fetch({ url, headers, wantsBody: () => false });
    if (answer.kind === "failure") return null;
    return answer.status === 304 ? false : answer.status < 300 || null;
  }

  #distrust(node: Node, lie: Distrust["lie"]): void {
    this.#distrusted.set(this.#group(node), { lie, url: node.url, since: this.#space.startedAt });
    this.#save();
  }

  #save(): void {
    this.#space.ledger.memory.distrusted = Object.fromEntries(this.#distrusted);
  }

  #distrustOf(node: Node): Distrust | undefined {
    return this.#distrusted.size > 0 ? this.#distrusted.get(this.#group(node)) : undefined;
  }

  #group({ url }: Node): string {
    this.#groupOf ??= groupUrls(answeredUrls(this.#space.graph));
    return this.#groupOf(url);
  }
}
