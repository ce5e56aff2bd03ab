// The interface that plug-ins are written against.

import type { SearchResult } from "../../search/types.js";
import type { RunReport } from "../report.js";

type Eventually<Value> = Value | Promise<Value>;
// biome-ignore lint/suspicious/noConfusingVoidType: a hook that edits in place returns nothing
type Edited<Value> = Eventually<Value | void>;

export interface PluginLink {
  url: string;
  /** Empty for a link outside the main text. */
  text: string;
}

/** A page as it will be indexed. */
export interface PluginPage {
  readonly url: string;
  title: string;
  /** One paragraph, cell or heading a line. */
  text: string;
  description: string;
  /** A BCP 47 tag, or empty. */
  language: string;
  /** `YYYY-MM-DD`. */
  date?: string;
  image?: string;
  /** Values to filter by, such as `category`. */
  fields: Record<string, string[]>;
  /** Multiplies the page's score: 2 lifts it, 0.5 lowers it. */
  boost?: number;
}

/** What a parser or a source makes. All is optional; links may be relative. */
export interface SuppliedPage extends Partial<Omit<PluginPage, "url" | "fields">> {
  fields?: Record<string, string | string[]>;
  links?: (string | PluginLink)[];
}

export interface DocumentRef {
  /** Where a search hit leads. It is never requested. */
  url: string;
  /** Any value that changes when the document does. */
  version: string | number;
  /** Anything else is handed back to `load`. */
  [more: string]: unknown;
}

export interface Plugin {
  /** Change it when the plug-in would treat the same page differently for a reason outside its own file. */
  version?: string | number;
  /** More URLs to crawl from, within the site's scope. */
  startUrls?(): Eventually<Iterable<string>>;
  /** Return false, or a reason, to keep the URL out of the site. */
  allowUrl?(url: string): Edited<boolean | string>;
  /** Edit the headers, or the path and query, of a request to the site's own origins. Makes the site private. */
  request?(request: { url: string; headers: Record<string, string> }): Edited<typeof request>;
  /** Parsers by media type, such as `text/csv`. */
  parsers?: Record<
    string,
    (bytes: Uint8Array, about: { url: string; contentType: string }) => Eventually<SuppliedPage>
  >;
  /** Edit or replace the links found on a page. */
  links?(links: PluginLink[], page: { url: string }): Edited<(string | PluginLink)[]>;
  /** Edit or replace a page before it is indexed. Return null to leave it out; its links are still followed. */
  page?(page: PluginPage): Edited<PluginPage | null>;
  /** Edit or replace a page of search results. */
  results?(result: SearchResult): Edited<SearchResult>;
  /** Documents from somewhere other than a crawl. Makes the site private. */
  documents?: {
    list(): Eventually<Iterable<DocumentRef> | AsyncIterable<DocumentRef>>;
    /** Asked only for new and changed documents. Null: it is gone. */
    load(ref: DocumentRef): Eventually<SuppliedPage | null>;
  };
  indexed?(event: { url: string; change: "added" | "updated" }): Eventually<void>;
  removed?(event: { url: string; reason: string }): Eventually<void>;
  error?(event: { url: string | null; message: string }): Eventually<void>;
  finished?(report: RunReport): Eventually<void>;
}

export interface PluginContext {
  site: { name: string; startUrls: string[] };
  /** As given in the settings. */
  options: Record<string, unknown>;
}

/** A plug-in module's default export: the plug-in, or a function that makes one. */
export type PluginFactory = (context: PluginContext) => Eventually<Plugin>;
