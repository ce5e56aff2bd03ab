// Code that runs in the page. It is text because the rest of the program is compiled without the DOM's types.

/** A timer further off than this is no part of loading the page. */
const TIMER_MS = 2_000;

/** Runs before the page's own scripts: takes away what reaches beyond the page, and counts changes and timers. */
export const PREPARE = `(() => {
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport", "SharedWorker"]) delete window[name];
  window.open = () => null;
  const state = { changes: 0, timers: new Set() };
  Object.defineProperty(window, "__freshdex", { value: state });
  new MutationObserver(() => state.changes++).observe(document, { subtree: true, childList: true, characterData: true });
  const { setTimeout: set, clearTimeout: clear } = window;
  window.setTimeout = (run, ms, ...rest) => {
    const id = set(run, ms, ...rest);
    if (!(ms > ${TIMER_MS})) state.timers.add(id), set(() => state.timers.delete(id), ms);
    return id;
  };
  window.clearTimeout = (id) => (state.timers.delete(id), clear(id));
})()`;

export interface Activity {
  changes: number;
  timers: number;
}

export const ACTIVITY = "({ changes: __freshdex.changes, timers: __freshdex.timers.size })";

export interface Snapshot {
  html: string;
  /** It shows no link, and no text but perhaps "Loading". */
  isEmpty: boolean;
}

/** Copies the DOM as it is shown, with open shadow trees in place, into a document in which nothing runs. */
export const SNAPSHOT = `(() => {
  const inert = document.implementation.createHTMLDocument();
  const copy = (node) => {
    const twin = inert.importNode(node, false);
    const assigned = node.localName === "slot" ? node.assignedNodes?.() : undefined;
    for (const child of assigned?.length ? assigned : (node.shadowRoot ?? node).childNodes) {
      if (child.localName !== "noscript") twin.appendChild(copy(child));
    }
    return twin;
  };
  const root = copy(document.documentElement);
  const html = "<!doctype html>" + root.outerHTML;
  for (const unseen of root.querySelectorAll("head, script, style")) unseen.remove();
  return { html, isEmpty: !root.querySelector("a[href]") && /^(?:loading.{0,20})?$/i.test(root.textContent.trim()) };
})()`;
