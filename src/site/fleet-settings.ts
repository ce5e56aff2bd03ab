import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { UsageError } from "../errors.js";

export interface OpenSearchSettings {
  /** Of any node. Credentials may stand in it. */
  url: string;
  username?: string;
  password?: string;
  /** The file of a private certificate authority. */
  ca?: string;
  /** What the names of our indices and aliases begin with. By default, one that is unique to the database. */
  prefix?: string;
}

export interface FleetSettings {
  database: string;
  opensearch: OpenSearchSettings;
}

const OPENSEARCH_FIELDS = ["url", "username", "password", "ca", "prefix"];

/** Undefined for the embedded store. The URLs may hold passwords, so no message quotes them. */
export function parseFleetSettings(
  database: unknown,
  opensearch: unknown,
  folder: string,
  label: string,
): FleetSettings | undefined {
  if (!database && !opensearch) return undefined;
  const refuse = (field: string, fix: string): UsageError => new UsageError(`${label}${field}: ${fix}.`);
  if (!opensearch)
    throw refuse("opensearch", "set it too. The embedded index lives in the SQLite file, which a fleet does not have");
  if (!database) throw refuse("database", "set it too. OpenSearch is fed by workers that share a PostgreSQL database");
  if (typeof database !== "string" || !/^postgres(?:ql)?:$/.test(URL.parse(database.trim())?.protocol ?? "")) {
    throw refuse("database", "must be a URL such as postgres://user:password@host/name");
  }
  const given: Record<string, unknown> = typeof opensearch === "object" ? { ...opensearch } : { url: opensearch };
  const unknown = Object.keys(given).find((field) => !OPENSEARCH_FIELDS.includes(field));
  if (unknown)
    throw refuse(`opensearch.${unknown}`, `there is no such setting. Use one of: ${OPENSEARCH_FIELDS.join(", ")}`);
  const [url = "", username, password, ca, prefix] = OPENSEARCH_FIELDS.map((field) =>
    given[field] ? String(given[field]) : undefined,
  );
  if (!/^https?:$/.test(URL.parse(url.trim())?.protocol ?? ""))
    throw refuse("opensearch", "must be a URL such as https://host:9200");
  if (ca && !existsSync(resolve(folder, ca))) throw refuse("opensearch.ca", `there is no file ${resolve(folder, ca)}`);
  if (prefix && !/^[a-z0-9][a-z0-9_-]{0,60}$/.test(prefix))
    throw refuse("opensearch.prefix", "must be lower-case letters, digits and dashes");
  return {
    database: database.trim(),
    opensearch: { url: url.trim(), username, password, ca: ca && resolve(folder, ca), prefix },
  };
}
