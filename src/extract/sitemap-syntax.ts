// The ways to write a list of URLs: sitemap, sitemap index, RSS, Atom and plain text.

import { Refusal } from "../errors.js";
import { LIMITS } from "../limits.js";
import { type Lastmod, parseLastmod } from "./sitemap-date.js";
import { type Attributes, localName, type TextSink, xmlSink } from "./xml.js";

export interface SitemapEntry extends Lastmod {
  /** Absolute, and otherwise as written. */
  url: string;
}

export interface Sitemap {
  /** An index lists other sitemaps. A feed may list only the latest pages. */
  kind: "pages" | "index" | "feed";
  entries: SitemapEntry[];
}

/** Twenty times what sitemaps.org allows in one file. */
const MAX_ENTRIES = 1_000_000;

const DIALECTS = new Map<string, { kind: Sitemap["kind"]; entry: string }>([
  ["urlset", { kind: "pages", entry: "url" }],
  ["sitemapindex", { kind: "index", entry: "sitemap" }],
  ["rss", { kind: "feed", entry: "item" }],
  ["rdf", { kind: "feed", entry: "item" }],
  ["feed", { kind: "feed", entry: "entry" }],
]);
/** Best first. */
const DATE_FIELDS = ["lastmod", "updated", "modified", "pubdate", "published", "date"];
const FIELDS = new Set(["loc", "link", "guid", ...DATE_FIELDS]);

const WEB_URL = /^https?:\/\//i;
const HOST_AND_PATH = /^(?:[\p{L}\d-]+(?:\.[\p{L}\d-]+)*\.\p{L}{2,}|\d+(?:\.\d+){3}|localhost)(?::\d+)?\//u;

/** Null unless the text is unmistakably a web address. One without a scheme or host takes the sitemap's. */
function addressIn(written: string, base: URL): string | null {
  if (written.length > LIMITS.urlChars) return null;
  let url = written;
  if (!WEB_URL.test(written)) {
    if (written.startsWith("/")) url = (written.startsWith("//") ? base.protocol : base.origin) + written;
    else if (HOST_AND_PATH.test(written) || written.split(/[/?]/, 1)[0]?.toLowerCase() === base.host) {
      url = `${base.protocol}//${written}`;
    } else return null;
  }
  return URL.parse(url) && url;
}

/** Of text that stands where only a URL can, and so may be relative. */
function locationIn(written: string | undefined, base: URL): string | null {
  if (!written || written.length > LIMITS.urlChars) return null;
  const url = addressIn(written, base) ?? URL.parse(written, base.href)?.href ?? "";
  return WEB_URL.test(url) ? url : null;
}

function add({ entries }: Sitemap, url: string, date = ""): void {
  if (entries.push({ url, ...parseLastmod(date) }) > MAX_ENTRIES) {
    throw new Refusal(`it lists more than the limit of ${MAX_ENTRIES.toLocaleString("en")} URLs`);
  }
}

export function xmlReader(sitemap: Sitemap, base: URL): TextSink {
  let entryName = "";
  let prefix = "";
  let entryDepth = 0;
  let bareText = "";
  let field = "";
  let value = "";
  const values = new Map<string, string>();

  const keep = (name: string, text = "") => {
    if (text.trim() && !values.has(name)) values.set(name, text.trim());
  };
  const openRoot = (name: string, local: string) => {
    const dialect = DIALECTS.get(local);
    if (!dialect) {
      const html = /^(?:html|head|body|meta|title|script|div|h1|p)$/.test(local);
      throw new Refusal(`it is ${html ? "an HTML page" : `a <${name.slice(0, 40)}> document`}, not a sitemap or feed`);
    }
    sitemap.kind = dialect.kind;
    entryName = dialect.entry;
  };
  const openField = (name: string, local: string, { href, rel = "alternate" }: Attributes) => {
    // Extensions reuse the names (image:loc, atom:link), but their dates (dc:date, atom:updated) are the page's.
    const own = name.length - local.length === prefix.length && name.startsWith(prefix);
    if (!FIELDS.has(local) || !(own || DATE_FIELDS.includes(local))) return;
    if (href === undefined) [field, value] = [local, ""];
    else if (rel === "alternate") keep(local, href);
  };
  const closeEntry = () => {
    const url =
      locationIn(values.get("loc") ?? values.get("link"), base) ??
      addressIn(values.get("guid") ?? bareText.trim(), base);
    if (url) add(sitemap, url, values.get(DATE_FIELDS.find((name) => values.has(name)) ?? ""));
    values.clear();
    entryDepth = 0;
    bareText = "";
  };

  return xmlSink({
    open(name, attributes, depth) {
      const local = localName(name).toLowerCase();
      if (depth === 1) openRoot(name, local);
      else if (entryDepth === 0 && local === entryName) {
        entryDepth = depth;
        prefix = name.slice(0, -local.length);
      } else if (depth === entryDepth + 1) {
        // Forgiving this would swallow every entry that follows.
        if (name.toLowerCase() === prefix + entryName) throw new Refusal(`it is malformed: a <${name}> is not closed`);
        openField(name, local, attributes);
      }
    },
    text(text, depth) {
      if (field) value += text;
      else if (entryDepth > 0 && depth === entryDepth) bareText += text;
    },
    close(_name, depth) {
      if (depth === entryDepth) closeEntry();
      else if (field) {
        keep(field, value);
        field = "";
      }
    },
  });
}

/** One URL a line. A heading or remark among them is passed over, but most lines must be URLs. */
export function textReader(sitemap: Sitemap, base: URL): TextSink {
  let unfinished = "";
  let strays = 0;
  let firstStray = "";
  const readLine = (line: string) => {
    // A spreadsheet quotes its cells, and puts tabs between them.
    const cell = line.trim().split("\t", 1)[0] ?? "";
    const written = cell.replace(/^"(.*)"$/, "$1").trim();
    if (written === "" || written.startsWith("#")) return;
    const url = addressIn(written, base);
    if (url) add(sitemap, url);
    else if (strays++ === 0) firstStray = written.slice(0, 60);
  };
  return {
    write(text) {
      const lines = (unfinished + text).split(/[\r\n]+/);
      unfinished = (lines.pop() ?? "").slice(0, 2 * LIMITS.urlChars);
      for (const line of lines) readLine(line);
    },
    end() {
      readLine(unfinished);
      if (strays > sitemap.entries.length) {
        throw new Refusal(`it is not a sitemap or a list of URLs: it has the line ${JSON.stringify(firstStray)}`);
      }
      if (sitemap.entries.length === 0) throw new Refusal("it is empty");
    },
  };
}
