// A crawled site, the real server, and Chromium on the site's pages.
import assert from "node:assert/strict";
import { after, before } from "node:test";
import axe from "axe-core";
import { startServer } from "../../dist/server/server.js";
import { launchChromium } from "../support/programs.js";
import { paths, setUp } from "../support/site.js";

export const MARKUP = `"'></title><img src=x><b>bold</b>&amp;${"long".repeat(30)}`;
export const PHONE = { viewport: { width: 320, height: 600 } };

const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

function article(title, body, date = "2024-01-01") {
  return `<!doctype html><html lang="en"><title>${title}</title><meta property="article:published_time" content="${date}">
<main><h1>${title}</h1>${body}</main>`;
}

/** "tea" finds 12 pages in /green and 3 in /black, of which /black/2 is the newest. */
function routes() {
  const pages = {
    "/kettle": article(
      "Kettles",
      `<p>Steel lasts.</p><h2 id="scale 100%">Descaling</h2><p>Vinegar removes limescale.</p>`,
    ),
    "/markup": article(escaped(MARKUP), `<p>Hazard ${escaped(MARKUP)}</p>`),
  };
  for (const [index, path] of paths(12, "/green/").entries()) {
    pages[path] = article(`Green tea ${index}`, `<p>Steep this tea for ${index + 60} seconds.</p>`);
  }
  for (const [index, path] of paths(3, "/black/").entries()) {
    pages[path] = article(`Assam ${index}`, `<p>A malty tea, grade ${index}.</p>`, `2025-03-0${index + 1}`);
  }
  const links = Object.keys(pages).map((path) => `<a href="${path}">→</a>`);
  return { ...pages, "/": article("Home", `<nav>${links.join("")}</nav><p>Welcome.</p>`) };
}

/** Call it in a suite. The object is filled in before the suite's first test. */
export function useWorld() {
  const cleanUps = [];
  const world = {
    /** Opens a URL. `page.complaints` gathers its errors, and `page.events` what it reports to the server. */
    async visit(t, url, options = {}) {
      const page = await world.browser.newPage({ reducedMotion: "reduce", ...options });
      t.after(() => page.close());
      page.setDefaultTimeout(10_000);
      Object.assign(page, { complaints: [], events: [] });
      page.on("pageerror", (error) => page.complaints.push(error.message));
      page.on("console", (message) => {
        const isFault = /error|warning/.test(message.type()) && !message.location().url.endsWith("favicon.ico");
        if (isFault) page.complaints.push(message.text());
      });
      page.on("request", (request) => request.method() === "POST" && page.events.push(JSON.parse(request.postData())));
      await page.goto(url);
      return page;
    },
    /** Opens a page of the site that has the widget, under the strictest policy that admits it. */
    host(t, { body = "", script = "", root = 'lang="en"', query = "", server = world.url, ...options } = {}) {
      const { origin } = new URL(server);
      const policy = `default-src 'none'; script-src ${origin}; connect-src ${origin}; style-src 'self'; require-trusted-types-for 'script'`;
      world.site.routes[`/host${query}`] = {
        headers: { "content-security-policy": policy },
        body: `<!doctype html><html ${root}><meta charset="utf-8"><title>Host</title>
<script src="${server}/widget.js" defer ${script}></script><main><h1>Host</h1>${body}</main>`,
      };
      return world.visit(t, `${world.site.origin}/host${query}`, options);
    },
  };
  before(async () => {
    const { site, freshdex, crawl } = await setUp({ after: (cleanUp) => cleanUps.push(cleanUp) }, routes());
    await crawl({ site: "teas" });
    const server = await startServer(freshdex, { port: 0, host: "127.0.0.1" });
    const browser = await launchChromium();
    cleanUps.push(server.close, () => browser.close());
    Object.assign(world, { site, freshdex, browser, url: server.url });
  });
  after(async () => {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  });
  return world;
}

/** In both colour schemes. */
export async function assertAccessible(page) {
  await page.evaluate(`void (window.axe || (() => { ${axe.source} })())`);
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
    assert.deepEqual(
      violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
      [],
    );
  }
}

/** Has the server's answer to a search changed, delayed or replaced by `intercept(route, query)`. */
export function interceptSearch(page, intercept) {
  return page.route("**/api/search?*", (route) =>
    intercept(route, new URL(route.request().url()).searchParams.get("q")),
  );
}

export const styleOf = (locator, name) => locator.evaluate((node, name) => getComputedStyle(node)[name], name);
export const isFocused = (locator) => locator.evaluate((node) => node.matches(":focus"));
