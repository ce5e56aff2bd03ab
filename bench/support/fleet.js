// A fleet on this machine: both servers, settings files that name them, and worker processes.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { open } from "../../dist/index.js";
import { BIN } from "../../scripts/run.js";
import { newFleet } from "../../test/support/fleet.js";
import { startOpenSearch } from "../../test/support/opensearch.js";
import { startPostgres } from "../../test/support/postgres.js";

/** `use` gets the servers, and `fleet(sites)`, which makes an empty fleet on them. */
export async function withServers(use) {
  const cleanUps = [];
  const owned = (thing) => {
    cleanUps.unshift(thing.close);
    return thing;
  };
  try {
    const [postgres, opensearch] = [owned(await startPostgres()), owned(await startOpenSearch())];
    const fleet = async (sites = []) => {
      const folder = mkdtempSync(join(tmpdir(), "freshdex-fleet-"));
      owned({ close: () => rmSync(folder, { recursive: true }) });
      const config = join(folder, "freshdex.yaml");
      writeFileSync(config, JSON.stringify({ ...(await newFleet(postgres.url, opensearch.url)), sites }));
      const freshdex = await open({ config });
      owned({ close: () => freshdex.close() });
      const startWorker = (...flags) => {
        const child = spawn(process.execPath, [BIN, "worker", ...flags], { cwd: folder, stdio: "ignore" });
        const exited = once(child, "exit");
        return owned({ child, close: () => child.kill("SIGKILL") && exited });
      };
      return { folder, config, freshdex, startWorker };
    };
    await use({ postgres, opensearch, fleet });
  } finally {
    for (const close of cleanUps) await close();
  }
}
