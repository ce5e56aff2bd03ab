/** A paragraph, cell, list item or heading. White space is collapsed: `text` is never empty and has no line break. */
export interface Block {
  text: string;
  /** 1 to 6 on a heading. */
  level?: number;
  /** The block names something that the page defines, as `<dt>` does. */
  term?: boolean;
  /** The fragment, without `#`, that leads a browser to this block. */
  anchor?: string;
  /** Nearly all of the text is link text. */
  linked?: boolean;
  /** The page's markup says that this is its content, as `<main>` and `<article>` do. */
  declared?: boolean;
}

export interface Link {
  /** As written, entities decoded. */
  href: string;
  /** Empty for links outside the main text, whose wording says nothing of their target. */
  text: string;
}

/** What a visitor can find. Any change to it is a change to the page. */
export interface Content {
  title: string;
  description: string;
  /** A lower-case BCP 47 tag, or empty when the page declares none. */
  language: string;
  blocks: Block[];
  /** When the page says it was published, as `YYYY-MM-DD`. */
  date?: string;
  image?: string;
  /** Values to filter by, such as `category`. */
  fields?: Record<string, string[]>;
  /** Multiplies the page's score. */
  boost?: number;
}

export interface RobotsDirectives {
  noindex: boolean;
  nofollow: boolean;
}

export interface Extraction extends RobotsDirectives {
  content: Content;
  /** Why the page is kept and followed, but is no search result. */
  whyNot?: string;
  /** In document order, without those marked `rel=nofollow` unless they were asked for. */
  links: Link[];
  /** The first usable `<base href>`, as written. */
  base?: string;
  /** `<link rel=canonical>`, as written. */
  canonical?: string;
  /** Where an immediate `<meta http-equiv=refresh>` leads, as written. */
  refresh?: string;
  /** The page only asks the visitor to sign in. */
  signIn?: boolean;
  /** The page has scripts and no text to speak of. */
  shell?: boolean;
  /** `<meta name=generator>`. */
  generator?: string;
  /** `og:site_name`, or the like. */
  siteName?: string;
  /** A tag, date, author or category listing, or a blog's front page. The text of its posts is left out. */
  listing?: boolean;
  /** A sentence for the owner, naming the setting of the CMS that probably caused `noindex`. */
  noindexHint?: string;
}
