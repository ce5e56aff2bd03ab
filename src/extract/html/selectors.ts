import { parseDocument } from "htmlparser2";
import { type ExtractSettings, selectorEngine } from "../../site/extract-settings.js";
import { CHOSEN, IGNORED } from "./roles.js";
import { cleanText } from "./text.js";

type Node = ReturnType<typeof parseDocument>["children"][number];
type Element = Extract<Node, { attribs: unknown }>;

const FIELD_VALUES = 100;
const FIELD_CHARS = 500;

export type Selectors = Partial<Pick<ExtractSettings, "content" | "exclude" | "fields">>;

/** What the owner's selectors found on a page. */
export interface Picks {
  /** The role of each element that matched, by the offset of its `<`. */
  roles: Map<number, number>;
  hasContent: boolean;
  fields: Record<string, string[]>;
}

/** The tree serves only to match. Text is read by `textOf`, from a piece of the source, as all other text is. */
export function applySelectors(
  source: string,
  isXhtml: boolean,
  { content = [], exclude = [], fields = {} }: Selectors,
  textOf: (html: string) => string,
): Picks | undefined {
  if (content.length + exclude.length + Object.keys(fields).length === 0) return undefined;
  const tree = parseDocument(source, { withStartIndices: true, withEndIndices: true, recognizeSelfClosing: isXhtml });
  const { selectAll } = selectorEngine();
  const select = (list: string[]) => (list.length > 0 ? selectAll<Node, Element>(list.join(","), tree) : []);

  const chosen = select(content);
  const picks: Picks = { roles: new Map(), hasContent: chosen.length > 0, fields: {} };
  for (const element of chosen) picks.roles.set(element.startIndex as number, CHOSEN);
  for (const element of select(exclude)) picks.roles.set(element.startIndex as number, IGNORED);

  const readValue = ({ name, attribs, children }: Element, attribute = name === "meta" ? "content" : "") => {
    if (attribute) return Object.hasOwn(attribs, attribute) ? cleanText(attribs[attribute] as string) : "";
    return textOf(source.slice(children[0]?.startIndex ?? 0, (children.at(-1)?.endIndex ?? -1) + 1));
  };
  for (const [name, { selector, attribute }] of Object.entries(fields)) {
    const values = select([selector])
      .slice(0, FIELD_VALUES)
      .map((element) => readValue(element, attribute).slice(0, FIELD_CHARS).trim())
      .filter(Boolean);
    if (values.length > 0) picks.fields[name] = [...new Set(values)];
  }
  return picks;
}
