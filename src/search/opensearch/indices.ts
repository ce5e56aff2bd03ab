// The indices in OpenSearch: one for each generation, and an alias that sends searches to one of them.
import { setTimeout as sleep } from "node:timers/promises";
import type { Cluster, Problem } from "./cluster.js";
import { allOfSite, INDEX_DEFINITION } from "./schema.js";
import type { AnalysedPage } from "./tables.js";

const BULK_CHARS = 4_000_000;
const RETRY_PAUSES_MS = [50, 200, 800];
/** The index already has this version of the page, or a later one. */
const OUTDATED = 409;

interface BulkAnswer {
  items: { index: { status: number; error?: Problem } }[];
}

export class Indices {
  readonly #cluster: Cluster;

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
  }

  /** For each generation that exists, whether searches go to it. */
  async list(): Promise<Map<number, boolean>> {
    const alias = await this.#cluster.alias();
    const found = await this.#cluster.request<Record<string, { aliases: object }>>("GET", `/${alias}.*/_alias`);
    const generations = new Map<number, boolean>();
    for (const [name, { aliases }] of Object.entries(found)) {
      const generation = name.slice(alias.length + 1);
      if (/^\d{13}$/.test(generation)) generations.set(Number(generation), alias in aliases);
    }
    return generations;
  }

  async create(generation: number): Promise<void> {
    const name = await this.#name(generation);
    await this.#cluster.request("PUT", `/${name}`, { ...INDEX_DEFINITION, aliases: { [`${name}.feed`]: {} } });
  }

  /** In one step, which fails as a whole if a later generation has already replaced this one. */
  async serve(generation: number, replaced: number[]): Promise<void> {
    const actions: object[] = [{ add: { index: await this.#name(generation), alias: await this.#cluster.alias() } }];
    for (const old of replaced) actions.push({ remove_index: { index: await this.#name(old) } });
    await this.#cluster.request("POST", "/_aliases", { actions });
  }

  async delete(generation: number): Promise<void> {
    await this.#cluster.request("DELETE", `/${await this.#name(generation)}`);
  }

  async refresh(generation: number): Promise<void> {
    const path = `/${await this.#name(generation)}/_refresh`;
    const { _shards } = await this.#cluster.request<{ _shards: { successful: number; failed: number } }>("POST", path);
    if (_shards.failed > 0 || _shards.successful === 0) throw this.#cluster.refusal(503);
  }

  /**
   * Writes pages as they stood at change `version` or later. A removed page becomes an empty document: OpenSearch
   * soon forgets the version of a deleted one, and a late write would then bring it back.
   */
  async write(generation: number, siteId: number, version: number, pages: AsyncIterable<[number, AnalysedPage?]>) {
    let items: string[] = [];
    let chars = 0;
    for await (const [id, page] of pages) {
      const action = { index: { _id: `${siteId}:${id}`, routing: String(siteId), version, version_type: "external" } };
      const document = page && {
        id,
        text: allOfSite(siteId, page.text),
        extra: allOfSite(siteId, page.extra),
        tags: page.entry.tags.map((tag) => tag.toWellFormed()),
        date: page.entry.date,
      };
      const item = `${JSON.stringify(action)}\n${JSON.stringify(document ?? {})}`;
      items.push(item);
      chars += item.length;
      if (chars < BULK_CHARS) continue;
      await this.#bulk(generation, items);
      items = [];
      chars = 0;
    }
    await this.#bulk(generation, items);
  }

  async #bulk(generation: number, items: string[]): Promise<void> {
    // Through an alias, since a write to a missing index would create a new, empty one.
    const path = `/${await this.#name(generation)}.feed/_bulk?require_alias=true&filter_path=items.*.status,items.*.error`;
    for (let attempt = 0, left = items; left.length > 0; attempt++) {
      const answers = (await this.#cluster.request<BulkAnswer>("POST", path, left)).items.map(({ index }) => index);
      const rejections = answers.map((answer) => (answer.error && answer.status !== OUTDATED ? answer : undefined));
      const rejection = rejections.find(Boolean);
      if (!rejection) return;
      if (attempt === RETRY_PAUSES_MS.length) throw this.#cluster.refusal(rejection.status, rejection.error);
      left = left.filter((_, at) => rejections[at]);
      await sleep(RETRY_PAUSES_MS[attempt]);
    }
  }

  /** No prefix has a dot, so one fleet's names never begin like another's. */
  async #name(generation: number): Promise<string> {
    return `${await this.#cluster.alias()}.${generation}`;
  }
}
