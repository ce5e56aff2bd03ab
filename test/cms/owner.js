import { cli, scratch } from "../support/site.js";

/** The command line with default settings, in a folder of its own. URLs come back as decoded paths. */
export function ownerOf(site) {
  const folder = scratch();
  const pathOf = (url) => decodeURI(url.replace(site.origin, ""));
  return {
    crawl: async () => (await cli(folder, ["crawl", site.url, "--json"])).json(),
    async find(query) {
      const { hits } = (await cli(folder, ["search", query, "--limit", "100", "--json"])).json();
      return hits.map(({ url }) => pathOf(url));
    },
    async pages() {
      const lines = (await cli(folder, ["export"])).stdout.split("\n").filter(Boolean);
      return lines.map((line) => JSON.parse(line)).map((page) => ({ ...page, path: pathOf(page.url) }));
    },
  };
}

export const changes = ({ outcome, added, updated, removed, held }) => ({ outcome, added, updated, removed, held });
export const NO_CHANGES = { outcome: "complete", added: 0, updated: 0, removed: 0, held: 0 };
