// A site's heading, run controls and live progress, around whichever of its pages is open.
import type { Overview } from "../../server/admin/schemas.js";
import { call, siteUrl, useAction, useData } from "./api.js";
import { bytes, modeName, number, sentence } from "./format.js";
import { Inspector } from "./inspector.js";
import { Install } from "./install.js";
import { SiteOverview } from "./overview.js";
import { Await, Badge, Button, Card, Facts, Form, Links, Problem, type SiteProps } from "./parts.js";
import { Reports } from "./reports.js";
import { hrefOf, type Place } from "./route.js";
import { SettingsPage } from "./settings.js";
import { Health } from "./sites.js";

const PAGES = {
  overview: ["Overview", SiteOverview],
  inspect: ["Inspector", Inspector],
  reports: ["Reports", Reports],
  settings: ["Settings", SettingsPage],
  install: ["Install", Install],
} as const;

function Progress({ site: { run, holder, pages } }: { site: Overview }) {
  if (!run?.progress) {
    return (
      <Card
        title="A run is under way"
        about={run ? "Reading robots.txt and the start URLs." : `${sentence(holder ?? "starting")}.`}
      >
        <progress aria-label="Progress" />
      </Card>
    );
  }
  const { visited, queued, errors, bytes: downloaded } = run.progress;
  return (
    <Card title={`A ${modeName(run.mode)} run is under way`} about="Pages are searchable as soon as they are indexed.">
      <progress aria-label="URLs visited, of those found" value={visited} max={visited + queued} />
      <Facts
        facts={{
          Visited: number(visited),
          Waiting: number(queued),
          Searchable: number(pages),
          Downloaded: bytes(downloaded),
          Errors: number(errors),
        }}
      />
    </Card>
  );
}

function Heading({ site, reload }: SiteProps) {
  const action = useAction();
  const post = (path: string, body: object) =>
    action.run(() => call(siteUrl(site.name, path), { body }).finally(reload));
  return (
    <>
      <div class="row spread">
        <div>
          <div class="row">
            <h1>{site.name}</h1>
            <span role="status">
              <Health site={site} />
            </span>
            {site.private && <Badge word="private" />}
          </div>
          <p class="muted">{site.startUrls[0]}</p>
        </div>
        <Form
          look="row starter"
          onSubmit={(field) => (site.crawling ? post("/stop", {}) : post("/runs", { mode: field("mode") }))}
        >
          <select name="mode" aria-label="Kind of run" hidden={site.crawling}>
            <option value="full">Full: every URL</option>
            <option value="minimal">Minimal: new pages</option>
            <option value="none">No crawl: apply settings</option>
          </select>
          <Button look={site.crawling ? "danger" : "primary"} busy={action.busy}>
            {site.crawling ? "Stop run" : "Start run"}
          </Button>
        </Form>
      </div>
      <Problem error={action.error} />
    </>
  );
}

export function Site({ name, place }: { name: string; place: Place }) {
  const loaded = useData<Overview>(siteUrl(name), 0, (site) => (site?.crawling ? 500 : 3_000));
  const [open, [, Page]] = Object.entries(PAGES).find(([page]) => page === place.page) ?? ["overview", PAGES.overview];
  return (
    <>
      {!loaded.data && loaded.error && <h1>{name}</h1>}
      <Await loaded={loaded}>
        {(site) => (
          <>
            <Heading site={site} reload={loaded.reload} />
            <Links
              label="Site"
              look="tabs"
              links={Object.entries(PAGES).map(([page, [text]]) => [hrefOf({ site: name, page }), text, page === open])}
            />
            {site.crawling && open === "overview" && <Progress site={site} />}
            <Page site={site} place={place} reload={loaded.reload} />
          </>
        )}
      </Await>
    </>
  );
}
