import { h } from "../../web/view/tree.js";
import { markupOf } from "./markup.js";

export const DESCRIPTION_TYPE = "application/opensearchdescription+xml";

/** OpenSearch 1.1 allows 16 characters. */
export function shortNameOf(siteNames: string[]): string {
  return [...(siteNames.join(", ") || "Freshdex")].slice(0, 16).join("");
}

/** Lets a browser search from its address bar. `scope` holds the sites and key that each search carries. */
export function descriptionOf(baseUrl: string, siteNames: string[], scope: URLSearchParams): string {
  const query = `q={searchTerms}${scope.size > 0 ? `&${scope}` : ""}`;
  const description = h(
    "OpenSearchDescription",
    { xmlns: "http://a9.com/-/spec/opensearch/1.1/" },
    h("ShortName", {}, shortNameOf(siteNames)),
    h("Description", {}, `Search ${siteNames.join(", ")}`.slice(0, 1_024).trim()),
    h("InputEncoding", {}, "UTF-8"),
    h("Url", { type: "text/html", template: `${baseUrl}?${query}` }),
    h("Url", { type: "application/x-suggestions+json", template: `${baseUrl}api/suggest?${query}&format=opensearch` }),
  );
  return `<?xml version="1.0" encoding="UTF-8"?>\n${markupOf(description)}\n`;
}
