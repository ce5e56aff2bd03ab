import { ATTRIBUTE, type Attributes } from "./attributes.js";
import { BLOCK, CONTAINER, KNOWN_TAG_COUNT, type Tag, tagId } from "./tags.js";
import { each, Vocabulary } from "./vocabulary.js";

// What the markup of an element says of its content. An element may have several roles.

/** The owner marked it as the text to index. */
export const CHOSEN = 1 << 0;
/** The owner marked it as text to leave out. */
export const IGNORED = 1 << 1;
export const MAIN = 1 << 2;
export const ARTICLE = 1 << 3;
export const HIDDEN = 1 << 4;
/** By its tag, role, class or id. */
export const NAVIGATION = 1 << 5;
/** A header, footer or aside: the site's when it stands outside the content, else part of the content. */
export const MARGIN = 1 << 6;
/** Another part of the site, such as a sidebar or cookie banner. */
export const FURNITURE = 1 << 7;
/** Its class or id names what surrounds a story, such as comments or related stories. Elsewhere that is content. */
export const TRIMMING = 1 << 8;
export const FORM = 1 << 9;
/** A section of a document. Its id comes from its heading, and its header and footer are its own. */
export const SECTION = 1 << 10;
/** Its class names the body of a story, as `entry-content` does. */
export const STORY_BODY = 1 << 11;
/** Its class is one that a CMS gives to a post, or to a generated list of pages. */
export const POST = 1 << 12;
/** The form that WordPress shows in the place of a post with a password. */
export const LOCKED = 1 << 13;
/** Its classes tell what kind of page this is, as those of `<body>` do. */
export const WRAPPER = 1 << 14;

// These are only steps towards the roles above.

/** A tab or fold, which is content even while hidden. */
const FOLD = 1 << 15;
/** A word after which the others describe a state or a topic, as in `has-sidebar` or `tag-cookies`. */
const QUALIFIER = 1 << 16;
/** A word after which `header` and `footer` still mean the site's, unlike in `card-header`. */
const SITE_WORD = 1 << 17;
const STORY_WORD = 1 << 18;
const BODY_WORD = 1 << 19;
const PUBLIC_ROLES = FOLD - 1;

const BY_TAG = new Uint16Array(KNOWN_TAG_COUNT);
for (const [name, roles] of [
  ...each("main", MAIN),
  ...each("article", ARTICLE),
  ...each("nav", NAVIGATION),
  ...each("search dialog", FURNITURE),
  ...each("header footer aside", MARGIN),
  ...each("form", FORM),
  ...each("section", SECTION),
  ...each("noscript", HIDDEN),
]) {
  BY_TAG[tagId(name)] = roles;
}

const BY_ARIA_ROLE = new Map([
  ...each("main", MAIN),
  ...each("article", ARTICLE),
  ...each("navigation menu menubar", NAVIGATION),
  ...each("search dialog alertdialog toolbar", FURNITURE),
  ...each("banner contentinfo complementary", MARGIN),
  ...each("tabpanel region", FOLD),
]);

const BY_WORD = new Vocabulary([
  ...each(
    "nav navbar navigation navheader navfooter navbox topnav subnav sidenav mainnav docnav menu menubar",
    NAVIGATION,
  ),
  ...each("breadcrumb breadcrumbs pagination pager toolbar topbar skip skiplink sidebar sphinxsidebar", FURNITURE),
  ...each("cookie cookies consent gdpr share sharing sharedaddy social newsletter modal popup respond", FURNITURE),
  ...each("advert advertisement ads catlinks commentform", FURNITURE),
  ...each("header footer masthead colophon", MARGIN),
  ...each("comment comments commentlist disqus related relatedposts recommended popular trending", TRIMMING),
  ...each("promo ad sponsored subscribe subscription signup widget byline author bio tags meta", TRIMMING),
  ...each("tab tabs tabpanel tabbed pane collapse collapsible accordion answer faq spoiler", FOLD),
  ...each("has with without no not is tag category language", QUALIFIER),
  ...each("section sect refsect chapter", SECTION),
  ...each("site global main page top bottom app", SITE_WORD),
  ...each("article entry post story", STORY_WORD),
  ...each("body content text", BODY_WORD),
]);

/** Whole class names and ids. */
const BY_NAME = new Vocabulary([
  // Text that is not shown, or that only operates the page.
  ...each("sr-only visually-hidden visuallyhidden screen-reader-text screen-reader-only element-invisible", HIDDEN),
  ...each("skip-link mw-jump-link mw-editsection headerlink", HIDDEN),
  ...each("mw-indicators sitesub sitenotice mw-redirectedfrom printfooter secedit dw__toc", HIDDEN),
  ...each("comment-respond comment-reply-link post-edit-link comment-edit-link", HIDDEN),
  ...each("hentry h-entry wp-block-post post-card node-teaser node--view-mode-teaser mw-category-generated", POST),
  ...each("post-password-form", LOCKED),
  ...each("dokuwiki", WRAPPER),
]);

const HIDING_STYLE = /(?:^|[;\s])(?:display\s*:\s*none|visibility\s*:\s*hidden)/i;
const CHOOSING = ATTRIBUTE["data-freshdex-body"] | ATTRIBUTE["data-pagefind-body"];
const IGNORING = ATTRIBUTE["data-freshdex-ignore"] | ATTRIBUTE["data-pagefind-ignore"];
const SWIFTYPE = ATTRIBUTE["data-swiftype-index"];
const HIDING = ATTRIBUTE.hidden | ATTRIBUTE["aria-hidden"] | ATTRIBUTE.style;
const DECLARING = CHOOSING | IGNORING | SWIFTYPE | HIDING | ATTRIBUTE.role | ATTRIBUTE.itemprop;

/** A longer id is a heading's slug or a defined name, not the name of a part of the layout. */
const LAYOUT_ID_CHARS = 24;

export function rolesOf(tag: Tag, attributes: Attributes): number {
  let roles = tag.flags & BLOCK ? (BY_TAG[tag.id] as number) : 0;
  if (attributes.has(ATTRIBUTE.class)) {
    // Words in the class of an inline element or heading name a style, as `comment` does in highlighted code.
    roles |= namedRoles(attributes, ATTRIBUTE.class) & (tag.flags & BLOCK && tag.level === 0 ? ~0 : HIDDEN);
  }
  if (tag.flags & CONTAINER && attributes.has(ATTRIBUTE.id) && !(roles & SECTION)) {
    const chars = attributes.end(ATTRIBUTE.id) - attributes.start(ATTRIBUTE.id);
    if (chars <= LAYOUT_ID_CHARS) roles |= namedRoles(attributes, ATTRIBUTE.id);
  }
  if (attributes.has(DECLARING)) roles |= declaredRoles(attributes);
  if (roles & FORM && roles & TRIMMING) roles |= FURNITURE;
  if (roles & FOLD) roles &= ~HIDDEN;
  return roles & PUBLIC_ROLES;
}

function declaredRoles(attributes: Attributes): number {
  let roles = BY_ARIA_ROLE.get(attributes.keyword(ATTRIBUTE.role)) ?? 0;
  if (attributes.has(CHOOSING) || attributes.keyword(SWIFTYPE) === "true") roles |= CHOSEN;
  if (attributes.has(IGNORING) || attributes.keyword(SWIFTYPE) === "false") roles |= IGNORED;
  if (attributes.keyword(ATTRIBUTE.itemprop) === "articlebody") roles |= STORY_BODY;
  const hidden =
    (attributes.has(ATTRIBUTE.hidden) && attributes.keyword(ATTRIBUTE.hidden) !== "until-found") ||
    attributes.keyword(ATTRIBUTE["aria-hidden"]) === "true" ||
    HIDING_STYLE.test(attributes.get(ATTRIBUTE.style));
  return hidden ? roles | HIDDEN : roles;
}

/** Looks up each name, and each word, of a value such as `site-footer mainNav`. */
function namedRoles(attributes: Attributes, attribute: number): number {
  const { source } = attributes;
  const end = attributes.end(attribute);
  let start = attributes.start(attribute);
  let nameStart = start;
  let roles = 0;
  let qualified = false;
  let previous = SITE_WORD;
  let afterLower = false;
  for (let index = start; index <= end; index++) {
    const code = index < end ? source.charCodeAt(index) : 0x20;
    const lower = code >= 0x61 && code <= 0x7a;
    const upper = code >= 0x41 && code <= 0x5a;
    if (!lower && (!upper || afterLower)) {
      // Shorter words are prefixes, as in `l-header`.
      const word = BY_WORD.find(source, start, index) ?? (index - start > 2 ? 0 : previous);
      qualified ||= word === QUALIFIER;
      if (!qualified && (word !== MARGIN || previous === SITE_WORD)) roles |= word;
      if (word === BODY_WORD && previous === STORY_WORD) roles |= STORY_BODY;
      previous = word;
      if (code <= 0x20) {
        roles |= BY_NAME.find(source, nameStart, index) ?? 0;
        nameStart = index + 1;
        qualified = false;
        previous = SITE_WORD;
      }
      start = upper ? index : index + 1;
    }
    afterLower = lower;
  }
  return roles;
}
