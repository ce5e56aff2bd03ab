import { Parser } from "htmlparser2";
import { marked } from "marked";
import { parseDocument } from "yaml";
import type { Draft } from "./draft.js";

const FRONT_MATTER = /^---[ \t]*\n(?=[\w"'#])(.{0,20000}?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)/s;
const INLINE = new Set("a abbr b code del em i ins kbd mark s samp small span strong sub sup tt u var".split(" "));
const UNSEEN = new Set(["script", "style"]);

/** Takes the YAML front matter into the draft, and returns the rest. */
function readFrontMatter(text: string, draft: Draft): string {
  const [whole, yaml] = FRONT_MATTER.exec(text) ?? [];
  if (!whole || !yaml || !/^[\w"'-]+:/m.test(yaml)) return text;
  const matter = parseDocument(yaml, { schema: "failsafe" });
  const value = (...keys: string[]) =>
    keys.map((key) => matter.get(key)).find((each) => typeof each === "string") ?? "";
  draft.title = value("title");
  draft.description = value("description", "summary");
  draft.language = value("lang", "language");
  draft.date = value("date");
  return text.slice(whole.length);
}

/** By way of HTML, which Markdown may also hold. All of it is content, and a browser that shows it has no anchors. */
export function readMarkdown(text: string, draft: Draft): void {
  draft.type = "md";
  let block = "";
  let level = 0;
  let unseen = false;
  let link: { href: string; text: string } | undefined;
  const boundary = (name: string, opens: boolean) => {
    if (name === "br" || name === "img") block += " ";
    else if (!INLINE.has(name)) {
      draft.add(block, { level });
      block = "";
      level = opens && /^h[1-6]$/.test(name) ? Number(name[1]) : 0;
      unseen = opens && UNSEEN.has(name);
    }
  };
  new Parser({
    onopentag(name, { href }) {
      if (name === "a" && href) link = { href, text: "" };
      boundary(name, true);
    },
    ontext(piece) {
      if (unseen) return;
      block += piece;
      if (link) link.text += piece;
    },
    onclosetag(name) {
      if (name === "a" && link) {
        draft.link(link.href, link.text);
        link = undefined;
      }
      boundary(name, false);
    },
  }).end(marked.parse(readFrontMatter(text, draft), { async: false }));
  draft.add(block);
}
