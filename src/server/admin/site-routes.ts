// Sites, their settings, keys and runs.
import * as z from "zod/mini";
import { MODES } from "../../freshness/request.js";
import type { Admin } from "../../index.js";
import { h } from "../../web/view/tree.js";
import { about } from "../api/openapi.js";
import { between } from "../api/search-schemas.js";
import type { Exchange, Services } from "../context.js";
import { markupOf } from "../web/markup.js";
import * as schemas from "./schemas.js";
import type { AddRoute } from "./site-api.js";

const mode = z.optional(z.enum(MODES));

export function addSiteRoutes(add: AddRoute): void {
  add({
    method: "get",
    path: "",
    name: "listSites",
    summary: "How fresh each site is, and what it is doing.",
    reply: z.array(schemas.overview),
    handle: ({ admin }) => admin.sites(),
  });

  add({
    method: "post",
    path: "",
    name: "addSite",
    summary: "Add a site and start its first crawl. 409 if it is already there.",
    body: z.strictObject({
      url: z.string(),
      name: about(z.optional(z.string()), "By default, made of the URL."),
      settings: z.optional(schemas.settingsPatch),
    }),
    reply: schemas.overview,
    status: 201,
    handle: ({ admin, body }) => admin.add(body.url, body.name, body.settings),
  });

  add({
    method: "get",
    path: "/:site",
    name: "getSite",
    summary: "How fresh the site is, and the progress of its run.",
    reply: schemas.overview,
    handle: ({ admin, site }) => admin.overview(site),
  });

  add({
    method: "delete",
    path: "/:site",
    name: "deleteSite",
    summary: "Stop the site's run and erase all that is stored of it. 409 for a site of the settings file.",
    status: 204,
    handle: ({ admin, site }) => admin.delete(site),
  });

  add({
    method: "get",
    path: "/:site/runs",
    name: "listRuns",
    summary: "The site's finished runs, newest first.",
    query: z.object({ limit: about(z.optional(between(1, 500)), "100 by default.") }),
    reply: z.array(schemas.loggedRun),
    handle: ({ admin, site, query }) => admin.runs(site, query.limit),
  });

  add({
    method: "post",
    path: "/:site/runs",
    name: "startRun",
    summary: "Start a run, full by default. 409 names whoever has the site.",
    body: z.strictObject({ mode, force: z.optional(z.boolean()) }),
    reply: schemas.overview,
    status: 202,
    handle: ({ admin, site, body }) => admin.start(site, body.mode, body.force),
  });

  add({
    method: "post",
    path: "/:site/stop",
    name: "stopRun",
    summary: "Stop the site's run, and wait until it has. 409 names another process that has the site.",
    reply: schemas.overview,
    handle: ({ admin, site }) => admin.stop(site),
  });

  add({
    method: "post",
    path: "/:site/approve",
    name: "approveRemovals",
    summary: "Carry out the site's held removals.",
    reply: schemas.runReport,
    handle: ({ admin, site }) => admin.approve(site),
  });
}

export function addSettingsRoutes(add: AddRoute): void {
  add({
    method: "get",
    path: "/:site/settings",
    name: "getSettings",
    summary: "The site's settings, without its secrets.",
    reply: schemas.settings,
    handle: ({ admin, site }) => admin.settings(site),
  });

  add({
    method: "patch",
    path: "/:site/settings",
    name: "changeSettings",
    summary: "Change settings. 409 for a site of the settings file.",
    body: schemas.settingsPatch,
    reply: schemas.settings,
    handle: ({ admin, site, body }) => admin.configure(site, body),
  });

  add({
    method: "post",
    path: "/:site/preview",
    name: "previewSettings",
    summary: "A dry run with changed settings, over the stored pages unless a mode is given. Nothing is saved.",
    body: z.strictObject({ settings: schemas.settingsPatch, mode }),
    reply: schemas.preview,
    handle: ({ c, admin, site, body }) => admin.preview(site, body.settings, body.mode, c.req.raw.signal),
  });

  add({
    method: "post",
    path: "/:site/best-bets",
    name: "addBestBet",
    summary: "Put a page first for some queries.",
    body: z.strictObject({
      queries: z.array(z.string()),
      url: z.string(),
      title: z.optional(z.string()),
      text: z.optional(z.string()),
    }),
    reply: schemas.settings,
    handle: ({ admin, site, body }) => admin.tune(site, "bestBets", body),
  });

  add({
    method: "post",
    path: "/:site/synonyms",
    name: "addSynonyms",
    summary: "Make words or phrases find each other's pages.",
    body: z.strictObject({ words: z.array(z.string()) }),
    reply: schemas.settings,
    handle: ({ admin, site, body }) => admin.tune(site, "synonyms", body.words),
  });
}

export function addKeyRoutes(add: AddRoute, { backend: { keys }, baseUrl }: Services): void {
  async function keysOf(c: Exchange, admin: Admin, site: string, renewed?: string): Promise<schemas.Keys> {
    const { private: needsKey } = await admin.overview(site);
    const search = await keys.forSite("search", site, { renew: renewed === "search" });
    const notify = await keys.forSite("notify", site, { renew: renewed === "notify" });
    const attributes = { src: `${baseUrl(c)}widget.js`, "data-site": site, "data-key": needsKey ? search : undefined };
    return { widgetTag: markupOf(h("script", attributes)).replace("></script>", " defer></script>"), search, notify };
  }

  add({
    method: "get",
    path: "/:site/keys",
    name: "getKeys",
    summary: "The site's widget tag, search key and notify key.",
    reply: schemas.keys,
    handle: ({ c, admin, site }) => keysOf(c, admin, site),
  });

  add({
    method: "post",
    path: "/:site/keys",
    name: "renewKey",
    summary: "Replace one of the site's keys. The old one stops working.",
    body: z.strictObject({ renew: z.enum(["search", "notify"]) }),
    reply: schemas.keys,
    handle: ({ c, admin, site, body }) => keysOf(c, admin, site, body.renew),
  });
}
