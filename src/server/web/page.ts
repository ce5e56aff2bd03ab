import type { Outcome } from "../../web/view/outcome.js";
import { resultsPageView, titleOf } from "../../web/view/results.js";
import type { Locale } from "../../web/view/strings.js";
import { h, type View } from "../../web/view/tree.js";
import type { SiteSummary } from "../backend.js";
import { assetPath } from "./assets.js";
import { markupOf } from "./markup.js";
import { DESCRIPTION_TYPE, shortNameOf } from "./opensearch.js";

export interface SearchPage {
  params: URLSearchParams;
  locale: Locale;
  outcome: Outcome;
  /** Undefined when the request was refused. */
  sites?: SiteSummary[];
}

/** The sites and key in an address, which every link and request made from it carries on. */
export function scopeOf(params: URLSearchParams): URLSearchParams {
  return new URLSearchParams([...params].filter(([name, value]) => value && (name === "site" || name === "key")));
}

/** For the owner, who is the one to see a new server. */
function indexNotice(sites: SiteSummary[]): View {
  const pages = sites.reduce((sum, site) => sum + site.pages, 0);
  const notice = (...text: View[]) => h("p.notice", { lang: "en", dir: "ltr" }, text);
  if (sites.some((site) => site.crawling)) {
    return notice(`A crawl is under way, with ${pages.toLocaleString("en")} page${pages === 1 ? "" : "s"} searchable.`);
  }
  if (pages > 0) return undefined;
  return notice(
    ["There is nothing to search yet. ", h("code", {}, "freshdex crawl URL"), " adds a site, and "],
    [h("code", {}, "freshdex status"), " says how its last crawl went. A private site needs "],
    [h("code", {}, "?key=KEY"), " in this page's address."],
  );
}

/** Every address in it is relative, so that it works under a proxy's path prefix. */
export function searchPage({ params, locale, outcome, sites }: SearchPage): string {
  const { language, strings } = locale;
  const scope = scopeOf(params);
  const names = sites?.map((site) => site.name) ?? [];
  const head = [
    h("meta", { charset: "utf-8" }),
    h("meta", { name: "viewport", content: "width=device-width, initial-scale=1" }),
    h("meta", { name: "robots", content: "noindex, nofollow" }),
    h("title", {}, titleOf(params, locale)),
    h("link", { rel: "icon", href: "data:," }),
    h("link", { rel: "stylesheet", href: assetPath("page.css") }),
    h("link", { rel: "search", type: DESCRIPTION_TYPE, title: shortNameOf(names), href: `opensearch.xml?${scope}` }),
    h("script", { src: assetPath("widget.js"), defer: "" }),
  ];
  const widget = {
    "data-site": scope.getAll("site").join(),
    "data-key": scope.get("key") ?? undefined,
    "data-title": "",
    "data-outcome": outcome && JSON.stringify(outcome),
  };
  const main = h(
    "main",
    {},
    h("header", {}, h("h1", {}, strings.search), h("p", { dir: "auto" }, names.join(" · "))),
    sites && indexNotice(sites),
    h("freshdex-search", widget, resultsPageView({ base: "", params, locale, outcome }, !outcome)),
  );
  const root = { lang: language, dir: language === "ar" ? "rtl" : "ltr" };
  return `<!doctype html>${markupOf(h("html.theme", root, h("head", {}, head), h("body", {}, main)))}`;
}
