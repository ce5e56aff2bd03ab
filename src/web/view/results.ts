// The results page. Every control in it is a link or a form, so the same view works with JavaScript and without.
import type { Hit, SearchResult } from "../../search/types.js";
import { hitContent, targetOf } from "./hit.js";
import { inputView, messageView, type Outcome, resultOf, spellingView, summaryOf } from "./outcome.js";
import { changed, HITS_PER_PAGE, type State, stateOf } from "./state.js";
import { fill, filterTitle, type Locale } from "./strings.js";
import { h, type Tag, type View } from "./tree.js";

export interface ResultsPage {
  /** The page's address up to its `?`; empty for relative links. */
  base: string;
  params: URLSearchParams;
  locale: Locale;
  outcome: Outcome;
  content?: (hit: Hit) => View;
}

/** A link to this page after a change. Its id lets the keyboard's focus outlive a redraw. */
function link(page: ResultsPage, part: string, id: string, change: Partial<State>, label: View, current = false): Tag {
  const href = `${page.base}?${changed(page.params, change)}`;
  const attributes = { href, id: encodeURIComponent(id), "data-state": "", "aria-current": current && "true" };
  return h(`a.${part}`, attributes, label);
}

function valueLabel(name: string, value: string, language: string): string {
  if (name === "type") return value.toUpperCase();
  if (name !== "language" || !/^[a-z]{2,3}$/.test(value)) return value;
  return new Intl.DisplayNames(language, { type: "language" }).of(value) ?? value;
}

/** A filter whose value begins with a bare minus sign leaves pages out. */
const escaped = (value: string): string => value.replace(/^[-\\]/, "\\$&");

function filtersView(page: ResultsPage, { facets = {} }: SearchResult): View {
  const { filters } = stateOf(page.params);
  const { language, strings } = page.locale;
  const groups = Object.entries(facets).flatMap(([name, counted]) => {
    const chosen = filters.flatMap((filter) => (filter.startsWith(`${name}:`) ? filter.slice(name.length + 1) : []));
    // A chosen value stays on show when nothing matches it, or it could not be turned off.
    const unmatched = chosen.filter((value) => !counted.some((each) => escaped(each.value) === value));
    if (counted.length < 2 && chosen.length === 0) return [];
    const offered = [
      ...counted.map(({ value, count }) => ({ value, written: escaped(value), count })),
      ...unmatched.map((value) => ({ value, written: value, count: 0 })),
    ];
    const items = offered.map(({ value, written, count }) => {
      const filter = `${name}:${written}`;
      const on = chosen.includes(written);
      const change = { filters: on ? filters.filter((other) => other !== filter) : [...filters, filter] };
      const amount = h("span.count", {}, count.toLocaleString(language));
      const label = [h("bdi", {}, valueLabel(name, value, language)), " ", amount];
      return h("li", {}, link(page, "filter", filter, change, label, on));
    });
    return h("div.facet", {}, h("h2", {}, filterTitle(name, page.locale)), h("ul", {}, items));
  });
  const clear = filters.length > 0 && link(page, "link", "clear", { filters: [] }, strings.clearFilters);
  return (groups.length > 0 || clear) && h("nav.filters", { "aria-label": strings.filters }, groups, clear);
}

function sortView(page: ResultsPage, { hits }: SearchResult): View {
  const { byDate } = stateOf(page.params);
  const { relevance, newest } = page.locale.strings;
  if (!byDate && !hits.some((hit) => hit.date)) return undefined;
  return h(
    "div.sort",
    {},
    link(page, "order", "relevance", { byDate: false }, relevance, !byDate),
    link(page, "order", "newest", { byDate: true }, newest, byDate),
  );
}

function pagingView(page: ResultsPage, { total }: SearchResult): View {
  const { strings } = page.locale;
  const current = stateOf(page.params).page;
  const last = Math.ceil(total / HITS_PER_PAGE);
  if (last === 1 && current === 1) return undefined;
  const position = fill(strings.page, { page: current, pages: last }).join("");
  return h(
    "nav.paging",
    { "aria-label": position },
    current > 1 && link(page, "button", "previous", { page: Math.min(current - 1, last) }, strings.previous),
    h("span", {}, position),
    current < last && link(page, "button", "next", { page: current + 1 }, strings.next),
  );
}

/** All that is below the form. */
export function resultsView(page: ResultsPage): View {
  const { outcome, locale, content = (hit) => hitContent(hit, locale.language) } = page;
  const result = resultOf(outcome);
  const retry = link(page, "button", "retry", stateOf(page.params), locale.strings.retry);
  const item = (hit: Hit) => h("li", {}, h("a.hit", { href: targetOf(hit), "data-url": hit.url }, content(hit)));
  return [
    result && filtersView(page, result),
    h(
      "div.list",
      {},
      spellingView(outcome, locale, (query) => link(page, "link", "spelling", { query }, query)),
      result?.total
        ? [
            h("div.bar", {}, h("h2.summary", { tabindex: "-1" }, summaryOf(result, locale)), sortView(page, result)),
            h("ol.hits", {}, result.hits.map(item)),
            pagingView(page, result),
          ]
        : messageView(outcome, locale, retry),
    ),
  ];
}

export function titleOf(params: URLSearchParams, { strings }: Locale): string {
  const { query } = stateOf(params);
  return query ? `${query} – ${strings.search}` : strings.search;
}

export function resultsPageView(page: ResultsPage, autofocus = false): Tag {
  const { params, locale } = page;
  const carried = [...changed(params, { query: "" })].map(([name, value]) =>
    h("input", { type: "hidden", name, value }),
  );
  return h(
    "div.page.theme",
    { lang: locale.language },
    h(
      "form.form",
      { role: "search" },
      inputView(locale, { name: "q", value: stateOf(params).query, autofocus: autofocus && "" }),
      carried,
      h("button.submit", {}, locale.strings.search),
    ),
    h("p.announcement", { role: "status" }),
    h("div.results", {}, resultsView(page)),
  );
}
