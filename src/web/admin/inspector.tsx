import { useState } from "preact/hooks";
import type { Inspection, Overview, RunReport } from "../../server/admin/schemas.js";
import { call, siteUrl, useAction, useData } from "./api.js";
import { changesOf, counted, number, relative, sentence, shortUrl } from "./format.js";
import {
  Ask,
  Await,
  Badge,
  Button,
  Card,
  Empty,
  Facts,
  Field,
  Form,
  Outcome,
  Rows,
  type SiteProps,
  Time,
  UrlLink,
} from "./parts.js";
import { ReportTable } from "./report-table.js";
import { go, type Place } from "./route.js";

function LastEdit({ edit }: { edit: NonNullable<Inspection["edit"]> }) {
  const { at, removed, added, omitted } = edit;
  return (
    <Card title="What changed" about={`The last edit, indexed ${relative(at ?? "")}.`}>
      {removed.length + added.length === 0 ? (
        <Empty>Only its metadata, or the order of its lines.</Empty>
      ) : (
        <div class="diff">
          {removed.map((line, index) => (
            <del key={index} class="bad" dir="auto">
              {line}
            </del>
          ))}
          {added.map((line, index) => (
            <ins key={index} class="good" dir="auto">
              {line}
            </ins>
          ))}
        </div>
      )}
      {omitted > 0 && <small>And {counted(omitted, "more line")}.</small>}
    </Card>
  );
}

function Details({ site, found: { edit, history, linkedFrom, page } }: { site: Overview; found: Inspection }) {
  return (
    <>
      {edit && <LastEdit edit={edit} />}
      <div class="pair">
        <Card title="History">
          {history.length === 0 ? (
            <Empty>No change to the index is on record.</Empty>
          ) : (
            <Rows
              head={["When", "Change", "Reason"]}
              rows={history.map(({ at, change, reason }) => [
                <Time key="at" at={at} />,
                <Badge key="change" word={change} />,
                sentence(reason),
              ])}
            />
          )}
        </Card>
        <Card title="Linked from" about={linkedFrom.length >= 50 ? "The first 50 pages." : undefined}>
          {linkedFrom.length === 0 ? (
            <Empty>No crawled page links to it.</Empty>
          ) : (
            <ul class="scroll list">
              {linkedFrom.map(({ url, text }) => (
                <li key={url}>
                  <UrlLink site={site} url={url} /> <small dir="auto">{text}</small>
                </li>
              ))}
            </ul>
          )}
        </Card>
      </div>
      {page && (
        <Card
          title="Extracted text"
          about={page.truncated ? `The first ${number(page.text.length)} characters.` : "What search sees of the page."}
        >
          {page.description && <Facts facts={{ Description: page.description }} />}
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
          <section class="scroll text" tabIndex={0} aria-label="Text" dir="auto">
            {page.text}
          </section>
        </Card>
      )}
    </>
  );
}

function Inspected({ site, url, reload }: SiteProps & { url: string }) {
  const loaded = useData<Inspection>(
    siteUrl(site.name, `/inspect?${new URLSearchParams({ url })}`),
    site.lastRun?.startedAt,
  );
  const [asking, setAsking] = useState(false);
  const action = useAction();
  async function post(path: string): Promise<RunReport> {
    const report = await call<RunReport>(siteUrl(site.name, path), { body: { url } });
    loaded.reload();
    reload();
    if (report.outcome !== "complete") throw new Error(report.message);
    return report;
  }
  async function exclude(): Promise<void> {
    const { message } = await post("/exclude");
    await action.run(async () => message);
  }
  const refetch = () => action.run(async () => `Fetched. ${changesOf(await post("/refetch"))}.`);
  return (
    <Await loaded={loaded}>
      {(found) => (
        <>
          <section class="card">
            <header>
              <div>
                <h2 dir="auto">{found.page?.title || shortUrl(found.url, site.origins[0])}</h2>
                <a class="url" href={found.url} target="_blank" rel="noreferrer">
                  {shortUrl(found.url)}
                </a>
              </div>
              <div class="row">
                <Button busy={action.busy} onClick={refetch}>
                  Refetch now
                </Button>
                {found.state !== "excluded" && (
                  <Button look="danger" onClick={() => setAsking(true)}>
                    Remove and exclude
                  </Button>
                )}
              </div>
            </header>
            <Outcome action={action} doing="Fetching…" />
            <p>
              <Badge word={found.state} /> <b>{found.searchable ? "In search" : "Not in search"}:</b> {found.reason}.
            </p>
            <Facts
              facts={{
                Checked: <Time at={found.checkedAt} />,
                Indexed: <Time at={found.indexedAt} otherwise="No" />,
                "Links from the start": found.depth ?? "Unknown",
                ETag: found.etag ?? "None",
                "Last-Modified": found.lastModified ?? "None",
              }}
            />
          </section>
          <Details site={site} found={found} />
          {asking && (
            <Ask
              title="Remove and exclude this page?"
              verb="Remove"
              danger
              onClose={() => setAsking(false)}
              onConfirm={exclude}
            >
              <p>
                <b>{shortUrl(found.url, site.origins[0])}</b> leaves search now, and its text is erased. To bring it
                back, take it off the exclude list in Settings.
              </p>
            </Ask>
          )}
        </>
      )}
    </Await>
  );
}

export function Inspector({ site, place: { url }, reload }: SiteProps & { place: Place }) {
  return (
    <>
      <Form look="row fields" onSubmit={(field) => go({ site: site.name, page: "inspect", url: field("url") })}>
        <Field key={url} label="URL or path" name="url" value={url} placeholder={site.startUrls[0]} />
        <Button look="primary">Inspect</Button>
      </Form>
      {url ? (
        <Inspected key={url} site={site} url={url} reload={reload} />
      ) : (
        <ReportTable
          site={site}
          report="pages"
          title="Searchable pages"
          about="Choose one, or type any URL to learn why it is not here."
          empty="No page is searchable yet."
        />
      )}
    </>
  );
}
