// Compiles and bundles src/ into dist/ and bin/ when run or imported. The compiler is incremental, so a rerun costs little.
import "./bundle.js";
import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { build, stop } from "esbuild";
import { BIN, ROOT, step } from "./run.js";

step("The build", process.execPath, [join(ROOT, "node_modules/typescript/bin/tsc")]);

// Of this package's 40 MB only Adobe's character maps are needed, so they ship, with their licence, in its place.
const characterMaps = join(ROOT, "dist/cmaps");
const pdfjs = dirname(createRequire(import.meta.url).resolve("pdfjs-dist/package.json"));
if (!existsSync(characterMaps)) cpSync(join(pdfjs, "cmaps"), characterMaps, { recursive: true });

// Loading a hundred small modules would be a third of a search's time, so the command is bundled. What it imports on
// first use stays in chunks of its own.
const options = { bundle: true, splitting: true, format: "esm", platform: "node", packages: "external", write: false };
const { outputFiles } = await build({
  ...options,
  entryPoints: { freshdex: join(ROOT, "dist/cli/main.js") },
  outdir: dirname(BIN),
});
// Or its process would stay for as long as the server that `npm start` goes on to be.
await stop();
// Only what has changed is touched, since a command may be running from these files.
const current = new Set(outputFiles.map(({ path }) => basename(path)));
mkdirSync(dirname(BIN), { recursive: true });
for (const { path, text } of outputFiles)
  if (!existsSync(path) || readFileSync(path, "utf8") !== text) writeFileSync(path, text);
for (const name of readdirSync(dirname(BIN))) if (!current.has(name)) rmSync(join(dirname(BIN), name));
chmodSync(BIN, 0o755);
