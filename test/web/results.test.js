import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { needs } from "../support/programs.js";
import { assertAccessible, interceptSearch, isFocused, MARKUP, PHONE, useWorld } from "./fixture.js";

const body = "<freshdex-search></freshdex-search>";
const summary = (page, name) => page.getByRole("heading", { name, exact: true }).waitFor();
const follow = (page, name) => page.getByRole("link", { name, exact: true }).click();

describe("the results page", needs("chromium"), () => {
  const world = useWorld();

  const faces = {
    "in a site's page": (t) => world.host(t, { body, query: "?site=teas" }),
    "at /": (t) => world.visit(t, `${world.url}/?site=teas`),
    "at / without JavaScript": (t) => world.visit(t, `${world.url}/?site=teas`, { javaScriptEnabled: false }),
  };
  for (const [where, visit] of Object.entries(faces)) {
    test(`${where}, it mends spelling, pages, sorts and filters, all in the URL`, async (t) => {
      const page = await visit(t);
      const box = page.getByRole("searchbox");
      await box.fill("vinegra");
      await box.press("Enter");
      await follow(page, "vinegar");
      await page.locator(".spelling").waitFor({ state: "detached" });
      assert.equal(await box.inputValue(), "vinegar");
      assert.equal(await page.locator(".hit").getAttribute("href"), `${world.site.origin}/kettle#scale%20100%25`);

      await box.fill("tea");
      await box.press("Enter");
      await follow(page, "Next");
      await page.getByText("Page 2 of 2").waitFor();
      assert.equal(await page.locator(".hit").count(), 5);
      await follow(page, "Newest");
      await page.getByText("Page 1 of 2").waitFor();
      assert.equal(await page.locator(".title").first().textContent(), "Assam 2");
      await follow(page, "black 3");
      await summary(page, "3 results");
      assert.equal(new URL(page.url()).search, "?site=teas&q=tea&filter=section%3Ablack&sort=date");

      await page.goBack();
      await summary(page, "15 results");
      assert.deepEqual(page.complaints, []);
    });
  }

  test("is accessible in every state, wide and narrow", async (t) => {
    for (const options of [{}, PHONE]) {
      const page = await world.visit(t, world.url, options);
      await assertAccessible(page);
      await page.getByRole("searchbox").fill("tea");
      await follow(page, "green 12");
      await summary(page, "12 results");
      await assertAccessible(page);
      await page.getByRole("searchbox").fill("zzzz");
      await page.getByText("Try fewer").waitFor();
      await assertAccessible(page);
      await interceptSearch(page, (route) => route.abort());
      await page.getByRole("searchbox").fill("assam");
      await page.getByText("Try again").waitFor();
      await assertAccessible(page);
    }
  });

  test("makes one step in the history of a run of typing, and keeps the keyboard's place", async (t) => {
    const page = await world.host(t, { body, query: "?q=limescale" });
    await summary(page, "1 result");
    await page.keyboard.press("Control+k");
    await page.keyboard.type("tea", { delay: 60 });
    await summary(page, "15 results");
    await page.keyboard.press("ArrowDown");
    assert.equal(await isFocused(page.locator(".hit").first()), true);
    await page.getByRole("link", { name: "black 3" }).press("Enter");
    await summary(page, "3 results");
    assert.equal(await isFocused(page.getByRole("link", { name: "black 3" })), true);
    await page.goBack();
    await page.goBack();
    await summary(page, "1 result");
    assert.equal(await page.getByRole("searchbox").inputValue(), "limescale");
  });

  test("offers no other value of a filter that the owner has fixed", async (t) => {
    const page = await world.host(t, { body, script: 'data-filter="section:black"', query: "?q=tea" });
    await summary(page, "3 results");
    assert.equal(await page.getByRole("link", { name: "green" }).count(), 0);
  });

  test("takes over the server's page without searching again or losing what was typed meanwhile", async (t) => {
    const page = await world.visit(t, "about:blank");
    const asked = [];
    await interceptSearch(page, (route, query) => asked.push(query) && route.continue());
    await page.goto(`${world.url}/?q=tea`);
    await page.route("**/widget.js?*", async (route) => {
      await page.getByRole("searchbox").fill("assam");
      await route.continue();
    });
    await page.reload();
    await summary(page, "3 results");
    assert.deepEqual(asked, ["assam"]);
    assert.equal(await isFocused(page.getByRole("searchbox")), true);
    assert.equal(await page.title(), "assam – Search");
  });

  for (const javaScriptEnabled of [true, false]) {
    test(`shows markup as text within a phone's width, ${javaScriptEnabled ? "with" : "without"} JavaScript`, async (t) => {
      const search = new URLSearchParams({ q: "hazard", [MARKUP]: MARKUP, key: MARKUP });
      const page = await world.visit(t, `${world.url}/?${search}`, { ...PHONE, javaScriptEnabled });
      const assertText = async () => {
        assert.equal(await page.locator("b, img").count(), 0);
        assert.ok((await page.locator("html").evaluate((root) => root.scrollWidth)) <= 320);
      };
      assert.equal(await page.locator(".title").textContent(), MARKUP);
      await assertText();
      await page.goto(`${world.url}/?${new URLSearchParams({ q: MARKUP, filter: `section:${MARKUP}` })}`);
      assert.equal(await page.getByRole("searchbox").inputValue(), MARKUP);
      await assertText();
      assert.deepEqual(page.complaints, []);
    });
  }
});
