import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import semver from "semver";
import { loadConfig } from "../../dist/site/config.js";
import { ROOT, readJson } from "../../scripts/run.js";
import { cli, hub, page, scratch, serveSite } from "../support/site.js";

const PAGES = [
  "README.md",
  "CHANGELOG.md",
  ...readdirSync(join(ROOT, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const read = (name) => readFileSync(join(ROOT, name), "utf8");
const blocks = (name, language) =>
  [...read(name).matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, "gm"))].map(([, code]) => code);
const prose = (name) => read(name).replace(/^```[\s\S]*?^```/gm, "");
const anchorsOf = (name) =>
  [...prose(name).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("every link in the manual leads to a file and heading that exist, and the README lists every page", () => {
  for (const name of PAGES) {
    for (const [, path, anchor] of prose(name)
      .replace(/`[^`\n]*`/g, "")
      .matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)) {
      const target = path ? join(dirname(name), path) : name;
      assert.ok(existsSync(join(ROOT, target)), `${name} links to ${target}`);
      if (anchor) assert.ok(anchorsOf(target).includes(anchor), `${name} links to ${target}#${anchor}`);
    }
    if (name.startsWith("docs/")) assert.ok(read("README.md").includes(name), `the README lacks ${name}`);
  }
});

test("every dependency runs on the versions of Node that the package and the README name", () => {
  const { node: ours } = readJson("package.json").engines;
  for (const [path, { engines }] of Object.entries(readJson("package-lock.json").packages)) {
    if (engines?.node) assert.ok(semver.subset(ours, engines.node), `${path} needs Node ${engines.node}`);
  }
  for (const [floor] of ours.matchAll(/\d+\.\d+|\d+$/g)) assert.match(read("README.md"), RegExp(`Node.js .*${floor}`));
});

test("every settings file in the manual is accepted", async () => {
  const examples = PAGES.flatMap((name) =>
    blocks(name, "yaml")
      .filter((code) => /^sites:/m.test(code))
      .map((code) => [name, code]),
  );
  assert.ok(examples.length > 5);
  for (const [name, code] of examples) {
    const folder = scratch();
    for (const [, variable] of code.matchAll(/\$\{(\w+)\}/g)) process.env[variable] = "value";
    for (const [file] of code.matchAll(/(?<=\s)(?:\.\/)?[\w-]+\.(?:js|pem)\b/g)) writeFileSync(join(folder, file), "");
    writeFileSync(join(folder, "freshdex.yaml"), code);
    await assert.doesNotReject(loadConfig(join(folder, "freshdex.yaml")), name);
  }
});

test("the library example runs", async (t) => {
  const site = await serveSite(t, { "/docs/": page("Docs", "How to install it.") });
  const folder = scratch();
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(ROOT, join(folder, "node_modules/freshdex"));
  const [code] = blocks("docs/reference.md", "js");
  writeFileSync(
    join(folder, "example.mjs"),
    `${code.replace("https://example.com", site.origin)}console.log(report.added, total, hits[0].title);`,
  );
  assert.equal((await promisify(execFile)(process.execPath, ["example.mjs"], { cwd: folder })).stdout, "1 1 Docs\n");
});

test("the plug-in example runs with its settings", async (t) => {
  const site = await serveSite(t, { ...hub(1), "/p0": page("Draft: later", "Not yet.") });
  const folder = scratch();
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  writeFileSync(join(folder, "drafts.js"), blocks("docs/plugins.md", "js")[0]);
  writeFileSync(
    join(folder, "freshdex.yaml"),
    blocks("docs/plugins.md", "yaml")[0].replace("https://example.com/docs/", site.url),
  );
  assert.equal((await cli(folder, ["crawl", "--json"])).json().added, 1);
});
