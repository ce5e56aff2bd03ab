import type { Outcome } from "../view/outcome.js";
import { resultsPageView, resultsView, titleOf } from "../view/results.js";
import { changed, requestOf, stateOf } from "../view/state.js";
import { announcer } from "./announce.js";
import { closest, draw, find, isComposing, isPlain, onTyped, shadowOf } from "./dom.js";
import { listOf, optionsOf } from "./options.js";
import { Session } from "./session.js";

const currentParams = () => new URLSearchParams(location.search);

/** Makes `host` a results page, until `signal` says that it has left the document. */
export function mountResults(host: HTMLElement, signal: AbortSignal): void {
  const { data, locale, content } = optionsOf(host);
  const root = shadowOf(host);
  const base = location.origin + location.pathname;
  // The server's own page arrives drawn, with its results attached; the visitor may be typing in it already.
  const served = host.querySelector<HTMLInputElement>("input[name=q]");
  const wasFocused = served && (served === document.activeElement || served.autofocus);
  const outcome: Outcome = data.outcome ? JSON.parse(data.outcome) : undefined;
  let params = currentParams();
  /** A run of typing makes one entry in the history, not one a letter. */
  let typing = false;

  draw(root, resultsPageView({ base, params, locale, outcome, content }));
  const input = find<HTMLInputElement>(root, "input");
  const form = find(root, "form");
  const session = new Session(data, form);
  const results = find(root, ".results");
  const announce = announcer(find(root, ".announcement"), locale);

  function load(next: URLSearchParams, then?: () => void): void {
    params = next;
    if (data.title !== undefined) document.title = titleOf(next, locale);
    const facets = data.facets === undefined ? undefined : listOf(data.facets);
    session.search(requestOf(stateOf(next), facets), (outcome) => {
      const focused = results.contains(root.activeElement) && root.activeElement;
      draw(results, resultsView({ base, params: next, locale, outcome, content }));
      announce(outcome);
      if (focused) (root.getElementById(focused.id) ?? root.querySelector<HTMLElement>(".summary") ?? input).focus();
      then?.();
    });
  }

  function go(next: URLSearchParams, typed: boolean, then?: () => void): void {
    const replace = typing && typed;
    if (`${next}` !== `${params}`) {
      history[replace ? "replaceState" : "pushState"](history.state, "", `${next}` ? `${base}?${next}` : base);
      typing = typed;
    }
    load(next, then);
  }

  const searchTyped = () => go(changed(params, { query: input.value }), true);

  function showTop(): void {
    root.querySelector<HTMLElement>(".summary")?.focus({ preventScroll: true });
    if (host.getBoundingClientRect().top < 0) host.scrollIntoView();
  }

  function onClick(event: MouseEvent): void {
    const hit = closest(event, ".hit");
    const link = closest(event, "[data-state]");
    if (hit && event.button < 2) session.clicked(hit.dataset.url);
    if (!link || !isPlain(event)) return;
    event.preventDefault();
    const next = new URLSearchParams(link.search);
    input.value = stateOf(next).query;
    go(next, false, link.closest(".paging") ? showTop : undefined);
  }

  /** The arrow keys lead from the field through the hits. */
  function onKey(event: KeyboardEvent): void {
    const stops = [input, ...results.querySelectorAll<HTMLElement>(".hit[href]")];
    const from = stops.indexOf(event.target as HTMLElement);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const to = step && from >= 0 && !isComposing(event) && stops[from + step];
    if (!to) return;
    event.preventDefault();
    to.focus();
  }

  function onHistory(): void {
    if (`${currentParams()}` === `${params}`) return;
    typing = false;
    load(currentParams());
    input.value = stateOf(params).query;
  }

  onTyped(input, searchTyped);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    searchTyped();
    typing = false;
  });
  results.addEventListener("click", onClick);
  results.addEventListener("auxclick", onClick);
  find(root, ".page").addEventListener("keydown", onKey);
  addEventListener("popstate", onHistory, { signal });

  if (outcome) session.adopt(outcome);
  else load(params);
  if (served && served.value !== input.value) {
    input.value = served.value;
    searchTyped();
  }
  if (wasFocused) input.focus();
  served?.closest(".page")?.remove();
  delete host.dataset.outcome;
}
