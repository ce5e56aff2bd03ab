import { h, icon } from "../view/tree.js";
import { createDialog } from "./dialog.js";
import { closest, draw, find, shadowOf } from "./dom.js";
import { mountResults } from "./inline.js";
import { type Configuration, configuration, optionsOf, script } from "./options.js";

const RESULTS = "freshdex-search";
const TRIGGER = "[data-freshdex-open]";
const APPLE = /Mac|iP/.test(navigator.platform);
const hasShortcut = script.dataset.shortcut !== "false";

const dialogHost = document.createElement("freshdex-dialog");
let current: ReturnType<typeof createDialog> | undefined;

/** Keeps the page's own single-key shortcuts from firing on what is typed here: it cannot tell that this is a field. */
function shield(host: HTMLElement): void {
  for (const type of ["keydown", "keypress", "keyup"] as const) {
    host.addEventListener(type, (event) => event.ctrlKey || event.metaKey || event.stopPropagation());
  }
}

function open(query?: string): void {
  if (!dialogHost.isConnected) document.body.append(dialogHost);
  const options = optionsOf(dialogHost);
  if (current?.dialog.lang !== options.locale.language) {
    current = createDialog(options);
    shadowOf(dialogHost).replaceChildren(current.dialog);
  }
  current.open(query);
}

function drawButton(host: HTMLElement): void {
  const { locale } = optionsOf(host);
  const keys = hasShortcut && (APPLE ? "Meta+K" : "Control+K");
  const hint = keys && h("kbd.key", { "aria-hidden": "true" }, APPLE ? "⌘K" : "Ctrl K");
  const attributes = { lang: locale.language, "aria-haspopup": "dialog", "aria-keyshortcuts": keys };
  draw(
    shadowOf(host),
    h("button.trigger.theme", attributes, icon("search"), h("span", {}, locale.strings.search), hint),
  );
}

function onShortcut(event: KeyboardEvent): void {
  // By position on a keyboard that has no Latin letters. Autofill sends events without a key.
  const isK = /^[a-z]$/i.test(event.key) ? /k/i.test(event.key) : event.code === "KeyK";
  const modified = (event.metaKey || (event.ctrlKey && !APPLE)) && !event.shiftKey && !event.altKey;
  if (!isK || !modified || event.defaultPrevented) return;
  event.preventDefault();
  const results = document.querySelector(RESULTS)?.shadowRoot;
  if (current?.dialog.open) current.dialog.close();
  else if (results) {
    const input = find<HTMLInputElement>(results, "input");
    input.focus();
    input.select();
  } else open();
}

class Results extends HTMLElement {
  private mounted?: AbortController;

  connectedCallback(): void {
    this.mounted = new AbortController();
    shield(this);
    mountResults(this, this.mounted.signal);
  }

  disconnectedCallback(): void {
    this.mounted?.abort();
  }
}

class Button extends HTMLElement {
  connectedCallback(): void {
    drawButton(this);
  }
}

function start(): void {
  if (customElements.get(RESULTS)) return;
  customElements.define(RESULTS, Results);
  customElements.define("freshdex-button", Button);
  shield(dialogHost);
  if (script.dataset.button !== "false" && !document.querySelector(`${TRIGGER},${RESULTS},freshdex-button`)) {
    const buttonHost = document.createElement("freshdex-button");
    buttonHost.toggleAttribute("floating");
    document.body.append(buttonHost);
  }
  document.addEventListener("click", (event) => {
    if (!closest(event, `${TRIGGER},freshdex-button`)) return;
    event.preventDefault();
    open();
  });
  if (hasShortcut) document.addEventListener("keydown", onShortcut);
}

function configure(given: Configuration): void {
  Object.assign(configuration, given);
  current?.dialog.close();
  current = undefined;
  // Putting an element back in its place draws it anew.
  for (const host of document.querySelectorAll(`${RESULTS},freshdex-button`)) host.replaceWith(host);
}

// A page may include the script twice, and some frameworks run it again on each navigation.
if (!customElements.get(RESULTS)) {
  Object.assign(window, { freshdex: { open, close: () => current?.dialog.close(), configure } });
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
  else start();
}
