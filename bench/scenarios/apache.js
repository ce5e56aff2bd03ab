import { startApache } from "../../test/real-servers/web-servers.js";
import { loggedCrawl, reportUnchanged } from "../support/recrawl.js";
import { figure } from "../support/report.js";

export const title = "304s still come when mod_deflate alters every ETag";
export const sites = ["openjdk"];

export async function run({ copySite, freshdex, serve, target }) {
  const server = await serve(copySite(), startApache);
  const first = await loggedCrawl(freshdex, server);
  const pages = first.output.added;
  figure("gzipped answers in the first crawl", first.gzipped, {
    text: `all ${pages} pages`,
    met: first.gzipped >= pages,
  });
  reportUnchanged(first, [await loggedCrawl(freshdex, server)], target);
}
