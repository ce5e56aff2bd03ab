import type { Overview, RunReport } from "../../server/admin/schemas.js";

export type Tone = "good" | "warn" | "bad" | "plain";

export const number = (value: number): string => value.toLocaleString("en");

export const counted = (count: number, noun: string): string => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** The server stops counting rows here. */
const MOST_COUNTED = 10_000;

export const tallied = (count: number): string => `${number(count)}${count >= MOST_COUNTED ? "+" : ""}`;

export const sentence = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

const rounded = (value: number): string => number(Number(value.toFixed(value < 10 ? 1 : 0)));

export function bytes(value: number): string {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, value)) / 3));
  return `${rounded(value / 1000 ** power)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

export function duration(ms: number): string {
  if (ms < 1_000) return `${Math.round(ms)} ms`;
  if (ms < 120_000) return `${rounded(ms / 1_000)} s`;
  return ms < 7_200_000 ? `${rounded(ms / 60_000)} min` : `${rounded(ms / 3_600_000)} h`;
}

const RELATIVE = new Intl.RelativeTimeFormat("en");

export function relative(iso: string): string {
  const minutes = (Date.parse(iso) - Date.now()) / 60_000;
  const size = Math.abs(minutes);
  if (size < 1) return minutes > 0 ? "in a moment" : "just now";
  if (size < 90) return RELATIVE.format(Math.round(minutes), "minute");
  if (size < 48 * 60) return RELATIVE.format(Math.round(minutes / 60), "hour");
  return RELATIVE.format(Math.round(minutes / 1_440), "day");
}

export const moment = (iso: string): string =>
  new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** Without the site's own origin, and with the escapes that hide letters undone. Invisible ones stay escaped. */
export function shortUrl(url: string, origin = ""): string {
  return (url.startsWith(`${origin}/`) ? url.slice(origin.length) : url).replace(/(?:%[89A-F][\dA-F])+/g, (run) => {
    const letters = new URLSearchParams(`=${run}`).get("") ?? "";
    return /^[\p{L}\p{M}\p{N}]+$/u.test(letters) ? letters : run;
  });
}

export const modeName = (mode: string): string => (mode === "none" ? "no-crawl" : mode);

export function changesOf(report: RunReport): string {
  const kinds = (["added", "updated", "removed", "held"] as const).filter((kind) => report[kind] > 0);
  return kinds.map((kind) => `${number(report[kind])} ${kind}`).join(", ") || "No changes";
}

const STALE_MS = 48 * 3_600_000;

/** A site whose schedule is slower than daily is not stale while its next full run is still ahead. */
export function healthOf({ crawling, held, lastRun, freshAsOf, next }: Overview): [Tone, string] {
  if (crawling) return ["plain", "Crawling"];
  if (lastRun?.outcome === "failed") return ["bad", "Last run failed"];
  if (held > 0) return ["warn", "Removals held"];
  if (lastRun?.outcome === "incomplete") return ["warn", "Last run incomplete"];
  if (!freshAsOf) return ["plain", "Not crawled yet"];
  const onTime = next.some(({ mode, at }) => mode === "full" && Date.parse(at ?? "") > Date.now() + 60_000);
  return onTime || Date.now() - Date.parse(freshAsOf) < STALE_MS ? ["good", "Fresh"] : ["warn", "Stale"];
}

const TONES: Record<Tone, string[]> = {
  good: ["complete", "indexed", "added"],
  warn: ["incomplete", "held", "hidden", "suspicion", "queued", "refused"],
  bad: ["failed", "removed", "fault", "gone", "dead"],
  plain: [],
};

export const toneOf = (word: string): Tone =>
  (Object.keys(TONES) as Tone[]).find((tone) => TONES[tone].includes(word)) ?? "plain";
