// The adaptive policy against three others, on a fake clock. Every policy has the same edits and the same budget.
import { afterChange, chooseRevisits, UNTRIED } from "../../dist/freshness/adaptive.js";
import { figure, times } from "../support/report.js";

export const title = "10,000 pages with Poisson edits at log-normal rates, 2,000 requests a day";

const DAY_MS = 86_400_000;
const [PAGES, REQUESTS_PER_DAY, LEARN_DAYS, END_DAY] = [10_000, 2_000, 90, 180];
const RUNS_PER_DAY = 16;
const SEEDS = [11, 12, 13];

function generator(seed) {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    const again = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return (((again ^ (again >>> 15)) >>> 0) + 0.5) / 2 ** 32;
  };
}

function makeSite(seed) {
  const random = generator(seed);
  return Array.from({ length: PAGES }, () => {
    const normal = Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
    const rate = Math.exp(2 * normal) / 30;
    const editDays = [];
    const wait = () => -Math.log(random()) / rate;
    for (let day = wait(); day < END_DAY; day += wait()) editDays.push(day);
    return { rate, editDays };
  });
}

const top = (pages, budget, score) =>
  pages
    .map((page) => [score(page), page])
    .sort(([a], [b]) => b - a)
    .slice(0, budget)
    .map(([, page]) => page);

/** `choose` picks this run's pages; `learn` hears what each request found. */
const POLICIES = {
  "round-robin": { choose: (pages, budget) => top(pages, budget, ({ checkedAt }) => -checkedAt) },
  "Nutch's rule": {
    // Its intervals ask for more or fewer requests than there are, so the most overdue, in proportion, go first.
    choose: (pages, budget, now) => top(pages, budget, ({ checkedAt, intervalMs }) => (now - checkedAt) / intervalMs),
    learn(page, changed) {
      page.intervalMs = Math.min(365 * DAY_MS, Math.max(60_000, page.intervalMs * (changed ? 0.8 : 1.4)));
    },
  },
  Freshdex: {
    choose: (pages, budget, now) => chooseRevisits(pages, budget, UNTRIED, now),
    learn: (page, changed, now) => changed && Object.assign(page, afterChange(page, now)),
  },
  "oracle that knows the rates": {
    choose: (pages, budget, now) => top(pages, budget, ({ rate, checkedAt }) => rate * (now - checkedAt) ** 2),
  },
};

/** Mean days from an edit in the measured period to the request that finds it, or to the end. */
function meanDelay(site, { choose, learn }) {
  const known = { checkedAt: 0, watchedSince: 0, edits: 0, finds: 0, depth: 2, lastmod: null };
  const intervalMs = (PAGES / REQUESTS_PER_DAY) * DAY_MS;
  const pages = site.map((page) => Object.assign({ found: 0, intervalMs }, page, known));
  let [delay, edits] = [0, 0];
  const find = (page, day) => {
    const before = page.found;
    for (; page.editDays[page.found] <= day; page.found++) {
      if (page.editDays[page.found] < LEARN_DAYS) continue;
      delay += day - page.editDays[page.found];
      edits++;
    }
    return page.found > before;
  };
  for (let step = 1; step <= END_DAY * RUNS_PER_DAY; step++) {
    const now = (step / RUNS_PER_DAY) * DAY_MS;
    for (const page of choose(pages, REQUESTS_PER_DAY / RUNS_PER_DAY, now)) {
      const changed = find(page, now / DAY_MS);
      learn?.(page, changed, now);
      page.checkedAt = now;
    }
  }
  for (const page of pages) find(page, END_DAY);
  return delay / edits;
}

export async function run() {
  const sites = SEEDS.map(makeSite);
  const delays = {};
  for (const [name, policy] of Object.entries(POLICIES)) {
    delays[name] = sites.reduce((sum, site) => sum + meanDelay(site, policy), 0) / sites.length;
    figure(`mean delay, ${name}`, `${delays[name].toFixed(3)} days`);
  }
  const against = (name) => delays.Freshdex / delays[name];
  figure("against round-robin", times(against("round-robin")), {
    text: "at most 0.5x",
    met: against("round-robin") <= 0.5,
  });
  figure("against Nutch's rule", times(against("Nutch's rule")), {
    text: "below 1x",
    met: against("Nutch's rule") < 1,
  });
  figure("against the oracle", times(against("oracle that knows the rates")));
}
