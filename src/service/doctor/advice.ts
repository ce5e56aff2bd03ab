// Each symptom in words for the site's owner.
import type { FaultCode, Symptom } from "../../freshness/diagnosis.js";

export interface Finding extends Symptom {
  problem: string;
  cost: string;
  fix: string;
}

interface Advice {
  problem: string;
  /** As a fault or suspicion. By default, a download in every recrawl. */
  cost?: string;
  /** Why it costs nothing, where it is a quirk. */
  harmless?: string;
  fix: string;
}

const SEND_REAL_DATE = "Send the time at which the page's data or template last changed";
const LATE_EDITS = "edits are missed until Freshdex's rolling sample of plain fetches comes upon one";
const FOLLOW_EDITS = "make the validators change whenever the page does.";

const ADVICE: Record<FaultCode, Advice> = {
  "no-validators": {
    problem: "No validators: the pages have neither an ETag nor a valid Last-Modified.",
    fix: "Send an ETag or Last-Modified, and answer 304 when it matches. Server-side includes and rewriting proxies can strip both.",
  },
  "always-304": {
    problem: "Always 304: the server says Not Modified even to validators that it never gave out.",
    cost: "Every edit is missed by a crawler that believes it. Freshdex does not, and downloads these pages in every recrawl.",
    fix: "Compare the value of If-None-Match or If-Modified-Since with the page's own, not just whether the header is there.",
  },
  "frozen-validators": {
    problem: "Frozen validators: the text changed between two fetches, and the validators did not.",
    cost: `The server answers 304 for changed pages, so ${LATE_EDITS}.`,
    fix: `Unless the text that changed is incidental, such as a random quote, ${FOLLOW_EDITS}`,
  },
  "last-modified-now": {
    problem: "Last-Modified is always now: it follows the clock, not the page.",
    harmless: "the server still tells changed from unchanged, and gives Freshdex its 304s",
    fix: `${SEND_REAL_DATE}, and answer 304 when If-Modified-Since is no earlier.`,
  },
  "future-date": {
    problem: "Last-Modified lies in the future, where it cannot vouch for a copy.",
    fix: "Correct the dates of the files, or the clock or time zone that made them.",
  },
  "unstable-date": {
    problem: "Last-Modified varies while the page stays the same, as when servers hold copies of different age.",
    fix: `${SEND_REAL_DATE}, the same from every server.`,
  },
  "unstable-etag": {
    problem: "Unstable ETags: the ETag varies while the page's content stays the same.",
    cost: "A crawler that sends the ETag back downloads these pages whenever it meets another one.",
    fix: "Make the ETag from the content or its version, the same on every server and without per-request noise; or send only Last-Modified.",
  },
  "validators-ignored": {
    problem: "Validators ignored: the server sends them, but answers 200 when they come back.",
    fix: "Answer 304 when If-None-Match or If-Modified-Since matches, and check that no proxy drops those headers.",
  },
  "changing-content": {
    problem: "The main text or metadata changed between two fetches, seconds apart.",
    cost: "If it always does, these pages are indexed again in every recrawl.",
    fix: "Move clocks, counters and random picks out of the main text.",
  },
  "noisy-body": {
    problem: "Bodies differ only in noise, such as a nonce or time stamp, outside the text that is indexed.",
    cost: "No reindexing, as Freshdex compares content. But an ETag made from the body can never match.",
    fix: "Make the ETag from the page's version, not from its bytes.",
  },
  "shared-etag": {
    problem:
      "Pages that differ share one ETag. That is sound if it is a version of the whole site; if not, it is frozen.",
    cost: `Nothing if it changes with every edit. Otherwise ${LATE_EDITS}.`,
    fix: `Edit a page and look at its ETag. If that stays, ${FOLLOW_EDITS}`,
  },
  "shared-date": {
    problem:
      "Pages that differ share one old Last-Modified. That is sound if they were deployed together and not edited since; if not, it is frozen.",
    cost: `Nothing if the date is true. Otherwise ${LATE_EDITS}.`,
    fix: `Edit a page and look at its Last-Modified. If that stays, ${FOLLOW_EDITS}`,
  },
  "date-equality": {
    problem: "Dates are compared for equality, as nginx does by default: a later If-Modified-Since gets a 200.",
    harmless: "Freshdex sends the server's own date back, and gets its 304s",
    fix: "For other clients, answer 304 to any date that is no earlier (nginx: if_modified_since before).",
  },
  "etag-suffix": {
    problem: "The server adds a suffix such as -gzip to its ETag and then does not recognise it, as Apache does.",
    harmless: "Freshdex sends the ETag with and without the suffix, and gets its 304s",
    fix: "For other clients, set DeflateAlterETag NoChange (Apache 2.4.58 and later).",
  },
};

export function advise(symptom: Symptom): Finding {
  const { problem, fix, cost, harmless = "Freshdex still got its 304s" } = ADVICE[symptom.code];
  const asFault = cost ?? "These pages are downloaded in every recrawl.";
  return { ...symptom, problem, cost: symptom.severity === "quirk" ? `Nothing: ${harmless}.` : asFault, fix };
}
