// URLs that operate a CMS rather than show its content. Each rule needs a spelling that only software would choose, so
// that an article named "history" or "login" is never taken for one.

const EDIT = "it is an edit page";
const HISTORY = "it is a page's history, or an old revision";
const ACCOUNT = "it is a sign-in or account page";
const REPLY = "it is a reply form";
const COPY = "it is a print or export view";
const FEED = "it is a feed";
const API = "it is an API of the CMS";
const TOOL = "it is a tool of the CMS";
const CART = "it changes a shopping cart";

type Rule = [pattern: string, reason: string];

/** MediaWiki's namespace of generated pages, in its larger languages. */
const SPECIAL_NAMES = "Special Spezial Spécial Especial Speciale Speciaal Specjalna Служебная 特別 特殊".split(" ");
const SPECIAL = `(?:${SPECIAL_NAMES.map(encodeURIComponent).join("|")})(?::|%3A)`;
/** These lead to articles and files that nothing else may link to. */
const USEFUL_SPECIAL =
  "All_?[Pp]ages|Alle_Seiten|Toutes_les_pages|Categories|SpecialPages|MyLanguage|FilePath|Redirect";
const SPECIAL_RULES: Rule[] = [
  [`${SPECIAL}(?:UserLog(?:in|out)|CreateAccount|PasswordReset)`, ACCOUNT],
  [`${SPECIAL}Random`, "it leads to a random page"],
  [`${SPECIAL}(?!${USEFUL_SPECIAL})[A-Z%]`, TOOL],
];

/** Each follows a slash. `$` is the end of the path. */
const PATH_RULES: Rule[] = [
  ...SPECIAL_RULES,
  // WordPress. A bare /feed/ may be an article, so only the forms that cannot be one are listed.
  [String.raw`wp-(?:login|signup|activate)\.php$`, ACCOUNT],
  [String.raw`wp-admin(?:/|$)|wp-(?:cron|trackback|comments-post)\.php$`, TOOL],
  [String.raw`wp-json(?:/|$)|xmlrpc\.php$`, API],
  [String.raw`comments/feed/$|feed/(?:atom|rss2?|rdf)/$|\d{4}/\d\d/(?:\d\d/)?[^/]+/(?:feed|trackback)/$`, FEED],
  // DokuWiki. Its fetch.php serves attachments, which are content.
  [String.raw`lib/exe/(?!fetch)\w+\.php`, TOOL],
  // Drupal
  [String.raw`node/(?:\d+/(?:edit|delete)$|add(?:/|$))`, EDIT],
  [String.raw`node/\d+/revisions(?:/|$)`, HISTORY],
  [String.raw`comment/reply/(?:node/)?\d`, REPLY],
  [String.raw`print(?:mail|pdf)?/node/\d+$|book/export/html/\d+$`, COPY],
  [String.raw`taxonomy/term/\d+/feed$`, FEED],
  // Joomla
  [String.raw`administrator/index\.php$`, ACCOUNT],
  // Confluence
  [String.raw`(?:login|dologin|logout|signup|forgotuserpassword)\.action$`, ACCOUNT],
  [String.raw`pages/(?:editpage|createpage|copypage|resumedraft)\.action$`, EDIT],
  [String.raw`pages/(?:viewpreviousversions|diffpages\w*)\.action$`, HISTORY],
  [String.raw`(?:pdfpageexport|viewpagesrc|viewpagestorage)\.action$|exportword$`, COPY],
  [String.raw`(?:pages/viewinfo|dosearchsite|createrssfeed)\.action$`, TOOL],
  // Discourse
  [String.raw`(?:t|c)/[^?]+/\d+\.(?:rss|json)$`, FEED],
  [String.raw`t/[^/]+/\d+/print$`, COPY],
  [String.raw`posts/\d+/revisions/\d`, HISTORY],
  // phpBB
  [String.raw`[um]cp\.php$`, ACCOUNT],
];

/** Each starts a parameter. `$` is the end of its value. */
const PARAMETER_RULES: Rule[] = [
  ...SPECIAL_RULES.map(([pattern, reason]): Rule => [`title=${pattern}`, reason]),
  ["(?:action|veaction|do)=(?:edit|editsource|formedit|submit|delete|protect|revert|draft)$|redlink=1$", EDIT],
  [String.raw`(?:action|do)=(?:history|revisions|diff)$|oldid=\d|diff=(?:\d+|prev|next|cur)$`, HISTORY],
  ["(?:action|do)=(?:log(?:in|out)|register|lostpassword|resendpwd)$|option=com_users$", ACCOUNT],
  [String.raw`replytocom=\d|replyToComment=\d|showCommentArea=true$`, REPLY],
  ["printable=yes$|print=(?:1|yes|true)$|(?:view|action)=print$|action=(?:raw|render)$|do=export_|mobileaction=", COPY],
  ["feed=(?:rss2?|atom|rdf|comments-rss2)$|format=feed$", FEED],
  ["rest_route=", API],
  ["action=(?:purge|watch|unwatch)$|do=(?:backlink|recent|media|subscribe)$|option=com_mailto$", TOOL],
  [String.raw`add[-_]to[-_](?:cart|wishlist)=\d`, CART],
];

/** Spellings that mean an action only together. Each is tried on the whole URL. */
const COMBINED_RULES: Rule[] = [
  [String.raw`/doku\.php.*[?&](?:rev|at)=[1-9]|[?&]id=[^&]*&rev=\d{10}|\?rev=\d{10}$`, HISTORY],
  [String.raw`/doku\.php.*[?&]do=(?:admin|profile|search)|[?&]title=[^&]*&action=(?:info|credits)`, TOOL],
  [String.raw`/index\.php.*[?&]redirect=no(?:&|$)`, TOOL],
  [String.raw`/viewpage\.action\?.*pageVersion=`, HISTORY],
  [String.raw`/posting\.php\?.*mode=`, REPLY],
  [String.raw`/api\.php\?(?:.*&)?action=|/load\.php\?.*modules=`, API],
  [String.raw`/(?:user/)?(?:login|register|password)\?destination=`, ACCOUNT],
  ["/component/users/.*[?&]view=(?:login|registration|reset|remind)", ACCOUNT],
  [String.raw`[?&]task=\w+\.(?:edit|add)(?:&|$)`, EDIT],
];

/** One expression for all the rules, with a group for each, so that an ordinary URL costs one search. */
function matcher(before: string, end: string, rules: Rule[]): (text: string) => string | null {
  const groups = rules.map(([pattern]) => `(${pattern.replaceAll("$", () => end)})`);
  const expression = new RegExp(`${before}(?:${groups.join("|")})`);
  return (text) => {
    const match = expression.exec(text);
    return match && (rules[match.findLastIndex(Boolean) - 1] as Rule)[1];
  };
}

const byPath = matcher("/", "$", PATH_RULES);
const byParameter = matcher("[?&;]", "(?:[&;]|$)", PARAMETER_RULES);
const byCombination = matcher("", "$", COMBINED_RULES);

/** Why a normalised URL is no content of a CMS, or null when it may be. */
export function isCmsAction(url: string): string | null {
  const path = url.indexOf("/", 8);
  const query = url.indexOf("?", path);
  if (query < 0) return byPath(url.slice(path));
  return byPath(url.slice(path, query)) ?? byParameter(url.slice(query)) ?? byCombination(url.slice(path));
}
