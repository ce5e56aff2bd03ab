import { decodeHTML } from "entities/decode";
import { addRobotsMeta } from "../directives.js";
import type { Content, Extraction } from "../types.js";
import { ATTRIBUTE, type Attributes } from "./attributes.js";
import { readJsonLd } from "./json-ld.js";
import { cleanText } from "./text.js";

/** Dates of publication only: a modification stamp may move while the page stays the same. */
const DATE_NAMES = [
  "article:published_time",
  "datepublished",
  "dcterms.issued",
  "dc.date.issued",
  "dcterms.created",
  "citation_publication_date",
  "pubdate",
  "publishdate",
];

/** What a CMS adds to the site's name in the title of a feed or search description: "» Feed", "Atom feed", "(en)". */
const LINK_TITLE_TAIL = / » .*| (?:[-–|] )?(?:(?:RSS|Atom)(?: [\d.]+)?(?:[ -]feed)?|feed|\([a-z-]{2,10}\))$/i;
/** More names than a page has reason to give. */
const NAMES = 10;

export interface Described {
  page: Omit<Extraction, "content" | "links">;
  content: Omit<Content, "blocks">;
  /** The page calls itself a news story or blog post. */
  isStory: boolean;
  /** The classes of `<body>`, in lower case and parted by single spaces. */
  classes: string;
  /** What the page calls the site. */
  siteNames: string[];
  /** The titles of its feeds, which are often the site's name too. */
  feedNames: string[];
}

/** Gathers what a page says about itself. */
export class Metadata {
  hasScripts = false;
  hasPassword = false;
  readonly #page: Described["page"] = { noindex: false, nofollow: false };
  readonly #metas = new Map<string, string[]>();
  readonly #title: string[] = [];
  readonly #jsonLd: string[] = [];
  #capturing: string[] = [];
  #language = "";
  #classes = "";
  readonly #feedNames: string[] = [];

  /** Returns whether the element's text is wanted, through `addText`. */
  addElement(name: string, attributes: Attributes, inHead: boolean): boolean {
    switch (name) {
      case "title":
        this.#capturing = this.#title;
        return this.#title.length === 0;
      case "script": {
        this.#capturing = this.#jsonLd;
        const isData = attributes.keyword(ATTRIBUTE.type) === "application/ld+json";
        this.hasScripts ||= !isData;
        return isData;
      }
      case "html":
        this.#language ||= attributes.get(ATTRIBUTE.lang);
        break;
      case "base": {
        const href = attributes.get(ATTRIBUTE.href).trim();
        if (href && !/^(?:data|javascript):/i.test(href)) this.#page.base ??= href;
        break;
      }
      case "link":
        this.#addLink(attributes, inHead);
        break;
      case "meta":
        this.#addMeta(attributes);
    }
    return false;
  }

  addClasses(attributes: Attributes): void {
    this.#classes += ` ${attributes.keyword(ATTRIBUTE.class)}`;
  }

  addText(text: string): void {
    this.#capturing.push(text);
  }

  describe(): Described {
    const data = readJsonLd(this.#jsonLd);
    const content: Described["content"] = {
      title: cleanText(decodeHTML(this.#title.join(""))),
      description: firstText(this.#values("description", "og:description", "twitter:description")),
      language: languageOf(this.#language || firstText(this.#values("content-language", "dc.language", "og:locale"))),
    };
    const date = [...this.#values(...DATE_NAMES), ...data.published].map(dateOf).find(Boolean);
    if (date) content.date = date;
    const image = firstText([...this.#values("og:image", "twitter:image"), ...data.images]);
    if (image) content.image = image;
    const categories = [
      ...this.#values("article:section", "category"),
      ...data.categories.map((name) => decodeHTML(name)),
    ];
    const category = [...new Set(categories.map(cleanText))].filter(Boolean);
    if (category.length > 0) content.fields = { category };

    const page = this.#page;
    const refresh = this.#values("refresh").map(refreshTarget).find(Boolean);
    if (refresh) page.refresh = refresh;
    const generator = firstText(this.#values("generator"));
    if (generator) page.generator = generator;
    const declared = [
      ...this.#values("og:site_name", "application-name"),
      ...data.siteNames.map((name) => decodeHTML(name)),
    ];
    const siteNames = namesOf(declared);
    if (siteNames[0]) page.siteName = siteNames[0];
    const feedNames = namesOf(this.#feedNames).map((name) => name.replace(LINK_TITLE_TAIL, ""));
    const isStory = data.isStory || this.#values("og:type").includes("article");
    return { page, content, isStory, classes: cleanText(this.#classes), siteNames, feedNames };
  }

  #values(...names: string[]): string[] {
    return names.flatMap((name) => this.#metas.get(name) ?? []);
  }

  #addLink(attributes: Attributes, inHead: boolean): void {
    const href = attributes.get(ATTRIBUTE.href).trim();
    if (!href) return;
    if (inHead && attributes.hasToken(ATTRIBUTE.rel, "canonical")) this.#page.canonical ??= href;
    if (/^application\/(?:rss|atom|opensearchdescription)\+xml/.test(attributes.keyword(ATTRIBUTE.type))) {
      this.#feedNames.push(attributes.get(ATTRIBUTE.title));
    }
  }

  #addMeta(attributes: Attributes): void {
    const content = attributes.get(ATTRIBUTE.content);
    for (const attribute of [ATTRIBUTE.name, ATTRIBUTE.property, ATTRIBUTE.itemprop, ATTRIBUTE["http-equiv"]]) {
      const name = attributes.keyword(attribute);
      if (!name) continue;
      addRobotsMeta(this.#page, name, content);
      const values = this.#metas.get(name);
      if (values) values.push(content);
      else this.#metas.set(name, [content]);
    }
  }
}

function namesOf(values: string[]): string[] {
  return values.slice(0, NAMES).map(cleanText).filter(Boolean);
}

function firstText(values: string[]): string {
  return values.map(cleanText).find(Boolean) ?? "";
}

export function languageOf(declared: string): string {
  const tag = declared.trim().toLowerCase().replaceAll("_", "-");
  return /^[a-z]{2,3}(?:-[a-z\d]{1,8}){0,8}(?![a-z\d])/.exec(tag)?.[0] ?? "";
}

/** The day as the page writes it, whatever the time zone. */
export function dateOf(value: string): string | undefined {
  const date = /^\s*(\d{4})[-/]?(\d\d)[-/]?(\d\d)(?!\d)/.exec(value)?.slice(1).join("-");
  return date && new Date(date).toJSON()?.startsWith(date) ? date : undefined;
}

function refreshTarget(content: string): string | undefined {
  const target = /^\s*0+(?:\.\d*)?[\s;,]+(?:url\s*=\s*)?(.*)/is.exec(content)?.[1]?.trim();
  const quote = target?.[0];
  return quote === '"' || quote === "'" ? target?.split(quote)[1] : target;
}
