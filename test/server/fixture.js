import { UsageError } from "../../dist/errors.js";
import { startServer } from "../../dist/server/server.js";

export const KEY = "key-for-staff";

export function hit(path, fields = {}) {
  const snippet = "Tea is steeped in hot water.";
  return { url: `http://127.0.0.1:1/${path}`, title: path, snippet, highlights: [[0, 3]], section: null, ...fields };
}

/**
 * The real server over a scripted library, for states that a crawl cannot hold still or make on demand. Each site is
 * `{ name, hits, private?, crawling? }`, and all its hits match any query but "nothing".
 */
export function backendOf(sites) {
  return {
    sites: async () => sites.map((site) => ({ private: false, crawling: false, pages: site.hits.length, ...site })),
    keys: { allows: async (key, use, site) => key === KEY && use === "search" && site === "staff" },
    async search(query, { site, limit = 10, offset = 0 }) {
      if (limit < 1) throw new UsageError("limit: give at least 1.");
      const hits = query === "nothing" ? [] : sites.flatMap((each) => (site.includes(each.name) ? each.hits : []));
      return { query, total: hits.length, hits: hits.slice(offset, offset + limit) };
    },
  };
}

export async function serve(t, sites) {
  const server = await startServer(backendOf(sites), { port: 0, host: "127.0.0.1" });
  t.after(() => server.close());
  return server.url;
}
