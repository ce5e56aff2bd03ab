import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { describe, test } from "node:test";
import { needs } from "../support/programs.js";
import { until } from "../support/site.js";
import { assertAccessible, interceptSearch, isFocused, MARKUP, PHONE, styleOf, useWorld } from "./fixture.js";

describe("the search dialog", needs("chromium"), () => {
  const world = useWorld();

  async function opened(t, options) {
    const page = await world.host(t, options);
    await page.keyboard.press("Control+k");
    return { page, box: page.getByRole("combobox"), hits: page.locator(".hit") };
  }
  const announced = (page, text) => page.getByRole("status").getByText(text).waitFor({ state: "attached" });

  test("is accessible in every state, under a strict CSP", async (t) => {
    const page = await world.host(t);
    await assertAccessible(page);
    await page.getByRole("button", { name: "Search" }).click();
    await assertAccessible(page);
    for (const [query, said] of [
      ["tea", "15 results"],
      ["zzzz", "No results for “zzzz”"],
      ["vinegra", "Did you mean vinegar?"],
    ]) {
      await page.getByRole("combobox").fill(query);
      await announced(page, said);
      await assertAccessible(page);
    }
    assert.deepEqual(page.complaints, []);
    await interceptSearch(page, (route) => route.abort());
    await page.getByRole("combobox").fill("assam");
    await announced(page, "Search is unavailable");
    await assertAccessible(page);
    await page.unrouteAll();
    await page.getByRole("button", { name: "Try again" }).click();
    await announced(page, "3 results");
  });

  test("is worked by keyboard, and gives the focus back to the page's own trigger", async (t) => {
    const page = await world.host(t, { body: "<button data-freshdex-open>Find</button>" });
    assert.equal(await page.getByRole("button").count(), 1);
    await page.evaluate(() => addEventListener("keydown", (event) => event.key === "t" && event.preventDefault()));
    await page.getByRole("button").press("Enter");
    await page.keyboard.type("tea");
    await announced(page, "15 results");
    await page.keyboard.press("ArrowUp");
    await page.keyboard.press("Enter");
    await page.locator(".hit").nth(14).waitFor();
    await page.keyboard.press("ArrowDown");
    const active = await page.getByRole("combobox").getAttribute("aria-activedescendant");
    assert.equal(await page.getByRole("option").nth(11).getAttribute("id"), active);
    assert.equal(await page.getByRole("option", { selected: true }).getAttribute("id"), active);
    await page.keyboard.press("Escape");
    assert.equal(await isFocused(page.getByRole("button", { name: "Find" })), true);
  });

  test("an Enter ahead of the results opens the section they lead to, and only the whole query is counted", async (t) => {
    const { page, box, hits } = await opened(t);
    await box.fill("tea");
    await hits.first().waitFor();
    await box.fill("limescale");
    await box.press("Enter");
    await page.waitForURL(`${world.site.origin}/kettle#scale%20100%25`);
    const report = await until(async () => {
      const counted = await world.freshdex.analytics.report();
      return counted.clicks.length > 0 && counted.queries.some(({ query }) => query === "limescale") && counted;
    });
    assert.deepEqual(report.clicks, [{ url: `${world.site.origin}/kettle`, count: 1 }]);
    assert.deepEqual(
      page.events.map(({ type, query }) => `${type} ${query}`),
      ["query limescale", "click limescale"],
    );
  });

  test("keeps its hits while it waits, and never shows a late answer over a newer one", async (t) => {
    const { page, box, hits } = await opened(t);
    await box.fill("limescale");
    await hits.first().waitFor();
    let held;
    await interceptSearch(page, (route, query) => {
      if (query === "green") held = route;
      else route.continue();
    });
    await box.fill("green");
    await until(() => held);
    assert.equal(await hits.count(), 1);
    await box.fill("assam");
    await hits.nth(2).waitFor();
    await Promise.all([page.waitForEvent("requestfinished"), held.continue()]);
    await until(() => page.events.length > 0);
    assert.equal(await hits.count(), 3);
    assert.deepEqual(page.events, [{ type: "query", query: "assam", total: 3, site: [] }]);
  });

  test("waits out a rate limit by itself", async (t) => {
    const { page, box, hits } = await opened(t);
    const headers = { "access-control-allow-origin": "*", "retry-after": "1" };
    await page.route("**/api/search?*", (route) => route.fulfill({ status: 429, headers }), { times: 1 });
    await box.fill("assam");
    await page.locator(".headline", { hasText: "Too many searches" }).waitFor();
    await hits.nth(2).waitFor();
    assert.equal(await hits.count(), 3);
  });

  test("leaves an input method its keys and its half-made characters", async (t) => {
    const { page, box, hits } = await opened(t);
    await box.fill("tea");
    await hits.first().waitFor();
    const asked = [];
    page.on(
      "request",
      (request) => request.method() === "GET" && asked.push(new URL(request.url()).searchParams.get("q")),
    );
    const devtools = await page.context().newCDPSession(page);
    await devtools.send("Input.imeSetComposition", { text: "ちゃ", selectionStart: 2, selectionEnd: 2 });
    await box.dispatchEvent("keydown", { key: "Enter", isComposing: true });
    await announced(page, "15 results");
    await devtools.send("Input.insertText", { text: "茶" });
    await until(() => asked.length > 0);
    assert.deepEqual(asked, ["tea茶"]);
  });

  test("shows markup as text and links to no javascript: URL, within a phone's width", async (t) => {
    const { page, box, hits } = await opened(t, PHONE);
    await interceptSearch(page, async (route) => {
      const response = await route.fetch();
      const json = await response.json();
      json.hits[0].url = "javascript:alert(1)//https://example.com/";
      await route.fulfill({ response, json });
    });
    await box.fill("hazard");
    assert.equal(await hits.locator(".title").textContent(), MARKUP);
    assert.equal(await hits.getAttribute("href"), null);
    assert.equal(await page.locator("b, img").count(), 0);
    assert.equal(await page.getByRole("listbox").evaluate((list) => list.scrollWidth), 320);
    assert.deepEqual(await page.getByRole("dialog").boundingBox(), { x: 0, y: 0, ...PHONE.viewport });
    await assertAccessible(page);
  });

  test("takes the page's language and direction, and the owner's strings over both", async (t) => {
    const { page, box } = await opened(t, { root: 'lang="ar-EG" dir="rtl"', script: 'data-text-none-hint="Hint"' });
    assert.equal(await box.getAttribute("placeholder"), "ابحث في هذا الموقع");
    assert.equal(await styleOf(box, "direction"), "rtl");
    await box.fill("zzzz");
    await page.getByText("Hint").waitFor();
    await page.evaluate(() => freshdex.configure({ strings: { placeholder: "Mine" } }) ?? freshdex.open());
    assert.equal(await box.getAttribute("placeholder"), "Mine");
  });

  test("is themed by properties and parts, and by nothing else of the page's CSS", async (t) => {
    const css = `html { font-size: 8px } * { color: red !important; letter-spacing: 9px; text-transform: uppercase }
:root { --freshdex-accent: rgb(255, 200, 0) } ::part(snippet) { font-style: italic }`;
    world.site.routes["/host.css"] = { type: "text/css", body: css };
    const { page, box } = await opened(t, {
      body: '<link rel="stylesheet" href="/host.css">',
      script: 'data-theme="dark"',
    });
    await box.fill("limescale");
    assert.equal(await styleOf(page.locator("mark"), "color"), "rgb(255, 200, 0)");
    assert.equal(await styleOf(page.locator(".snippet"), "fontStyle"), "italic");
    const styles = ["color", "fontSize", "letterSpacing", "textTransform"].map((name) =>
      styleOf(page.getByRole("dialog"), name),
    );
    assert.deepEqual(await Promise.all(styles), ["rgb(232, 236, 234)", "16px", "normal", "none"]);
  });

  test("draws a hit from a template, or from a function whose strings stay text", async (t) => {
    const body = `<template data-freshdex-result><em data-field="title"></em> in <span data-field="section"></span>
<img data-field="image" alt=""></template>`;
    const { page, box, hits } = await opened(t, { body });
    await box.fill("assam 2");
    assert.equal((await hits.first().textContent()).trim(), "Assam 2 in black");
    assert.equal(await page.locator("img").count(), 0);
    await page.evaluate(() => freshdex.configure({ result: (hit) => hit.title }) ?? freshdex.open("hazard"));
    assert.equal(await hits.textContent(), MARKUP);
  });

  test("finds the API beside its own script, under a proxy's path prefix", async (t) => {
    const proxy = createServer((incoming, outgoing) => {
      if (!incoming.url.startsWith("/find/")) return outgoing.writeHead(404).end();
      const forward = request(world.url + incoming.url.slice(5), {
        method: incoming.method,
        headers: incoming.headers,
      });
      incoming
        .pipe(forward)
        .on("response", (answer) => answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)));
    });
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    t.after(() => proxy.close().closeAllConnections());
    const server = `http://127.0.0.1:${proxy.address().port}/find`;
    const { page, box, hits } = await opened(t, { server, script: 'data-site="teas" data-filter="section:black"' });
    await box.fill("tea");
    await announced(page, "3 results");
    assert.equal(await hits.count(), 3);

    await page.goto(`${server}/?q=tea`);
    await page.getByRole("searchbox").fill("limescale");
    await announced(page, "1 result");
    assert.deepEqual(page.complaints, []);
  });
});
