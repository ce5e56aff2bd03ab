import { execFileSync } from "node:child_process";
import { chmodSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { BIN } from "../../scripts/run.js";
import { startNginx } from "../../test/real-servers/web-servers.js";
import { pagefindProgram, SITES, siteFolder } from "./downloads.js";
import { filesUnder, measure } from "./measure.js";

/** Freshdex's command line with default settings, working in `folder`. */
export function freshdexIn(folder) {
  const data = join(folder, "freshdex");
  async function run(...args) {
    const command = [BIN, ...args, "--data", data, "--json"];
    const measured = await measure(process.execPath, command, { cwd: folder });
    return { ...measured, output: JSON.parse(measured.stdout) };
  }
  return { data, run, indexVersion: async () => (await run("status")).output[0].indexVersion };
}

/** The peers with default settings. wget2 mirrors the site, and the two indexers read its mirror. */
function peersIn(folder) {
  const [mirror, xapian] = [join(folder, "mirror"), join(folder, "xapian")];
  return {
    mirror,
    xapian,
    // Exit code 8 means that some link led to an error page, as on every real site.
    wget2: (url, ...flags) => measure("wget2", ["-q", "-r", ...flags, "-nH", "-P", mirror, url], { exitCodes: [0, 8] }),
    pagefind: () =>
      measure(pagefindProgram(), ["--site", mirror, "--output-path", join(folder, "pagefind")], { cwd: folder }),
    omindex: () => measure("omindex", ["--db", xapian, "--url", "/", mirror]),
  };
}

/** Gives one scenario on one site what it works with, and clears its servers and files away afterwards. */
export async function withBench(siteName, runs, scenario) {
  const root = siteFolder(siteName);
  const folder = mkdtempSync(join(tmpdir(), "freshdex-bench-"));
  chmodSync(folder, 0o755);
  const servers = [];
  try {
    await scenario({
      /** How often to repeat a short measurement. */
      runs,
      freshdex: freshdexIn(folder),
      peers: peersIn(folder),
      /** A speed or size target, which holds only on the site that it is stated for. */
      target: (text, met) => (SITES[siteName].hasTargets ? { text, met } : undefined),
      /** A copy of the site that may be edited, and that any user can read. */
      copySite() {
        const copy = join(folder, "site");
        execFileSync("cp", ["-a", root, copy]);
        return copy;
      },
      /** Serves the site, by default with nginx and gzip off. */
      async serve(served = root, start = startNginx) {
        // Whoever ran first would otherwise pay for a cold disk cache.
        for (const file of filesUnder(served)) readFileSync(file);
        const server = await start(served);
        servers.push(server);
        return { ...server, startUrl: `${server.url}index.html` };
      },
    });
  } finally {
    for (const server of servers) await server.close();
    rmSync(folder, { recursive: true });
  }
}
