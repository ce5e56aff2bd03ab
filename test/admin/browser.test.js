import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, describe, test } from "node:test";
import { launchChromium, needs } from "../support/programs.js";
import { page as html, hub, paths, until } from "../support/site.js";
import { assertAccessible, MARKUP, PHONE } from "../web/fixture.js";
import { serveAdmin, stall } from "./served.js";

const ESCAPED = MARKUP.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

describe("the admin in Chromium", needs("chromium"), () => {
  let browser;
  before(async () => {
    browser = await launchChromium();
  });
  after(() => browser.close());

  /** Signs in at an address. Any script error, or breach of the page's policy, fails the test. */
  async function visit(t, address, token, options) {
    const page = await browser.newPage({ permissions: ["clipboard-read", "clipboard-write"], ...options });
    const complaints = [];
    page.setDefaultTimeout(15_000);
    page.on("pageerror", ({ message }) => complaints.push(message));
    page.on("console", (line) => /Security Policy|Trusted/.test(line.text()) && complaints.push(line.text()));
    t.after(() => page.close().then(() => assert.deepEqual(complaints, [])));
    const press = (name, within = page) => within.getByRole("button", { name, exact: true }).click();
    const tools = {
      page,
      press,
      confirm: (name) => press(name, page.getByRole("dialog")),
      follow: (name) => page.getByRole("link", { name, exact: true }).first().click(),
      fill: (label, text) => page.getByLabel(label, { exact: true }).fill(text),
      see: (text) => page.getByText(text).first().waitFor(),
    };
    await page.goto(address);
    await tools.fill("Admin token", token);
    await press("Sign in");
    return tools;
  }

  test("under a path prefix, an owner signs in, adds a site, watches it, copies its tag and deletes it", async (t) => {
    const server = { publicUrl: "http://localhost/search/" };
    const { url, token, site, freshdex } = await serveAdmin(t, hub(3), { crawled: false, server });
    const { page, press, confirm, follow, fill, see } = await visit(t, `${url}/search/admin/`, "wrong");
    const requested = [];
    page.on("request", (request) => requested.push(request.url()));
    await see("That is not the admin token.");
    await assertAccessible(page);
    await fill("Admin token", ` ${token} `);
    await press("Sign in");
    await fill("Start URL", "nonsense");
    await press("Add and crawl");
    await see("is not a web address");
    await assertAccessible(page);

    const gate = stall(site, "/p2");
    await fill("Start URL", site.url);
    await fill("Name (optional)", "Thé docs");
    await press("Add and crawl");
    await page.getByRole("link", { name: "/p1" }).waitFor();
    await assertAccessible(page);
    await press("Stop run");
    await see("Stopped before the end");
    gate.release();
    await press("Start run");
    await see(/^Fresh$/);
    await page.locator("canvas").nth(3).waitFor();

    await follow("Install");
    await press("Copy the widget tag");
    await see("Copied.");
    const tag = '<script src="http://localhost/search/widget.js" data-site="Thé docs" defer></script>';
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), tag);

    await follow("Settings");
    await press("Delete site");
    await fill("Type the site's name", "Thé docs");
    await confirm("Delete");
    await see("Add your first site");
    assert.deepEqual(await freshdex.sites(), []);
    assert.deepEqual(
      requested.filter((each) => !each.startsWith(`${url}/search/`)),
      [],
    );
    await freshdex.keys.admin({ renew: true });
    await page.reload();
    await page.getByLabel("Admin token").waitFor();
  });

  test("settings are previewed, applied and refused with a reason", async (t) => {
    const { url, token, idle, indexed, docs } = await serveAdmin(t, hub(2));
    const { page, press, confirm, fill, see } = await visit(t, `${url}/admin#site=docs&page=settings`, token);
    await fill("Depth", "deep");
    await press("Save");
    await see("depth: must be a whole number");
    await fill("Depth", "");
    await fill("Exclude", "/p1\n\n");
    await fill("Synonyms", "tv, television");
    await press("Preview");
    await see("1 removed");
    await assertAccessible(page);
    assert.equal((await indexed()).length, 3);
    await confirm("Save and apply");
    await see("Saved, and a run is applying it.");
    await until(async () => (await indexed()).length < 3);
    await idle();
    assert.deepEqual(await indexed(), ["/", "/p0"]);
    await fill("Depth", "4");
    await press("Save");
    await see("Search settings apply now");
    const { depth, exclude, search } = (await docs("/settings")).json.settings;
    assert.deepEqual([depth, exclude, search.synonyms], [4, ["/p1"], [["tv", "television"]]]);
  });

  test("a page is refetched and excluded from the inspector, and its text stays text", async (t) => {
    const { url, token, site, indexed } = await serveAdmin(t, hub(2));
    const { page, press, confirm, follow, see } = await visit(t, `${url}/admin#site=docs&page=inspect`, token, PHONE);
    await follow("/p0");
    site.routes["/p0"] = html(ESCAPED, `About word0x only.</p><p>New ${ESCAPED}`);
    await press("Refetch now");
    await see("1 updated");
    assert.equal(await page.locator("ins").last().textContent(), `New ${MARKUP}`);
    assert.equal(await page.locator("img").count(), 0);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    await assertAccessible(page);
    await press("Remove and exclude");
    await confirm("Remove");
    await see("Not in search");
    assert.deepEqual(await indexed(), ["/", "/p1"]);
  });

  test("reports page, approve, export and tune search, and every page is accessible", async (t) => {
    const { url, token, site, crawl, freshdex, find } = await serveAdmin(t, hub(60));
    for (const path of paths(55)) site.routes[path] = 410;
    await crawl();
    await freshdex.analytics.countQuery({ site: ["docs"], query: "=kettle", found: false });
    await freshdex.analytics.countQuery({ site: ["docs"], query: "teapot", found: false });
    const { page, press, confirm, follow, fill, see } = await visit(t, `${url}/admin`, token);
    const check = async (text) => see(text).then(() => assertAccessible(page));
    await check("Removals held");
    await follow("docs");
    await check("Run time");
    await follow("Review them");
    await press("Next");
    await check("/p54");
    await press("Approve all");
    await confirm("Approve");
    await see("Approved 55 held pages.");
    await follow("Not indexed");
    await check("Dead 55");
    await follow("Dead links");
    await check("Linked from");

    await follow("No results");
    await press("Synonym for teapot");
    await fill("The site's words for it", "word58x");
    await confirm("Add");
    await see("Searches for “teapot”");
    await press("Best bet for =kettle");
    await fill("Page to show first", "/p59");
    await confirm("Add");
    await check("Searches for “=kettle”");
    assert.deepEqual([await find("teapot"), await find("=kettle")], [["/p58"], ["/p59"]]);
    const [download] = await Promise.all([page.waitForEvent("download"), press("Export CSV")]);
    assert.equal(
      readFileSync(await download.path(), "utf8"),
      `\ufeff"query","count"\r\n"'=kettle",1\r\n"teapot",1\r\n`,
    );

    await follow("Settings");
    await check("What to crawl");
    await follow("Install");
    await check("Widget tag");
  });
});
