// Proves that biome.json enforces the one-way flow: in a scratch tree every layer imports every other, and Biome must
// refuse exactly the imports that point the wrong way. `npm run lint` applies the same rules to the real source.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { ROOT, readJson } from "./run.js";

/** A layer may import those before it. errors.ts stands for the top-level leaf files. */
const FLOW = "errors.ts site fetch extract freshness store search crawl service fleet index.ts server cli".split(" ");

const isFile = (layer) => layer.endsWith(".ts");
const filesOf = (layer) => (isFile(layer) ? [layer] : [`${layer}/probe.ts`, `${layer}/nested/probe.ts`]);

function specifier(file, layer) {
  const path = relative(dirname(file), isFile(layer) ? layer.replace(/ts$/, "js") : `${layer}/types.js`);
  return path.startsWith(".") ? path : `./${path}`;
}

const cases = [
  ...FLOW.flatMap((layer, rank) =>
    filesOf(layer).flatMap((file) =>
      FLOW.filter((other) => other !== layer).map((other) => [
        file,
        specifier(file, other),
        FLOW.indexOf(other) < rank,
      ]),
    ),
  ),
  ["crawl/probe.ts", "../extract/html/index.js", true],
  ["freshness/probe.ts", "node:fs/promises", false],
  ["freshness/probe.ts", "undici", false],
  ["freshness/probe.ts", "../fetch/client.js", false],
  ["freshness/probe.ts", "./sibling.js", true],
  ["origin/probe.ts", "../errors.js", false],
  ["origin/probe.ts", "better-sqlite3", false],
  ["origin/probe.ts", "node:crypto", true],
  ["origin/probe.ts", "./sibling.js", true],
];

const folder = mkdtempSync(join(tmpdir(), "freshdex-imports-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
writeFileSync(join(folder, "biome.json"), JSON.stringify({ ...readJson("biome.json"), vcs: { enabled: false } }));

const imports = {};
for (const [file, target] of cases) imports[file] = [...(imports[file] ?? []), target];
for (const [file, targets] of Object.entries(imports)) {
  mkdirSync(join(folder, "src", dirname(file)), { recursive: true });
  writeFileSync(join(folder, "src", file), targets.map((target) => `import "${target}";\n`).join(""));
}

const lint = spawnSync(join(ROOT, "node_modules/.bin/biome"), ["lint", "--reporter=github", "--max-diagnostics=none"], {
  cwd: folder,
  encoding: "utf8",
});
const refused = [...lint.stdout.matchAll(/^::error .*noRestrictedImports,file=.*?src\/([^,]+),line=(\d+)/gm)].map(
  ([, file, line]) => `${file} imports ${imports[file][line - 1]}`,
);
const forbidden = cases.filter(([, , allowed]) => !allowed).map(([file, target]) => `${file} imports ${target}`);
assert.deepEqual(refused.sort(), forbidden.sort());
console.log(`Import rules: ${refused.length} violations refused, ${cases.length - refused.length} imports allowed.`);
