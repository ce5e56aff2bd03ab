import { once } from "node:events";

// Controls and bidirectional overrides: crawled text must not move the cursor or reorder a line.
const UNSAFE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

export function plain(text: string): string {
  return text.replace(UNSAFE, " ");
}

const styled = process.stdout.isTTY && !process.env.NO_COLOR;

export function bold(text: string): string {
  return styled ? `\x1b[1m${plain(text)}\x1b[22m` : plain(text);
}

export function dim(text: string): string {
  return styled ? `\x1b[2m${plain(text)}\x1b[22m` : plain(text);
}

/** JSON.stringify leaves C1 controls as they are, and terminals obey them. */
export function toJson(value: unknown): string {
  return JSON.stringify(value).replace(UNSAFE, (unsafe) => `\\u${unsafe.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export async function print(text: string): Promise<void> {
  if (!process.stdout.write(`${text}\n`)) await once(process.stdout, "drain");
}

const LOG_EVERY_MS = 5_000;
let liveLine = false;
let loggedAt = Date.now() - LOG_EVERY_MS + 1_000;

/** Redrawn in place on a terminal; elsewhere, a line now and then. */
export function showLive(text: string): void {
  if (process.stderr.isTTY) {
    process.stderr.write(`\r${plain(text).slice(0, (process.stderr.columns || 80) - 1)}\x1b[K`);
    liveLine = true;
  } else if (Date.now() - loggedAt >= LOG_EVERY_MS) {
    loggedAt = Date.now();
    log(text);
  }
}

export function clearLive(): void {
  if (liveLine) process.stderr.write("\r\x1b[K");
  liveLine = false;
}

export function log(text: string): void {
  clearLive();
  process.stderr.write(`${plain(text)}\n`);
}
