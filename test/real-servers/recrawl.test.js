import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { utimesSync } from "node:fs";
import { chmod, cp, mkdtemp, readdir, readFile, rm, utimes, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, test } from "node:test";
import { promisify } from "node:util";
import { BIN, ROOT } from "../../scripts/run.js";
import { needs } from "../support/programs.js";
import { startApache, startNginx } from "./web-servers.js";

const SERVERS = [
  { name: "nginx", program: "nginx", gzipped: false, start: (root) => startNginx(root) },
  { name: "nginx with gzip", program: "nginx", gzipped: true, start: (root) => startNginx(root, { gzip: true }) },
  { name: "Apache with mod_deflate", program: "apache2", gzipped: true, start: startApache },
];

/** Serves a copy of the demo site whose files were last changed an hour ago. */
async function serveSite(t, start) {
  const folder = await mkdtemp(join(tmpdir(), "freshdex-real-"));
  const root = join(folder, "site");
  await cp(join(ROOT, "demo"), root, { recursive: true });
  for (const path of [folder, root]) await chmod(path, 0o755);
  const files = await readdir(root);
  const anHourAgo = new Date(Date.now() - 3_600_000);
  for (const file of files) {
    await chmod(join(root, file), 0o644);
    await utimes(join(root, file), anHourAgo, anHourAgo);
  }
  const server = await start(root);
  t.after(async () => {
    await server.close();
    await rm(folder, { recursive: true });
  });

  async function freshdex(...args) {
    const { stdout } = await promisify(execFile)(process.execPath, [BIN, ...args, "--json"], { cwd: folder });
    return JSON.parse(stdout);
  }
  return {
    root,
    url: server.url,
    pages: files.filter((file) => file.endsWith(".html")).length,
    freshdex,
    find: async (query) => (await freshdex("search", query)).hits.map((hit) => hit.url),
    async crawl() {
      const report = await freshdex("crawl", server.url);
      return { ...report, responses: (await server.takeResponses()).filter(({ path }) => /(\/|\.html)$/.test(path)) };
    },
  };
}

for (const { name, program, gzipped, start } of SERVERS) {
  describe(name, needs(program), () => {
    test("every recrawl of an unchanged site gets 304s and one honest answer to its probe, and leaves the index alone", async (t) => {
      const site = await serveSite(t, start);
      const first = await site.crawl();
      assert.equal(first.added, site.pages);
      assert.deepEqual(new Set(first.responses.map((response) => response.gzipped)), new Set([gzipped]));
      const [{ indexVersion }] = await site.freshdex("status");
      assert.notEqual(indexVersion, undefined);

      // Twice, because a 304 may carry another form of the ETag than the 200 did.
      for (let round = 0; round < 2; round++) {
        const again = await site.crawl();
        assert.deepEqual(
          again.responses.map(({ status }) => (status < 300 ? "probe" : status)),
          [...Array(site.pages).fill(304), "probe"],
        );
        assert.deepEqual([again.notModified, again.unchanged, again.updated], [site.pages, site.pages, 0]);
      }
      assert.equal((await site.freshdex("status"))[0].indexVersion, indexVersion);
    });

    test("an edit of the same size in the second of the last fetch is caught", async (t) => {
      const site = await serveSite(t, start);
      const file = join(site.root, "shaping.html");
      // Whenever the crawler comes, the file was written in that very second.
      const touch = () => {
        const second = Math.floor((Date.now() + 200) / 1000);
        utimesSync(file, second, second);
      };
      touch();
      const touching = setInterval(touch, 10);
      const first = await site.crawl().finally(() => clearInterval(touching));
      const served = new Date(first.responses.find(({ path }) => path === "/shaping.html").lastModified);

      await writeFile(file, (await readFile(file, "utf8")).replace("A boule", "A miche"));
      const sameSecond = new Date(served.getTime());
      await utimes(file, sameSecond, sameSecond);

      const again = await site.crawl();
      assert.deepEqual([again.updated, again.unchanged], [1, site.pages - 1]);
      assert.deepEqual(await site.find("miche"), [`${site.url}shaping.html`]);
      assert.deepEqual(await site.find('"boule"'), []);
    });
  });
}
