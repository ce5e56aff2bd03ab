import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startNginx } from "../../test/real-servers/web-servers.js";
import { page } from "../../test/support/site.js";
import { freshdexIn } from "./bench.js";

const PER_SECTION = 100;
const range = (count) => Array.from({ length: count }, (_, index) => index);

/** Runs `use` with `count` pages behind nginx, linked from sections of a hundred, and a Freshdex of its own. */
export async function withEditedSite(count, use) {
  const folder = mkdtempSync(join(tmpdir(), "freshdex-bench-"));
  const root = join(folder, "site");
  mkdirSync(root);
  const write = (name, text) => writeFileSync(join(root, name), text);
  const pages = range(count).map((number) => `page-${number}.html`);
  const sections = range(Math.ceil(count / PER_SECTION)).map((number) => `section-${number}.html`);
  const edit = (name, word) => write(name, page(name, `The text of ${name} is ${word}.`));

  write("index.html", page("Home", "Welcome.", sections));
  for (const [at, name] of sections.entries()) {
    write(name, page(name, `The list of ${name}.`, pages.slice(at * PER_SECTION, (at + 1) * PER_SECTION)));
  }
  for (const name of pages) edit(name, "new");
  const server = await startNginx(root);
  try {
    await use({ url: server.url, pages, edit, write, freshdex: freshdexIn(folder) });
  } finally {
    await server.close();
    rmSync(folder, { recursive: true });
  }
}
