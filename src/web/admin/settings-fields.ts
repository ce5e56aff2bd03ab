// The settings form as data: which fields it has, and how each is spelled as text. The server checks the values.

type Values = Record<string, unknown>;

export interface SettingField {
  /** The setting's name, with its group's if it has one. */
  name: string;
  label: string;
  kind: "text" | "lines" | "flag" | "json";
  hint?: string;
  placeholder?: string;
}

const field =
  (kind: SettingField["kind"]) =>
  (name: string, label: string, hint?: string, placeholder?: string): SettingField => ({
    name,
    label,
    kind,
    hint,
    placeholder,
  });
const [text, lines, flag, json] = [field("text"), field("lines"), field("flag"), field("json")];

export const SECTIONS: Record<string, SettingField[]> = {
  "What to crawl": [
    lines("startUrls", "Start URLs", "One a line, as in every list here."),
    lines("sitemaps", "Sitemaps and feeds", "Beyond those that robots.txt names."),
    lines("include", "Include", "Replaces the start URL's folder. * matches anything.", "/docs/*"),
    lines("exclude", "Exclude", "These pages leave search at the next run.", "/archive/*"),
    lines("followOnly", "Follow only", "Their links are followed, and they are not indexed.", "/tags/*"),
    lines("ignoreParameters", "Ignored parameters", "Query parameters that never change the page.", "sort"),
    text("depth", "Depth", "The most links from a start URL.", "No limit"),
    text("concurrency", "Concurrency", "The most requests at a time."),
  ],
  "When to crawl": [
    text("schedule", "Full runs", "A cron expression such as 0 3 * * *, or off.", "Every 24 hours"),
    text("timezone", "Time zone", "Such as Europe/Stockholm.", "The server's"),
    text("adaptive.everyMinutes", "Minutes between adaptive runs", "0 turns them off."),
    text("adaptive.requestsPerDay", "Adaptive requests a day", "Their budget between full runs."),
  ],
  "What to read": [
    lines("extract.content", "Content selectors", "CSS. Without any, the main text is found by itself.", "main"),
    lines("extract.exclude", "Selectors to leave out", "CSS.", ".comments"),
    flag("extract.keepRepeated", "Keep text that most pages repeat"),
    flag("render", "Render pages in a browser first"),
  ],
  "When to reindex": [
    text("reindex.policy", "Policy", "content is exact. modified-date goes by Last-Modified."),
    text(
      "reindex.indexingIntervalDays",
      "Indexing interval in days",
      "A page is left alone this long after it is indexed.",
    ),
    flag("reindex.ignoreLastModifiedDate", "Ignore Last-Modified, and send no conditional requests"),
    flag("reindex.useFileSizeToIdentifyChange", "Reindex a page only if its size has changed"),
  ],
  Search: [
    lines("search.synonyms", "Synonyms", "One group a line, with commas between its words.", "tv, television"),
    json(
      "search.bestBets",
      "Best bets",
      "JSON. The query reports add these for you.",
      '[{"queries": ["help"], "url": "/contact"}]',
    ),
    json("search.boosts", "Boosts", "JSON: patterns, each with a factor.", '{"/archive/*": 0.5}'),
    lines("allowedOrigins", "Other origins that may search", "Where else the widget is used.", "https://example.org"),
    flag("public", "Let anyone search it, even if it is crawled with credentials or on a private address"),
  ],
  Advanced: [
    lines("ignoreRobots", "Robots rules to ignore", "On your own site: robots.txt, noindex or nofollow."),
    lines("renderOrigins", "Other origins that rendering may load", "Such as a CDN that holds the site's scripts."),
    json("extract.fields", "Fields to filter by", "JSON: names, each with a selector.", '{"author": ".byline"}'),
    lines("webhooks", "New webhooks", "They replace the present ones, which are never shown. Write none to end them."),
  ],
};

export function textOf({ name, kind }: SettingField, settings: Values): string {
  const value = name.split(".").reduce<unknown>((group, key) => (group as Values | undefined)?.[key], settings);
  if (kind === "flag") return value ? "on" : "";
  if (kind === "json") return Object.keys(value ?? {}).length > 0 ? JSON.stringify(value, null, 2) : "";
  return [value ?? []]
    .flat()
    .map((entry) => [entry].flat().join(", "))
    .join("\n");
}

function parsed({ name, kind }: SettingField, typed: string): unknown {
  if (kind === "flag") return typed !== "";
  if (typed === "" || (name === "webhooks" && typed.toLowerCase() === "none")) return null;
  if (kind !== "json") return kind === "lines" ? typed.split(/\r?\n/) : typed;
  try {
    return JSON.parse(typed);
  } catch (error) {
    throw new Error(`${name}: this is not JSON (${(error as Error).message}).`);
  }
}

/** Only what the owner has changed, so that a save never undoes a change made elsewhere to another field. */
export function patchOf(settings: Values, typedIn: (name: string) => string): Values {
  const patch: Values = {};
  for (const each of Object.values(SECTIONS).flat()) {
    const typed = typedIn(each.name);
    if (typed === textOf(each, settings)) continue;
    const [group = "", member] = each.name.split(".");
    patch[group] = member ? { ...(patch[group] as Values), [member]: parsed(each, typed) } : parsed(each, typed);
  }
  return patch;
}
