// A single OpenSearch node of its own, without security, on loopback. It takes about 15 seconds to start.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePort } from "../real-servers/web-servers.js";
import { condaEnvironment, startProcess } from "./conda.js";

const NOBODY = 65534;

export function installOpenSearch() {
  const environment = condaEnvironment("opensearch", "3.5");
  const home = join(environment, "libexec/opensearch");
  // The package lacks this folder, and the server will not start without it.
  mkdirSync(join(home, "plugins"), { recursive: true });
  return { home, java: join(environment, "lib/jvm") };
}

/** Gives `{ url, close }`. OpenSearch refuses to run as root, so root starts it as nobody, who must reach the cache. */
export async function startOpenSearch() {
  const { home, java } = installOpenSearch();
  const folder = mkdtempSync(join(tmpdir(), "freshdex-opensearch-"));
  const config = join(folder, "config");
  cpSync(join(home, "config"), config, { recursive: true });
  // The stock options keep a log in the installation, which the server's user may not write to.
  const options = join(config, "jvm.options");
  writeFileSync(options, readFileSync(options, "utf8").replace(/^.*(?:logs\/|HeapDump).*$/gm, ""));

  const port = await freePort();
  const settings = {
    "discovery.type": "single-node",
    "network.host": "127.0.0.1",
    "http.port": port,
    "transport.port": await freePort(),
    "path.data": join(folder, "data"),
    "path.logs": join(folder, "logs"),
    "cluster.max_shards_per_node": 5_000,
    "cluster.routing.allocation.disk.threshold_enabled": false,
  };
  writeFileSync(join(config, "opensearch.yml"), JSON.stringify(settings));
  const isRoot = process.getuid() === 0;
  if (isRoot) execFileSync("chown", ["-R", `${NOBODY}:${NOBODY}`, folder]);
  return startProcess(join(home, "bin/opensearch"), [], {
    url: `http://127.0.0.1:${port}`,
    ready: "/_cluster/health?wait_for_status=yellow",
    folder,
    env: {
      PATH: process.env.PATH,
      OPENSEARCH_JAVA_HOME: java,
      OPENSEARCH_PATH_CONF: config,
      OPENSEARCH_TMPDIR: folder,
    },
    ...(isRoot && { uid: NOBODY, gid: NOBODY }),
  });
}
