// A crawled site named "docs" behind the real server, and a client that has the admin token.
import { listen } from "../server/served.js";
import { setUp, until } from "../support/site.js";

export async function serveAdmin(t, routes, { flags, server, crawled = true, ...options } = {}) {
  const world = await setUp(t, routes, options);
  if (crawled) await world.crawl({ site: "docs", ...flags });
  const { url, ask } = await listen(t, world.freshdex, server);
  const token = await world.freshdex.keys.admin();
  const sites = (path, request) => ask(`/api/admin/sites${path}`, { authorization: `Bearer ${token}`, ...request });
  const docs = (path, request) => sites(`/docs${path}`, request);
  return {
    ...world,
    url,
    ask,
    token,
    sites,
    docs,
    idle: () => until(async () => !(await docs("")).json.crawling),
    inspect: async (path) => (await docs(`/inspect?url=${encodeURIComponent(path)}`)).json,
    /** Every row of a report, read two at a time, with the site's origin left out. */
    async rows(report, query = "") {
      const rows = [];
      for (let after = ""; after !== null; ) {
        const { text } = await docs(`/reports/${report}?limit=2&after=${encodeURIComponent(after)}&${query}`);
        const table = JSON.parse(text.replaceAll(world.site.origin, ""));
        rows.push(...table.rows);
        after = table.next;
      }
      return rows;
    },
  };
}

/** Makes a page keep its requests waiting. Resolves `reached` at the first, and answers all once `release` is called. */
export function stall(site, path) {
  const route = site.routes[path];
  const gate = {};
  const released = new Promise((resolve) => Object.assign(gate, { release: resolve }));
  gate.reached = new Promise((resolve) => {
    site.routes[path] = () => {
      resolve();
      return released.then(() => route);
    };
  });
  return gate;
}
