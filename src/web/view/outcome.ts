import { LIMITS } from "../../limits.js";
import type { SearchResult } from "../../search/types.js";
import { fill, type Locale } from "./strings.js";
import { h, type Icon, icon, type View } from "./tree.js";

export interface Failure {
  /** The server's reason, if it gave one. */
  error: string;
  /** Rate-limited: the search is tried again by itself. */
  busy?: boolean;
}

/** Undefined while there is nothing to search for. */
export type Outcome = SearchResult | Failure | undefined;

export function resultOf(outcome: Outcome): SearchResult | undefined {
  return outcome && "hits" in outcome ? outcome : undefined;
}

/** The outcome in a line, which is also what a screen reader announces. */
export function summaryOf(outcome: Outcome, { language, strings }: Locale): string {
  if (!outcome) return "";
  if ("error" in outcome) return outcome.busy ? strings.busy : strings.error;
  const { total, query } = outcome;
  const text = total > 1 ? strings.results : total ? strings.oneResult : strings.none;
  return fill(text, { query, count: total.toLocaleString(language) }).join("");
}

/** What stands in the place of hits when there are none. `retry` is the control that searches again. */
export function messageView(outcome: Outcome, locale: Locale, retry: View): View {
  const message = (picture: Icon, headline: string, ...rest: View[]) =>
    h("div.message", {}, icon(picture), h("p.headline", {}, headline), rest);
  const summary = summaryOf(outcome, locale);
  if (!outcome) return message("search", locale.strings.start);
  if (!("error" in outcome)) return !outcome.total && message("search", summary, h("p", {}, locale.strings.noneHint));
  return message("warning", summary, !outcome.busy && [outcome.error && h("p", { lang: "en" }, outcome.error), retry]);
}

export function spellingView(outcome: Outcome, { strings }: Locale, control: (query: string) => View): View {
  const query = resultOf(outcome)?.didYouMean;
  return query && h("p.spelling", {}, fill(strings.didYouMean, { query: control(query) }));
}

export function inputView({ strings }: Locale, attributes: Record<string, string | false>): View {
  return [
    icon("search"),
    h("input.input", {
      type: "search",
      placeholder: strings.placeholder,
      "aria-label": strings.search,
      autocomplete: "off",
      autocapitalize: "off",
      autocorrect: "off",
      spellcheck: "false",
      maxlength: `${LIMITS.queryChars}`,
      ...attributes,
    }),
  ];
}
