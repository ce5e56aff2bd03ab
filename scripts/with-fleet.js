// `node scripts/with-fleet.js COMMAND...`: runs the command with a PostgreSQL and an OpenSearch server of its own,
// named in the variables by which the tests find them.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { startOpenSearch } from "../test/support/opensearch.js";
import { startPostgres } from "../test/support/postgres.js";

const [command, ...args] = process.argv.slice(2);
const postgres = await startPostgres();
try {
  const opensearch = await startOpenSearch();
  const env = { ...process.env, FRESHDEX_TEST_DATABASE: postgres.url, FRESHDEX_TEST_OPENSEARCH: opensearch.url };
  const child = spawn(command, args, { env, stdio: "inherit" });
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => child.kill(signal));
  const [code] = await once(child, "exit").finally(opensearch.close);
  process.exitCode = code ?? 1;
} finally {
  postgres.close();
}
