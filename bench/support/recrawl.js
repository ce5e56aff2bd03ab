import { exactly, figure, percent } from "./report.js";

const sum = (values) => values.reduce((total, value) => total + value, 0);

/** Crawls once and returns the measured run with what the server's log says of it. */
export async function loggedCrawl(freshdex, server) {
  await server.takeResponses();
  const crawl = await freshdex.run("crawl", server.startUrl);
  const responses = await server.takeResponses();
  return {
    ...crawl,
    requests: responses.length,
    sentBytes: sum(responses.map((response) => response.bytes)),
    gzipped: responses.filter((response) => response.gzipped).length,
    notModified: responses.filter((response) => response.status === 304).length,
    indexVersion: await freshdex.indexVersion(),
  };
}

/** Prints what recrawls of an unchanged site cost, taking the worst of them. */
export function reportUnchanged(first, recrawls, target) {
  const worst = recrawls.reduce((a, b) => (b.sentBytes > a.sentBytes ? b : a));
  const share = worst.sentBytes / first.sentBytes;
  const pages = first.output.added;
  const changes = sum(recrawls.map(({ output }) => output.added + output.updated + output.removed));
  const untouched =
    first.indexVersion !== undefined && recrawls.every((run) => run.indexVersion === first.indexVersion);
  figure("304s", `${worst.notModified} of ${worst.requests} requests`, {
    text: `all ${pages} pages`,
    met: worst.notModified >= pages,
  });
  figure("share of the first crawl's bytes", percent(share), target("at most 2%", share <= 0.02));
  exactly("pages reported as changed", changes, 0);
  exactly("index", untouched ? "not written" : "written", "not written");
}
