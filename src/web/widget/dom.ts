import styles from "../styles/widget.css";
import type { Tag, View } from "../view/tree.js";

// Neither markup nor a style element is ever parsed, so the widget runs under any CSP that admits its script.
const sheet = new CSSStyleSheet();
sheet.replaceSync(styles);

export function shadowOf(host: HTMLElement): ShadowRoot {
  const root = host.shadowRoot ?? host.attachShadow({ mode: "open" });
  root.adoptedStyleSheets = [sheet];
  return root;
}

export function element<Made extends Element = HTMLElement>({ name, attributes, children }: Tag): Made {
  const made = /^(svg|path)$/.test(name)
    ? document.createElementNS("http://www.w3.org/2000/svg", name)
    : document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  draw(made, children);
  return made as Element as Made;
}

function nodesOf(view: View): (Node | string)[] {
  if (!view) return [];
  if (typeof view === "string") return [view];
  if (Array.isArray(view)) return view.flatMap(nodesOf);
  return ["node" in view ? (view.node as Node) : element(view)];
}

export function draw(parent: ParentNode, view: View): void {
  parent.replaceChildren(...nodesOf(view));
}

/** One of the widget's own elements, which is always there. */
export function find<Found extends Element = HTMLElement>(parent: ParentNode, selector: string): Found {
  return parent.querySelector(selector) as Found;
}

export function closest(event: Event, selector: string): HTMLAnchorElement | null {
  return event.target instanceof Element ? event.target.closest(selector) : null;
}

/** False for a click that opens a new tab or window. */
export function isPlain(event: MouseEvent): boolean {
  return !(event.button || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
}

/** Whether a key belongs to an input method. Safari ends a composition before its last keydown, which has code 229. */
export function isComposing(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === 229;
}

/** Calls back for each change of the text, but not for the half-made characters of an input method. */
export function onTyped(input: HTMLInputElement, typed: () => void): void {
  input.addEventListener("input", (event) => {
    // Android's keyboards compose every word, even in alphabets that need no conversion.
    const { isComposing, data } = event as InputEvent;
    if (!isComposing || /^[^\u1100-\u11ff\u3000-\uffff]*$/.test(data ?? "")) typed();
  });
  input.addEventListener("compositionend", typed);
}
