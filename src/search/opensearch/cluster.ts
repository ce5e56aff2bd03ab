import { readFile } from "node:fs/promises";
import { unescape as unescapeUrl } from "node:querystring";
import type { Client } from "@opensearch-project/opensearch";
import { messageOf } from "../../errors.js";
import type { OpenSearchSettings } from "../../site/fleet-settings.js";
import type { Sql } from "../../store/sql.js";

const REQUEST_TIMEOUT_MS = 15_000;

export interface Problem {
  type?: string;
  reason?: string;
  root_cause?: Problem[];
}

function describe(problem: Problem): string {
  const { type, reason } = problem.root_cause?.[0] ?? problem;
  return `${type}: ${reason}`;
}

/** Its message never holds credentials. `status` is the answer's, if there was one. */
export class ClusterError extends Error {
  override name = "ClusterError";
  readonly status: number | undefined;

  constructor(message: string, status?: number) {
    super(message);
    this.status = status;
  }
}

/** The door to OpenSearch. It connects on first use. */
export class Cluster {
  /** The server, without credentials. */
  readonly name: string;
  readonly #settings: OpenSearchSettings;
  readonly #sql: Sql;
  readonly #pending = new Set<{ abort(): void }>();
  #closed = false;
  #client: Promise<Client> | undefined;
  #alias: string | undefined;

  constructor(settings: OpenSearchSettings, sql: Sql) {
    this.name = `OpenSearch at ${new URL(settings.url).host}`;
    this.#settings = settings;
    this.#sql = sql;
    this.#alias = settings.prefix;
  }

  /** What searches go to, and all our names begin with. A copy of the database has another oid, so its own index. */
  async alias(): Promise<string> {
    if (this.#alias) return this.#alias;
    const [row] = await this.#sql.all<{ alias: string }>(
      "SELECT 'freshdex-' || name || '-' || oid AS alias FROM search_identity, pg_database WHERE datname = current_database()",
    );
    this.#alias = String(row?.alias);
    return this.#alias;
  }

  /** A list is sent as lines of JSON. */
  async request<Answer>(method: string, path: string, body?: object | string[]): Promise<Answer> {
    try {
      this.#client ??= this.#connect();
      const payload = Array.isArray(body) ? { bulkBody: `${body.join("\n")}\n` } : { body };
      const { transport } = await this.#client;
      if (this.#closed) throw new Error("the connection has been closed");
      const sent = transport.request({ method, path, ...payload });
      this.#pending.add(sent);
      return (await sent.finally(() => this.#pending.delete(sent))).body as Answer;
    } catch (error) {
      const { statusCode, body: answer } =
        (error as { meta?: { statusCode?: number; body?: { error?: Problem } } }).meta ?? {};
      if (!statusCode) throw new ClusterError(`cannot reach ${this.name}: ${messageOf(error)}`);
      throw this.refusal(statusCode, answer?.error);
    }
  }

  refusal(status: number, problem?: Problem): ClusterError {
    const said = problem?.type ? ` (${describe(problem)})` : "";
    const advice = status === 401 ? ". Check its username and password" : "";
    return new ClusterError(`${this.name} answered ${status}${advice || said}`, status);
  }

  /** Does not wait for a server that hangs. */
  async close(): Promise<void> {
    this.#closed = true;
    for (const sent of this.#pending) sent.abort();
    await this.#client?.then((client) => client.close(), messageOf);
  }

  async #connect(): Promise<Client> {
    const { Client } = await import("@opensearch-project/opensearch");
    const url = new URL(this.#settings.url);
    const { username = unescapeUrl(url.username), password = unescapeUrl(url.password), ca } = this.#settings;
    return new Client({
      node: url.origin + url.pathname,
      ...(username && { auth: { username, password } }),
      ...(ca && { ssl: { ca: await readFile(ca) } }),
      requestTimeout: REQUEST_TIMEOUT_MS,
      // Once more, for a kept connection that the server has closed. Every request of ours can be repeated.
      maxRetries: 1,
    });
  }
}
