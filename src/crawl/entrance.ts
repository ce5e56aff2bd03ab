// The start URLs: where they lead, and whether the site is there at all.

import { LIMITS } from "../limits.js";
import { folderOf, type Home, homeOf, Scope } from "../site/scope.js";
import type { SiteSettings } from "../site/settings.js";
import { looksLikeSignIn, originOf, pathOf } from "../site/url.js";
import type { SiteMemory } from "../store/sites.js";
import type { Run } from "./context.js";
import type { Node } from "./graph.js";
import { interpret, type Observation, planFor, type Reply, request } from "./observe.js";
import { storedEntrance } from "./reach.js";

export interface Obstacle {
  kind: "down" | "missing" | "refused" | "disallowed" | "moved";
  start: Node;
  /** What the URL did. */
  reason: string;
}

export interface Entrance {
  /** Where the walk begins. */
  starts: Node[];
  /** The answers of the start URLs that work and of their redirects, so that none is asked for twice. */
  observed: Map<Node, Observation>;
  obstacles: Obstacle[];
}

type Step = { node: Node; reply: Reply };

const OBSTACLE_OF: Partial<Record<(Reply | Observation)["kind"], Obstacle["kind"]>> = {
  failure: "down",
  missing: "missing",
  withdrawn: "missing",
  unreadable: "missing",
  refused: "refused",
  disallowed: "disallowed",
};

const DIAGNOSES: Record<Obstacle["kind"], string> = {
  down: "The site cannot be reached",
  missing: "The start URL is missing",
  refused: "The crawler is blocked",
  disallowed: "The crawler is blocked",
  moved: "The start URL leads out of the site",
};

export function describeObstacle({ kind, start, reason }: Obstacle): string {
  return `${DIAGNOSES[kind]}: ${start.url}: ${reason}.`;
}

export function scopeOf(settings: SiteSettings, { homes = {} }: SiteMemory): Scope {
  return new Scope(
    settings,
    settings.startUrls.flatMap((url) => homes[url] ?? []),
  );
}

/** Until a start URL has a home it may move to any origin; from then on, only to the ones it did then. */
function mayEnter(run: Run, start: string, home: Home | undefined, target: string): boolean {
  if (home && !run.scope.excludes(target)) return true;
  const origin = originOf(target);
  if (home && origin !== home.origin && !home.via.includes(origin)) return false;
  if (origin !== originOf(start) && looksLikeSignIn(target) && !looksLikeSignIn(start)) return false;
  if (pathOf(target).startsWith(home?.folder ?? folderOf(start))) return true;
  return !new Scope(run.settings, [homeOf([start, target])]).excludes(target);
}

async function followChain(run: Run, start: Node, home: Home | undefined): Promise<Step[] | Obstacle> {
  const steps: Step[] = [];
  for (let node = start; steps.length <= LIMITS.redirects; ) {
    run.entrance.add(node);
    node.distance = 0;
    await run.robots.load(originOf(node.url));
    const reply = await request(run, node, planFor(run, node).action === "conditional");
    steps.push({ node, reply });
    if (reply.kind !== "redirect") return steps;
    if (!mayEnter(run, start.url, home, reply.target)) {
      return looksLikeSignIn(reply.target)
        ? { kind: "refused", start, reason: `it redirects to the sign-in page ${reply.target}` }
        : { kind: "moved", start, reason: `it redirects to ${reply.target}. To index that, make it the start URL` };
    }
    await run.graph.fetchUrls([reply.target]);
    node = run.graph.intern(reply.target);
  }
  return { kind: "down", start, reason: `it redirects more than the limit of ${LIMITS.redirects} times` };
}

function obstacleIn(start: Node, node: Node, seen: Reply | Observation): Obstacle | null {
  const kind = OBSTACLE_OF[seen.kind];
  if (!kind || !("reason" in seen)) return null;
  return { kind, start, reason: node === start ? seen.reason : `it leads to ${node.url}, and ${seen.reason}` };
}

/** Requests the start URLs, and fixes the site's scope by where they first lead. Records nothing about any page. */
export async function enter(run: Run): Promise<Entrance> {
  const { settings, ledger } = run;
  const known = ledger.memory.homes ?? {};
  const homes = { ...known };
  const chains = new Map<Node, Step[]>();
  const entrance: Entrance = { starts: [], observed: new Map(), obstacles: [] };

  for (const url of new Set(settings.startUrls)) {
    const start = run.graph.intern(url);
    const chain = await followChain(run, start, known[url]);
    const last = "kind" in chain ? undefined : chain.at(-1);
    const obstacle = "kind" in chain ? chain : last && obstacleIn(start, last.node, last.reply);
    if (obstacle) entrance.obstacles.push(obstacle);
    else if (!("kind" in chain)) {
      chains.set(start, chain);
      homes[url] ??= homeOf(chain.map(({ node }) => node.url));
    }
  }

  // What is read from a page depends on the scope, so the pages are read only once every home is known.
  run.scope = scopeOf(settings, { homes });
  for (const origin of run.scope.origins) await run.robots.load(origin);
  for (const [start, chain] of chains) {
    const observed = await Promise.all(
      chain.map(async ({ node, reply }) => [node, await interpret(run, node, reply)] as const),
    );
    const obstacle = observed.map(([node, seen]) => obstacleIn(start, node, seen)).at(-1);
    if (!obstacle) for (const [node, seen] of observed) entrance.observed.set(node, seen);
    else {
      entrance.obstacles.push(obstacle);
      if (!known[start.url]) delete homes[start.url];
    }
  }
  ledger.memory.homes = Object.fromEntries(Object.entries(homes).filter(([url]) => settings.startUrls.includes(url)));
  return { ...entrance, starts: [...entrance.observed.keys()] };
}

/** For a run that requests nothing but robots.txt: the start URLs as they were stored. */
export async function enterStored(run: Run): Promise<Entrance> {
  const obstacles: Obstacle[] = [];
  for (const node of storedEntrance(run)) {
    node.distance = 0;
    run.entrance.add(node);
  }
  for (const origin of run.scope.origins) {
    await run.robots.load(origin);
    const start = [...run.entrance].find(({ url }) => originOf(url) === origin);
    const ruling = start && run.robots.ruling(start.url);
    if (start && ruling?.kind === "failure") obstacles.push({ kind: "down", start, reason: ruling.reason });
  }
  return { starts: [...run.entrance], observed: new Map(), obstacles };
}
