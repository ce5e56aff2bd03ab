import { type Outcome, resultOf, summaryOf } from "../view/outcome.js";
import { fill, type Locale } from "../view/strings.js";

/** Long enough that a screen reader does not speak over each typed letter. */
const QUIET_MS = 400;

/** Gives a function that has the live region say what a search found. */
export function announcer(region: HTMLElement, locale: Locale): (outcome: Outcome) => void {
  let timer = 0;
  return (outcome) => {
    const query = resultOf(outcome)?.didYouMean;
    const spelling = query ? `. ${fill(locale.strings.didYouMean, { query }).join("")}` : "";
    clearTimeout(timer);
    // Emptied first, so that the same count for another query is spoken too.
    region.textContent = "";
    timer = setTimeout(() => region.append(summaryOf(outcome, locale) + spelling), QUIET_MS);
  };
}
