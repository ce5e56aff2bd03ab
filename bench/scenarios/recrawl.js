import { median } from "../support/measure.js";
import { loggedCrawl, reportUnchanged } from "../support/recrawl.js";
import { figure, seconds, times } from "../support/report.js";

export const title = "nothing has changed";
export const sites = ["openjdk", "postgresql", "python"];

export async function run({ freshdex, peers, runs, serve, target }) {
  const server = await serve();
  await peers.wget2(server.startUrl, "-N");
  await peers.omindex();
  const first = await loggedCrawl(freshdex, server);

  // Taking turns spreads any drift in the machine's speed over both sides.
  const rounds = [];
  for (let round = 0; round < runs; round++) {
    const wget2 = await peers.wget2(server.startUrl, "-N");
    const peerRequests = (await server.takeResponses()).length;
    rounds.push({ wget2, peerRequests, omindex: await peers.omindex(), recrawl: await loggedCrawl(freshdex, server) });
  }

  const [wget2, omindex, recrawl] = ["wget2", "omindex", "recrawl"].map((name) =>
    median(rounds.map((round) => round[name].seconds)),
  );
  const speedUp = (wget2 + omindex) / recrawl;
  figure(
    `wget2 -r -N + omindex, median of ${runs}`,
    `${seconds(wget2)} + ${seconds(omindex)} (${rounds[0].peerRequests} requests)`,
  );
  figure(`Freshdex, median of ${runs}`, seconds(recrawl));
  figure("speed against wget2 + omindex", times(speedUp), target("at least 2x", speedUp >= 2));
  reportUnchanged(
    first,
    rounds.map((round) => round.recrawl),
    target,
  );
}
