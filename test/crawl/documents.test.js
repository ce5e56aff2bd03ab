import assert from "node:assert/strict";
import { test } from "node:test";
import { docx, encryptedPdf, lines, paragraph, pdf, scannedPdf } from "../extract/documents-files.js";
import { page, setUp, tally } from "../support/site.js";

const download = (body, type = "application/octet-stream") => ({ body, type });
const withHome = (routes) => ({ "/": page("Home", "Welcome.", Object.keys(routes)), ...routes });
const manual = (...pages) =>
  download(
    pdf(
      pages.map((text) => lines(text)),
      { info: "/Title(Pump manual)" },
    ),
    "application/pdf",
  );

test("a hit in a PDF links to its page, and a hit on its title to the first", async (t) => {
  const { crawl, freshdex } = await setUp(
    t,
    withHome({ "/m.pdf": manual("Unpack the impeller.", "Grease the bearing.") }),
  );
  await crawl();
  const hit = async (query) => (await freshdex.search(query)).hits[0];
  assert.deepEqual((await hit("impeller")).section, { heading: "Page 1", anchor: "page=1" });
  assert.deepEqual((await hit("bearing")).section, { heading: "Page 2", anchor: "page=2" });
  assert.equal((await freshdex.search("page", { filters: { type: ["pdf"] } })).total, 0);
  const { title, section } = await hit("Pump manual");
  assert.deepEqual([title, section], ["Pump manual", { heading: "Page 1", anchor: "page=1" }]);
});

test("documents are found whatever type they are served as, and their links are followed", async (t) => {
  const routes = withHome({
    "/get?id=1": download(docx(paragraph("A walrus."))),
    "/get?id=2": download(pdf([lines("Another walrus.")]), "text/html"),
    "/notes.md": download("# Notes\n\nThe [walrus](deep.txt).", "text/plain"),
    "/code.py": download("walrus = 1", "text/plain"),
    "/a_files/header.htm": page("Header", "walrus"),
  });
  const { site, crawl, find } = await setUp(t, { ...routes, "/deep.txt": download("Deep walrus.", "text/plain") });
  await crawl();
  assert.deepEqual(await find("walrus"), ["/deep.txt", "/get?id=1", "/get?id=2", "/notes.md"]);
  assert.ok(!site.requested().includes("/a_files/header.htm"));
  assert.deepEqual(tally(await crawl()), { outcome: "complete", unchanged: 5 });
});

test("a corrupt file keeps its last good copy, while an encrypted or scanned one leaves search", async (t) => {
  const names = ["/corrupt.pdf", "/encrypted.pdf", "/scanned.pdf"];
  const routes = withHome(Object.fromEntries(names.map((name, n) => [name, manual(`Valve ${n}.`)])));
  const { site, crawl, find, explain } = await setUp(t, routes);
  await crawl();
  assert.deepEqual(await find("valve"), names);
  const bodies = [routes["/corrupt.pdf"].body.subarray(0, 300), encryptedPdf(), scannedPdf()];
  for (const [n, name] of names.entries()) site.routes[name] = download(bodies[n]);
  await crawl();
  assert.deepEqual(await find("valve"), ["/corrupt.pdf"]);
  for (const [n, reason] of [/it is corrupt/, /it is encrypted/, /are scanned/].entries()) {
    assert.match(JSON.stringify(await explain(names[n])), reason);
  }
});

test("a hit follows its text to another page of the PDF", async (t) => {
  const { crawl, freshdex, site } = await setUp(t, withHome({ "/m.pdf": manual("Unpack it.", "Grease the bearing.") }));
  await crawl();
  site.routes["/m.pdf"] = manual("Unpack it.", "", "Grease the bearing.");
  assert.equal((await crawl()).updated, 1);
  assert.equal((await freshdex.search("bearing")).hits[0].section.anchor, "page=3");
});
