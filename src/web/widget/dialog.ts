import type { Hit } from "../../search/types.js";
import { targetOf } from "../view/hit.js";
import { inputView, messageView, type Outcome, resultOf, spellingView, summaryOf } from "../view/outcome.js";
import { requestOf } from "../view/state.js";
import type { Locale } from "../view/strings.js";
import { h, icon, type Tag, type View } from "../view/tree.js";
import { announcer } from "./announce.js";
import { closest, draw, element, find, isComposing, isPlain, onTyped } from "./dom.js";
import type { Options } from "./options.js";
import { Session } from "./session.js";

function frameView(locale: Locale): Tag {
  const { strings } = locale;
  const hint = (keys: string[], label: string) => h("span", {}, ...keys.map((key) => h("kbd.key", {}, key)), label);
  const combobox = { role: "combobox", "aria-autocomplete": "list", "aria-controls": "hits", enterkeyhint: "go" };
  return h(
    "dialog.dialog.theme",
    { "aria-label": strings.search, lang: locale.language },
    h("div.field", {}, inputView(locale, combobox), h("button.close", { "aria-label": strings.close }, icon("close"))),
    h("div.notes"),
    h("div.hits", { id: "hits", role: "listbox", "aria-label": strings.search, tabindex: "-1" }),
    h(
      "div.footer",
      { "aria-hidden": "true" },
      hint(["↑", "↓"], strings.move),
      hint(["↵"], strings.open),
      hint(["Esc"], strings.close),
      h("span.total"),
    ),
    h("p.announcement", { role: "status" }),
  );
}

/** The search dialog: a combobox whose options are links. The browser makes it modal and returns the focus. */
export function createDialog({ data, locale, content }: Options): {
  dialog: HTMLDialogElement;
  open(query?: string): void;
} {
  const dialog = element<HTMLDialogElement>(frameView(locale));
  const input = find<HTMLInputElement>(dialog, "input");
  const list = find(dialog, ".hits");
  const announce = announcer(find(dialog, ".announcement"), locale);
  const session = new Session(data, find(dialog, ".field"));
  let hits: Hit[] = [];
  let pages = 1;
  let active = 0;
  /** Enter was pressed ahead of the results that it is meant for. */
  let openOnArrival = false;

  const activeOption = () => list.children[active] as HTMLElement | undefined;

  function select(index: number): void {
    activeOption()?.setAttribute("aria-selected", "false");
    active = index;
    const option = activeOption();
    option?.setAttribute("aria-selected", "true");
    for (const each of list.children) each.part.toggle("selected", each === option);
    if (option) input.setAttribute("aria-activedescendant", option.id);
    else input.removeAttribute("aria-activedescendant");
  }

  function moreView(query: string, option: Record<string, string>): View {
    const page = data.resultsPage === undefined ? undefined : new URL(data.resultsPage, location.href);
    page?.searchParams.set("q", query);
    return h("a.more", { ...option, id: "more", href: page?.href }, locale.strings.more);
  }

  function show(outcome: Outcome, page = 1): void {
    const result = resultOf(outcome);
    const kept = result && page > 1 ? hits : [];
    const option = { role: "option", tabindex: "-1", "aria-selected": "false" };
    hits = [...kept, ...(result?.hits ?? [])];
    pages = page;
    // The id changes with the page that it stands for, or a screen reader would not read the new first hit.
    const optionView = (hit: Hit, index: number) =>
      h(
        "a.hit",
        { ...option, id: `${index}-${encodeURI(hit.url)}`, href: targetOf(hit), "data-url": hit.url },
        content(hit),
      );
    draw(list, [hits.map(optionView), result && hits.length < result.total && moreView(result.query, option)]);
    draw(find(dialog, ".notes"), [
      spellingView(outcome, locale, (query) => h("button.link", { "data-query": query }, query)),
      messageView(outcome, locale, h("button.button", { "data-query": "" }, locale.strings.retry)),
    ]);
    list.hidden = hits.length === 0;
    input.setAttribute("aria-expanded", `${!list.hidden}`);
    draw(find(dialog, ".total"), !list.hidden && summaryOf(outcome, locale));
    select(kept.length);
    if (page === 1) list.scrollTop = 0;
    else activeOption()?.scrollIntoView({ block: "nearest" });
    announce(outcome);
    if (session.waiting) return;
    if (openOnArrival && dialog.open) activeOption()?.click();
    openOnArrival = false;
  }

  function search(page = 1): void {
    openOnArrival = false;
    const request = requestOf({ query: input.value, filters: [], byDate: false, page }, []);
    session.search(request, (outcome) => show(outcome, page));
  }

  function onKey(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const count = list.children.length;
    if (isComposing(event)) return;
    if (step && count) {
      select((active + step + count) % count);
      activeOption()?.scrollIntoView({ block: "nearest" });
    } else if (event.key === "Enter") {
      const { ctrlKey, metaKey, shiftKey } = event;
      const click = new MouseEvent("click", { bubbles: true, cancelable: true, ctrlKey, metaKey, shiftKey });
      if (session.waiting) openOnArrival = true;
      else activeOption()?.dispatchEvent(click);
    } else if (event.key === "Escape") {
      // A search field would spend the first Escape on clearing itself.
      dialog.close();
    } else return;
    event.preventDefault();
  }

  function onClick(event: MouseEvent): void {
    const hit = closest(event, ".hit");
    const query = closest(event, "[data-query]")?.dataset.query;
    if (hit) {
      session.clicked(hit.dataset.url);
      // A hit on this same page loads nothing, and the dialog would go on hiding it.
      if (isPlain(event)) dialog.close();
    } else if (closest(event, ".close")) dialog.close();
    else if (closest(event, ".more:not([href])")) {
      if (!session.waiting) search(pages + 1);
      input.focus();
    } else if (query !== undefined) open(query || input.value);
  }

  function open(query?: string): void {
    if (!dialog.open) dialog.showModal();
    input.focus();
    if (query === undefined) input.select();
    else {
      input.value = query;
      search();
    }
  }

  onTyped(input, () => search());
  input.addEventListener("keydown", onKey);
  dialog.addEventListener("click", onClick);
  list.addEventListener("auxclick", (event) => event.button === 1 && onClick(event));
  // On the press, not the click: a selection dragged out of the field also ends in a click on the backdrop.
  dialog.addEventListener("mousedown", (event) => {
    if (event.target !== dialog) return;
    event.preventDefault();
    dialog.close();
  });
  // The focus stays in the field, except that scrolling by touch puts away the keyboard that covers the list.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  list.addEventListener("touchmove", () => list.focus(), { passive: true });
  list.addEventListener("mousemove", (event) => {
    const index = [...list.children].indexOf(closest(event, "[role=option]") as Element);
    if (index >= 0 && index !== active) select(index);
  });
  show(undefined);
  return { dialog, open };
}
