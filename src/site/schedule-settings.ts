import { createRequire } from "node:module";
import type { Cron } from "croner";
import * as z from "zod/mini";
import { amount, flag, group, listOf, parsedText, url, wholeNumber } from "./fields.js";

const WEBHOOK_EVENTS = ["run.finished", "run.failed", "removals.held"] as const;

/** The first moment of a cron expression after a given one. */
export function occurrences(expression: string, timezone: string | undefined): (after: number) => number {
  const croner: { Cron: typeof Cron } = createRequire(import.meta.url)("croner");
  const cron = new croner.Cron(expression, timezone ? { timezone } : {});
  return (after) => cron.nextRun(new Date(after))?.getTime() ?? Infinity;
}

const CRON_ERROR = 'must be a cron expression such as "0 3 * * *", or off';

const schedule = z.pipe(
  z.transform((value: unknown) => (flag.safeParse(value).data === false ? "off" : value)),
  parsedText(CRON_ERROR, (text) => {
    try {
      if (text === "off" || occurrences(text.trim(), undefined)(0) < Infinity) return text.trim();
    } catch {
      // croner's own message is about its insides.
    }
    throw new Error(CRON_ERROR);
  }),
);

const TIMEZONE_ERROR = "must be a time zone such as Europe/Stockholm";

const timezone = parsedText(TIMEZONE_ERROR, (text) => {
  try {
    return new Intl.DateTimeFormat("en", { timeZone: text.trim() }).resolvedOptions().timeZone;
  } catch {
    throw new Error(TIMEZONE_ERROR);
  }
});

const adaptive = z.pipe(
  z.transform((value: unknown): unknown => {
    const on = flag.safeParse(value).data;
    return on === undefined ? value : on ? {} : { everyMinutes: 0 };
  }),
  group({
    /** 0: `serve` starts none. */
    everyMinutes: z._default(amount("must be a number of minutes; 0 turns adaptive runs off", 0), 15),
    requestsPerDay: z._default(wholeNumber(1, 100_000_000), 2_000),
  }),
);

const webhook = z.pipe(
  z.transform((value: unknown) => (typeof value === "string" ? { url: value } : value)),
  group({
    url,
    events: z._default(listOf(z.enum(WEBHOOK_EVENTS, { error: `must be some of: ${WEBHOOK_EVENTS.join(", ")}` })), [
      ...WEBHOOK_EVENTS,
    ]),
  }),
);

/** When `serve` crawls the site, and whom it tells. */
export const scheduleFields = {
  schedule: z.optional(schedule),
  timezone: z.optional(timezone),
  adaptive: z.prefault(adaptive, {}),
  webhooks: z._default(listOf(webhook), []),
};
