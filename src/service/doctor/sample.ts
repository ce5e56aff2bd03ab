// Puts to one page the requests that tell handlers apart.
import { setTimeout as sleep } from "node:timers/promises";
import { formatHttpDate, parseHttpDate } from "../../fetch/http-date.js";
import { etagVaries, GAP_MS, type PageSample, type Probe } from "../../freshness/diagnosis.js";
import { conditionalHeaders, impossibleValidators, validatorsOf } from "../../freshness/validators.js";
import type { Page, Visitor } from "./visitor.js";

/** Null if the page stops answering. Quirks cost nothing, so they are worth extra requests on one page of a group. */
export async function samplePage(visitor: Visitor, first: Page, seekQuirks: boolean): Promise<PageSample | null> {
  await sleep(Math.max(0, first.fetchedAtMs + GAP_MS - performance.now()));
  const page = await visitor.visit(first.url);
  if (page.kind !== "page") return null;
  const { url, bytes, links, copy } = page;
  const etags = [first.copy.etag, copy.etag].filter((etag) => etag !== null);
  const answers: PageSample["answers"] = {};
  const sample = { url, bytes, links: links.length, first: first.copy, second: copy, answers, etags };
  const probe = async (name: Probe, headers: Record<string, string>): Promise<void> => {
    const answer = await visitor.ask(page, headers);
    if (answer.kind === "failure" || (answer.status !== 200 && answer.status !== 304)) return;
    answers[name] = answer.status;
    if (answer.status === 200 && answer.headers.etag) etags.push(answer.headers.etag);
  };

  const validators = validatorsOf(page.headers);
  const recrawl = conditionalHeaders(validators);
  if (!recrawl) return sample;
  await probe("recrawl", recrawl);
  if (!answers.recrawl) return null;
  const impossible = impossibleValidators(validators);
  // Reproducible builds date their files 1970, and then a 304 to the probe's date is the truth.
  const predatesProbe =
    (parseHttpDate(page.headers["last-modified"]) ?? Infinity) <= (parseHttpDate(impossible["if-modified-since"]) ?? 0);
  if (answers.recrawl === 304 && (validators.etag || !predatesProbe)) await probe("impossible", impossible);
  // Behind a load balancer, one 304 may be luck.
  if (answers.recrawl === 304 && etagVaries(sample)) await probe("recrawl", recrawl);
  if (!seekQuirks || answers.recrawl === 200 || answers.impossible === 304) return sample;

  const { etag, lastModified, modifiedSince } = validators;
  if (etag && recrawl["if-none-match"] !== etag) await probe("sameEtag", { "if-none-match": etag });
  if (lastModified && !modifiedSince && lastModified === first.copy.lastModified) {
    await probe("laterDate", { "if-modified-since": formatHttpDate(copy.dateMs) });
    if (answers.laterDate === 200) await probe("sameDate", { "if-modified-since": lastModified });
  }
  return sample;
}
