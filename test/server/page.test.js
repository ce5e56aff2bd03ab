import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { launchChromium, needs } from "../support/programs.js";
import { hit, KEY, serve } from "./fixture.js";

test("the page says when the index is empty, still filling or has no match", async (t) => {
  const text = async (sites, path) => (await fetch((await serve(t, sites)) + path)).text();
  const docs = { name: "docs", hits: [hit("green")] };
  assert.match(await text([], "/?q=tea"), /nothing to search yet/);
  assert.match(await text([{ ...docs, crawling: true }], "/"), /crawl is under way, with 1 page searchable/);
  assert.match(await text([docs], "/"), /1 page from docs/);
  assert.match(await text([docs], "/?q=nothing"), /No page matches/);
  assert.match(await text([docs], "/?q=tea&page=9"), /results end before this page/);
});

describe("the search page in Chromium", needs("chromium"), () => {
  let browser;
  before(async () => {
    browser = await launchChromium();
  });
  after(() => browser?.close());

  test("searches and turns pages without JavaScript, keeping the site and key", async (t) => {
    const section = { heading: "Steeping", anchor: "steep 100%" };
    const hits = Array.from({ length: 12 }, (_, number) => hit(`tea-${number}`, { section }));
    const url = await serve(t, [
      { name: "docs", hits: [hit("green")] },
      { name: "staff", private: true, hits },
    ]);
    const page = await browser.newPage({ javaScriptEnabled: false });
    await page.goto(`${url}/?site=staff&key=${KEY}`);
    await page.getByRole("searchbox").fill("tea & milk");
    await page.getByRole("button").click();
    await page.getByRole("link", { name: "Next" }).click();
    await page.getByText("Page 2 of 2").waitFor();

    assert.equal(new URL(page.url()).searchParams.get("q"), "tea & milk");
    assert.deepEqual(await page.locator("h2").allTextContents(), ["tea-10", "tea-11"]);
    assert.deepEqual(await page.locator("mark").allTextContents(), ["Tea", "Tea"]);
    const link = page.getByRole("link", { name: "Steeping" }).first();
    assert.equal(await link.getAttribute("href"), `${hits[10].url}#steep%20100%25`);
  });

  test("shows markup in crawled text and queries as text, styled and within a phone's width", async (t) => {
    const markup = `"'></title><b>bold</b>&amp;${"long".repeat(40)}`;
    const section = { heading: `${markup}!`, anchor: markup };
    const hits = [hit(markup, { snippet: markup, highlights: [[11, 14]], section })];
    const url = await serve(t, [{ name: markup, hits }]);
    const page = await browser.newPage({ viewport: { width: 320, height: 600 } });
    const complaints = [];
    page.on("console", (message) => complaints.push(message.text()));
    const response = await page.goto(`${url}/?${new URLSearchParams({ q: markup, site: markup, key: markup })}`);

    assert.match(response.headers()["content-security-policy"], /^default-src 'none'/);
    assert.deepEqual(complaints, []);
    assert.equal(await page.locator("b").count(), 0);
    assert.equal(await page.getByRole("searchbox").inputValue(), markup);
    assert.equal(await page.locator("h2").textContent(), markup);
    assert.deepEqual(await page.locator("li p").allTextContents(), [`› ${markup}!`, markup]);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
  });
});
