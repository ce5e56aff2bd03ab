import { filesUnder, folderBytes } from "../support/measure.js";
import { figure, megabytes, seconds, times } from "../support/report.js";

export const title = "from nothing to searchable";
export const sites = ["openjdk", "postgresql", "python"];

export async function run({ freshdex, peers, serve, target }) {
  const { startUrl } = await serve();
  const wget2 = await peers.wget2(startUrl);
  const pagefind = await peers.pagefind();
  const omindex = await peers.omindex();
  const crawl = await freshdex.run("crawl", startUrl);

  const mirrored = filesUnder(peers.mirror).filter((file) => file.endsWith(".html")).length;
  const speedUp = (wget2.seconds + pagefind.seconds) / crawl.seconds;
  const [dataBytes, xapianBytes] = [folderBytes(freshdex.data), folderBytes(peers.xapian)];
  figure("pages", `${crawl.output.added} (wget2: ${mirrored})`);
  figure("downloaded", `${megabytes(crawl.output.bytes)} (wget2: ${megabytes(folderBytes(peers.mirror))})`);
  figure("wget2 -r + Pagefind", `${seconds(wget2.seconds)} + ${seconds(pagefind.seconds)}`);
  figure("wget2 -r + omindex", `${seconds(wget2.seconds)} + ${seconds(omindex.seconds)}`);
  figure("Freshdex", seconds(crawl.seconds));
  figure("speed against wget2 + Pagefind", times(speedUp), target("at least 4x", speedUp >= 4));
  figure(
    "peak RSS",
    `${megabytes(crawl.rssBytes)} (Pagefind: ${megabytes(pagefind.rssBytes)})`,
    target("under 400 MB", crawl.rssBytes < 400e6),
  );
  figure("data folder", `${megabytes(dataBytes)} (Xapian: ${megabytes(xapianBytes)})`);
  figure("size against Xapian", times(dataBytes / xapianBytes), target("no larger", dataBytes <= xapianBytes));
}
