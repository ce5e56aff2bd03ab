// `node scripts/check-package.js [--git]`: installs Freshdex into an empty folder outside the checkout, from
// `npm pack` or from the checkout's git URL, and uses each of its faces there, on the Node that runs this script.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { ROOT } from "./run.js";

const folder = mkdtempSync(join(tmpdir(), "freshdex-package-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
const env = {
  ...process.env,
  PATH: `${dirname(process.execPath)}:${process.env.PATH}`,
  FRESHDEX_ADMIN_TOKEN: "a-token-for-this-check",
};
const run = (program, args, cwd = folder) =>
  execFileSync(program, args, { cwd, env, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
const write = (name, text) => writeFileSync(join(folder, name), text);

const pack = () =>
  join(folder, run("npm", ["pack", "--silent", "--pack-destination", folder], ROOT).trim().split("\n").at(-1));
write("package.json", '{ "type": "module" }');
run("npm", [
  "install",
  "--silent",
  process.argv.includes("--git") ? `git+${pathToFileURL(ROOT)}` : pack(),
  "@types/node@20",
]);

const PAGES = {
  "/": ["text/html", '<title>Home</title><p>Welcome. <a href="/a">A</a> <a href="/notes.md">Notes</a></p>'],
  "/a": ["text/html", "<title>Aardvarks</title><p>They dig.</p>"],
  "/notes.md": ["text/markdown", "# Notes\n\nBadgers dig too."],
};
const site = createServer(({ url }, response) => {
  const [type, body] = PAGES[url] ?? [];
  response.writeHead(body ? 200 : 404, { "content-type": type ?? "text/plain" }).end(body);
});
await once(site.listen(0, "127.0.0.1"), "listening");

write("plugin.js", 'export default { page(page) { page.title += " (edited)"; } };');
const args = ["freshdex", "serve", `http://127.0.0.1:${site.address().port}/`, "--port", "0", "--plugin", "plugin.js"];
const server = spawn("npx", args, { cwd: folder, env, detached: true, stdio: ["ignore", "pipe", "inherit"] });
try {
  const [url] = String((await once(server.stdout, "data"))[0]).match(/http:\S+/);
  const get = (path) => fetch(url + path, { headers: { authorization: `Bearer ${env.FRESHDEX_ADMIN_TOKEN}` } });
  const titles = async () => (await (await get("api/search?q=dig")).json()).hits.map(({ title }) => title).sort();
  for (let tries = 0; tries < 300 && (await titles()).length < 2; tries++) await sleep(100);
  assert.deepEqual(await titles(), ["Aardvarks (edited)", "Notes (edited)"]);
  for (const path of ["?q=dig", "widget.js", "admin", "openapi.json", "metrics", "healthz"])
    assert.equal((await get(path)).status, 200, path);
} finally {
  process.kill(-server.pid, "SIGTERM");
  await once(server, "close");
  site.close();
}

write(
  "use.ts",
  `import { open, type PluginFactory } from "freshdex";
import { createClient } from "freshdex/client";
import { forNode } from "freshdex/origin";
export const plugin: PluginFactory = () => ({ page: (page) => ({ ...page, boost: 2 }) });
const freshdex = await open();
const { total }: { total: number } = await freshdex.search("aardvark");
await freshdex.close();
console.log(total, typeof forNode, typeof createClient);`,
);
run(join(ROOT, "node_modules/.bin/tsc"), [
  "use.ts",
  "--strict",
  "--module",
  "nodenext",
  "--target",
  "es2023",
  "--types",
  "node",
]);
assert.equal(run(process.execPath, ["use.js"]), "1 function function\n");
// A worker's libraries are all there if it gets as far as the database.
write("fleet.yaml", "database: postgres://127.0.0.1:9/none\nopensearch: http://127.0.0.1:9");
assert.match(run("sh", ["-c", "npx freshdex worker --config fleet.yaml 2>&1 || true"]), /cannot open PostgreSQL/);
console.log(`The installed package works on Node ${process.version}.`);
