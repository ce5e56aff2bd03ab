import { h } from "../../web/view/tree.js";
import type { Api } from "../api/api.js";
import type { App, Services } from "../context.js";
import { addAsset, assetPath } from "../web/assets.js";
import { markupOf } from "../web/markup.js";
import { addInspectorRoutes, addReportRoutes } from "./report-routes.js";
import { siteApi } from "./site-api.js";
import { addKeyRoutes, addSettingsRoutes, addSiteRoutes } from "./site-routes.js";

/** Trusted Types with no policy: the browser itself refuses to turn any string into markup. */
const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; form-action 'none'; " +
  "base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

/** It holds no data, and so needs no token. Its addresses are relative, to work under a path prefix. */
function shell(): string {
  const head = [
    h("meta", { charset: "utf-8" }),
    h("meta", { name: "viewport", content: "width=device-width, initial-scale=1" }),
    h("meta", { name: "robots", content: "noindex, nofollow" }),
    h("title", {}, "Freshdex admin"),
    h("link", { rel: "icon", href: "data:," }),
    h("link", { rel: "stylesheet", href: assetPath("admin.css") }),
    h("script", { src: assetPath("admin.js"), defer: "" }),
  ];
  const body = h("body", {}, h("noscript", {}, "The admin needs JavaScript."));
  return `<!doctype html>${markupOf(h("html.theme", { lang: "en" }, h("head", {}, head), body))}`;
}

export function addAdminRoutes(app: App, api: Api, services: Services): void {
  const add = siteApi(api, services);
  addSiteRoutes(add);
  addSettingsRoutes(add);
  addKeyRoutes(add, services);
  addInspectorRoutes(add);
  addReportRoutes(add);

  addAsset(app, "admin.js");
  addAsset(app, "admin.css");
  const headers = { "content-security-policy": POLICY, "cross-origin-opener-policy": "same-origin" };
  app.get("/admin", (c) => c.html(shell(), 200, headers));
  app.get("/admin/", (c) => c.redirect("../admin", 308));
}
