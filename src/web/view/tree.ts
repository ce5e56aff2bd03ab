// Views are plain trees, which the browser turns into nodes and the server into HTML. A string in one is always text.

export interface Tag {
  name: string;
  attributes: Record<string, string>;
  children: View[];
}

/** Content that the page's own code made. Only a browser has any. */
export interface Foreign {
  node: object;
}

export type View = Tag | Foreign | string | false | null | undefined | View[];

/** `h("a.hit")` is an `a` whose class, and part for `::part()`, is `hit`. False and undefined attributes are left out. */
export function h(selector: string, given: Record<string, string | false | undefined> = {}, ...children: View[]): Tag {
  const [name = "", ...classes] = selector.split(".");
  const all = Object.entries({ class: classes.join(" ") || undefined, part: classes[0], ...given });
  const attributes = Object.fromEntries(all.filter((entry): entry is [string, string] => typeof entry[1] === "string"));
  return { name, attributes, children };
}

const ICONS = {
  search: "M17 10.5a6.5 6.5 0 1 1-13 0 6.5 6.5 0 0 1 13 0M15.2 15.2 20 20",
  page: "M14 3H7a2 2 0 0 0-2 2v14a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2V8zv5h5M9 13h6M9 17h4",
  section: "M10 4 8 20M16 4l-2 16M5 9h15M4 15h15",
  close: "M6 6l12 12M18 6 6 18",
  warning: "M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0M12 7v6M12 16v1",
};

export type Icon = keyof typeof ICONS;

export function icon(name: Icon): Tag {
  return h("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, h("path", { d: ICONS[name] }));
}
