// What a few requests to a page say about the handler behind it.

import { parseHttpDate } from "../fetch/http-date.js";
import { DAY_MS } from "./guard.js";

/** One unconditional 200. */
export interface Copy {
  etag: string | null;
  lastModified: string | null;
  /** The server's Date, or our own clock where it sends none. */
  dateMs: number;
  /** Hashes of the body, and of what a visitor can find in it. */
  body: string;
  content: string;
}

/**
 * - `recrawl`: the headers that the next crawl would send
 * - `impossible`: validators that no copy ever had
 * - `sameDate`, `laterDate`: If-Modified-Since alone, as the server gave it and later than that
 * - `sameEtag`: If-None-Match alone, exactly as the server gave it
 */
export type Probe = "recrawl" | "impossible" | "sameDate" | "laterDate" | "sameEtag";

export interface PageSample {
  url: string;
  bytes: number;
  links: number;
  /** Fetched at least `GAP_MS` apart. */
  first: Copy;
  second: Copy;
  /** A probe is absent if it was not sent, or got some other answer. */
  answers: Partial<Record<Probe, 200 | 304>>;
  /** The ETag of every 200. */
  etags: string[];
}

export type FaultCode =
  | "no-validators"
  | "always-304"
  | "frozen-validators"
  | "last-modified-now"
  | "future-date"
  | "unstable-date"
  | "unstable-etag"
  | "validators-ignored"
  | "changing-content"
  | "noisy-body"
  | "shared-etag"
  | "shared-date"
  | "date-equality"
  | "etag-suffix";

/** A fault costs downloads or edits. A suspicion may, but that cannot be seen from outside. A quirk costs nothing. */
export type Severity = "fault" | "suspicion" | "quirk";

export interface Symptom {
  code: FaultCode;
  severity: Severity;
  /** The sampled pages that show it. */
  urls: string[];
}

export interface Diagnosis {
  verdict: "healthy" | "suspect" | "faulty";
  symptoms: Symptom[];
  /** Estimates for the whole group: its size, and what a recrawl downloads when nothing has changed. */
  bytes: number;
  pagesAgain: number;
  bytesAgain: number;
}

/** Long enough for a file written just now to be told from a date that follows the clock. */
export const GAP_MS = 2_000;
/** A date that pages share is unremarkable on the day of a deployment. */
const OLD_MS = DAY_MS;
const PAGES_SHARING_A_DATE = 3;

function ageMs({ lastModified, dateMs }: Copy): number {
  return dateMs - (parseHttpDate(lastModified ?? undefined) ?? Number.NaN);
}

export function etagVaries({ etags }: Pick<PageSample, "etags">): boolean {
  return new Set(etags.map((etag) => etag.replace(/^W\//, ""))).size > 1;
}

function dateFault({ first, second, answers }: PageSample): FaultCode | null {
  if (first.lastModified === second.lastModified) {
    return ageMs(second) < 0 && answers.recrawl === 200 ? "future-date" : null;
  }
  // Ages are compared, so that a clock in the wrong time zone is caught too.
  if (Math.abs(ageMs(second) - ageMs(first)) <= 1000) return "last-modified-now";
  return first.content === second.content ? "unstable-date" : null;
}

/** A page whose 304s mean nothing has to be downloaded like one that gives none. */
function isDownloadedAgain({ answers }: PageSample): boolean {
  return answers.recrawl !== 304 || answers.impossible === 304;
}

function faultsOf(sample: PageSample): FaultCode[] {
  const { first, second, answers } = sample;
  const edited = first.content !== second.content;
  const date = dateFault(sample);
  const causes: FaultCode[] = [];
  if (!second.etag && !second.lastModified) causes.push("no-validators");
  if (answers.impossible === 304) causes.push("always-304");
  if (date) causes.push(date);
  if (!edited && etagVaries(sample)) causes.push("unstable-etag");
  if (causes.length === 0 && answers.recrawl === 200 && !etagVaries(sample)) causes.push("validators-ignored");

  const sameValidators = first.etag === second.etag && first.lastModified === second.lastModified;
  if (edited && sameValidators && !isDownloadedAgain(sample)) causes.push("frozen-validators");
  if (edited && isDownloadedAgain(sample)) causes.push("changing-content");
  if (!edited && first.body !== second.body) causes.push("noisy-body");
  if (answers.sameDate === 304 && answers.laterDate === 200) causes.push("date-equality");
  if (answers.recrawl === 304 && answers.sameEtag === 200 && !etagVaries(sample)) causes.push("etag-suffix");
  return causes;
}

function severityOf(code: FaultCode, showing: PageSample[]): Severity {
  if (code === "shared-date" || code === "shared-etag") return "suspicion";
  if (code === "date-equality" || code === "etag-suffix") return "quirk";
  return code === "frozen-validators" || showing.some(isDownloadedAgain) ? "fault" : "quirk";
}

/** A validator that pages with different content have in common may not depend on content at all. */
function sharedValidator(samples: PageSample[]): [FaultCode, PageSample[]] | null {
  const believed = samples.filter((sample) => !isDownloadedAgain(sample));
  const copies = believed.map(({ second }) => second);
  const distinct = (key: keyof Copy): number => new Set(copies.map((copy) => copy[key])).size;
  const [copy] = copies;
  if (!copy || distinct("content") < 2 || distinct("etag") > 1) return null;
  // A file server's ETag is made of date and size, which files deployed together can share by chance.
  const isFileTag = distinct("lastModified") === 1 && believed.every(({ bytes }) => bytes === believed[0]?.bytes);
  if (copy.etag && !(copy.lastModified && isFileTag)) return ["shared-etag", believed];
  const isShared = copies.length >= PAGES_SHARING_A_DATE && distinct("lastModified") === 1;
  return isShared && ageMs(copy) > OLD_MS ? ["shared-date", believed] : null;
}

/** The sampled pages count as they are. The others are taken to be like them, leaving aside the likely listing. */
function estimate(samples: PageSample[], pages: number, measure: (sample: PageSample) => number): number {
  const sum = (some: PageSample[]): number => some.reduce((total, sample) => total + measure(sample), 0);
  const typical = samples.length > 1 ? [...samples].sort((a, b) => b.links - a.links).slice(1) : samples;
  return Math.round(sum(samples) + ((pages - samples.length) * sum(typical)) / typical.length);
}

/** Of a group of `pages` similar URLs, from at least one sample. */
export function diagnose(samples: PageSample[], pages: number): Diagnosis {
  const showing = new Map<FaultCode, PageSample[]>();
  for (const sample of samples) {
    for (const code of faultsOf(sample)) showing.set(code, [...(showing.get(code) ?? []), sample]);
  }
  const shared = sharedValidator(samples);
  if (shared) showing.set(...shared);
  const symptoms = [...showing].map(([code, some]) => {
    return { code, severity: severityOf(code, some), urls: some.map(({ url }) => url) };
  });
  const has = (wanted: Severity): boolean => symptoms.some(({ severity }) => severity === wanted);
  return {
    verdict: has("fault") ? "faulty" : has("suspicion") ? "suspect" : "healthy",
    symptoms,
    bytes: estimate(samples, pages, ({ bytes }) => bytes),
    pagesAgain: estimate(samples, pages, (sample) => Number(isDownloadedAgain(sample))),
    bytesAgain: estimate(samples, pages, (sample) => (isDownloadedAgain(sample) ? sample.bytes : 0)),
  };
}
