// Why does a recrawl of this site cost what it does? Needs no index, and stores nothing.

import { createFetcher } from "../../fetch/fetcher.js";
import { admitted, networkOf } from "../../fetch/sign-in/access.js";
import { type Diagnosis, diagnose } from "../../freshness/diagnosis.js";
import { plural } from "../../plural.js";
import type { KnownSite } from "../directory.js";
import { advise, type Finding } from "./advice.js";
import { explore, type Group } from "./explore.js";
import { type DoctorFlags, patientOf } from "./patient.js";
import { samplePage } from "./sample.js";
import { Visitor } from "./visitor.js";

export interface DoctorOptions extends DoctorFlags {
  signal?: AbortSignal;
}

/** What a recrawl downloads when nothing has changed: estimates, in decompressed bytes. */
export interface RecrawlCost extends Pick<Diagnosis, "bytes" | "pagesAgain" | "bytesAgain"> {
  pages: number;
}

export interface GroupReport extends RecrawlCost {
  pattern: string;
  sampled: number;
  verdict: Diagnosis["verdict"];
  findings: Finding[];
}

export interface DoctorReport extends RecrawlCost {
  /** Where the start URL led. */
  url: string;
  message: string;
  /** The largest first. */
  groups: GroupReport[];
  /** Groups of which no page was sampled. The estimates leave them out. */
  unsampled: { pattern: string; pages: number }[];
  /** Every URL found was visited, so the counts are those of the whole site. */
  complete: boolean;
  requests: number;
}

const SAMPLES_A_GROUP = 4;

function totalCost(groups: RecrawlCost[]): RecrawlCost {
  const sum = (key: keyof RecrawlCost): number => groups.reduce((total, group) => total + group[key], 0);
  return { pages: sum("pages"), bytes: sum("bytes"), pagesAgain: sum("pagesAgain"), bytesAgain: sum("bytesAgain") };
}

async function examine(visitor: Visitor, { pattern, urls, pages }: Group): Promise<GroupReport | null> {
  const count = Math.min(SAMPLES_A_GROUP, pages.length);
  const chosen = Array.from({ length: count }, (_, index) => pages[Math.floor((index * pages.length) / count)] ?? []);
  const taken = await Promise.all(chosen.flat().map((page, index) => samplePage(visitor, page, index === 0)));
  const samples = taken.filter((sample) => sample !== null);
  if (samples.length === 0) return null;
  const { symptoms, ...diagnosis } = diagnose(samples, urls);
  return { pattern, pages: urls, sampled: samples.length, ...diagnosis, findings: symptoms.map(advise) };
}

function summarize(groups: GroupReport[]): string {
  const counts = (["faulty", "suspect", "healthy"] as const).flatMap((verdict) => {
    const count = groups.filter((group) => group.verdict === verdict).length;
    return count > 0 ? `${count} ${verdict}` : [];
  });
  return `${plural(groups.length, "group")} of similar URLs: ${counts.join(", ")}.`;
}

export async function doctor(
  target: string,
  { signal, ...flags }: DoctorOptions,
  sites: readonly KnownSite[],
): Promise<DoctorReport> {
  const { start, settings, memory } = patientOf(target, flags, sites);
  const fetcher = createFetcher({
    ...(await networkOf(settings)),
    publicOrigins: memory.publicOrigins,
    signal: signal ?? new AbortController().signal,
  });
  try {
    fetcher.fetch = await admitted(fetcher.fetch, settings, memory.homes);
    const visitor = new Visitor(fetcher, settings);
    const { landing: url, groups: found, complete } = await explore(visitor, start, settings);
    const examined = await Promise.all(found.map((group) => examine(visitor, group)));
    const groups = examined.filter((group) => group !== null);
    if (groups.length === 0) throw new Error(`Cannot examine ${start}: it answered once, and then no more.`);
    const unsampled = found.flatMap(({ pattern, urls }, index) => (examined[index] ? [] : { pattern, pages: urls }));
    const { requests } = fetcher.totals;
    return { url, message: summarize(groups), ...totalCost(groups), groups, unsampled, complete, requests };
  } finally {
    await fetcher.close();
    signal?.throwIfAborted();
  }
}
