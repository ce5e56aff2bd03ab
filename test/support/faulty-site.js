// One site whose folders are each served by a handler with its own idea of conditional requests.
import { createHash, randomUUID } from "node:crypto";
import { DAY_MS, page, serveSite } from "./site.js";

export const PAGES_PER_FOLDER = 8;
export const FROZEN_DATE = "Mon, 02 Mar 2015 09:00:00 GMT";
const NODES = 5;

const httpDate = (ms) => new Date(ms).toUTCString();
const hash = (text) => createHash("md5").update(text).digest("hex");

/** RFC 9110 §13.2.2: If-None-Match decides alone when it is there. */
function byTheBook(asked, headers) {
  const tags = asked["if-none-match"]?.split(", ");
  const since = Date.parse(asked["if-modified-since"]);
  return { headers, current: tags ? tags.includes(headers.etag) : Date.parse(headers["last-modified"]) <= since };
}

/** Each gives the validators to send, whether to answer 304, and any markup to add to the head. */
const HANDLERS = {
  static: (asked, { body, modifiedMs }) =>
    byTheBook(asked, { etag: `"${hash(body)}"`, "last-modified": httpDate(modifiedMs) }),
  "always-304": (asked, { nowMs }) => ({
    headers: { "last-modified": httpDate(nowMs) },
    current: "if-modified-since" in asked || "if-none-match" in asked,
  }),
  checking: (asked, { nowMs, modifiedMs }) => ({
    headers: { "last-modified": httpDate(nowMs) },
    current: modifiedMs <= Date.parse(asked["if-modified-since"]),
  }),
  equality: (asked, { modifiedMs }) => ({
    headers: { "last-modified": httpDate(modifiedMs) },
    current: asked["if-modified-since"] === httpDate(modifiedMs),
  }),
  cms: (_, { modifiedMs }) => ({
    headers: { "last-modified": httpDate(modifiedMs) },
    current: false,
    head: `<script nonce="${randomUUID()}"></script>`,
  }),
  frozen: (asked) => byTheBook(asked, { "last-modified": FROZEN_DATE }),
  balanced: (asked, { body, modifiedMs, hits }) =>
    byTheBook(asked, { etag: `"node${hits % NODES}-${hash(body)}"`, "last-modified": httpDate(modifiedMs) }),
};

export const FOLDERS = Object.keys(HANDLERS);

/**
 * Each of `folders` has a listing, `/cms/`, and pages, `/cms/p0` and on. `/cms/p3` holds the word `cms3x`, and
 * `/always-304/p3` the word `always3043x`. The home page is static and links to the listings.
 *
 * `edit(path, text)` replaces a page's text. `add(path, text)` makes a page and links to it from its listing.
 * Both move the site's own clock, the one in its Date header, a few seconds on, so that no test has to wait.
 */
export async function faultySite(t, { folders = FOLDERS, pages = PAGES_PER_FOLDER } = {}) {
  const site = await serveSite(t, {});
  const records = new Map();
  let aheadMs = 0;
  const now = () => Math.floor((Date.now() + aheadMs) / 1000) * 1000;

  function publish(path, text, links = []) {
    const record = { text, links, modifiedMs: now() - 30 * DAY_MS + records.size * 1000, hits: 0 };
    const handler = HANDLERS[path.split("/")[1] || "static"];
    const render = (head) => page(`Page ${path}`, record.text, record.links, head);
    records.set(path, record);
    site.routes[path] = (request) => {
      const nowMs = now();
      record.hits++;
      const { headers, current, head } = handler(request.headers, { ...record, body: render(), nowMs });
      const sent = { ...headers, date: httpDate(nowMs) };
      return current ? { status: 304, headers: sent } : { headers: sent, body: render(head) };
    };
  }

  function touch(path) {
    aheadMs += 1000;
    records.get(path).modifiedMs = now();
    aheadMs += 1000;
  }

  const listings = folders.map((folder) => `/${folder}/`);
  publish("/", "Welcome home.", listings);
  for (const folder of folders) {
    const paths = Array.from({ length: pages }, (_, index) => `/${folder}/p${index}`);
    publish(`/${folder}/`, "All the pages of this folder.", paths);
    for (const [index, path] of paths.entries()) publish(path, `About ${folder.replace("-", "")}${index}x only.`);
  }

  site.edit = (path, text) => {
    records.get(path).text = text;
    touch(path);
  };
  site.add = (path, text) => {
    const listing = `/${path.split("/")[1]}/`;
    publish(path, text);
    records.get(listing).links.push(path);
    touch(path);
    touch(listing);
  };
  return site;
}
