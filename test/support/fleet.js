// The PostgreSQL and OpenSearch servers that the fleet's tests use, found by environment variables.
import { randomBytes } from "node:crypto";

const { FRESHDEX_TEST_DATABASE: DATABASE, FRESHDEX_TEST_OPENSEARCH: OPENSEARCH } = process.env;

/** Options for a test that needs both servers. */
export function needsFleet() {
  if (DATABASE && OPENSEARCH) return {};
  const reason = "skipped: FRESHDEX_TEST_DATABASE and FRESHDEX_TEST_OPENSEARCH are not set";
  if (process.env.FRESHDEX_REQUIRE_PROGRAMS === "1") throw new Error(`FRESHDEX_REQUIRE_PROGRAMS=1, but ${reason}`);
  return { skip: reason };
}

export async function onDatabase(url, sql) {
  const { default: pg } = await import("pg");
  const client = new pg.Client(url);
  await client.connect();
  return client.query(sql).finally(() => client.end());
}

/** The settings of a fleet with an empty database, and index names of its own. */
export async function newFleet(server = DATABASE, opensearch = OPENSEARCH) {
  const name = `freshdex_test_${randomBytes(6).toString("hex")}`;
  await onDatabase(server, `CREATE DATABASE ${name}`);
  const database = Object.assign(new URL(server), { pathname: name }).href;
  return { database, opensearch: { url: opensearch, prefix: name } };
}
