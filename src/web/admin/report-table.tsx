// Any report: its rows a page at a time, and its export.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Overview, Table } from "../../server/admin/schemas.js";
import { request, siteUrl, useAction, useData } from "./api.js";
import { number, sentence } from "./format.js";
import { Await, Badge, Button, Card, Empty, Problem, Rows, Time, UrlLink } from "./parts.js";

type Row = Table["rows"][number];

export interface ReportProps {
  site: Overview;
  report: string;
  title: string;
  about: string;
  empty: string;
  cause?: string;
  /** The rows are read again when this changes. */
  version?: unknown;
  tools?: ComponentChildren;
  actions?(row: Row): ComponentChildren;
  children?: ComponentChildren;
}

const HEADINGS: Record<string, string> = { url: "URL", linkedFrom: "Linked from", at: "When" };
const SHOWN_SOURCES = 3;

function Sources({ site, urls }: { site: Overview; urls: string[] }) {
  const links = urls.map((url) => (
    <div key={url}>
      <UrlLink site={site} url={url} />
    </div>
  ));
  return (
    <>
      {links.slice(0, SHOWN_SOURCES)}
      {urls.length > SHOWN_SOURCES && (
        <details>
          <summary>{urls.length - SHOWN_SOURCES} more</summary>
          {links.slice(SHOWN_SOURCES)}
        </details>
      )}
    </>
  );
}

function cellOf(site: Overview, column: string, value: Row[string] | undefined): ComponentChildren {
  if (Array.isArray(value)) return <Sources site={site} urls={value} />;
  if (typeof value !== "string") return typeof value === "number" ? number(value) : "–";
  if (column === "url" || column === "original") return <UrlLink site={site} url={value} />;
  if (column === "at" || column === "since") return <Time at={value} />;
  if (["state", "cause", "severity"].includes(column)) return <Badge word={value} />;
  return <bdi>{column === "reason" ? sentence(value) : value}</bdi>;
}

/** A link cannot carry the token, so the file is fetched first. */
async function download(path: string, name: string): Promise<void> {
  const href = URL.createObjectURL(await (await request(path)).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function ReportTable(props: ReportProps) {
  const { site, report, title, about, empty, cause = "", version, tools, actions, children } = props;
  const [cursors, setCursors] = useState<string[]>([]);
  const pathOf = (query: object) =>
    siteUrl(site.name, `/reports/${report}?${new URLSearchParams({ cause, ...query })}`);
  const loaded = useData<Table>(pathOf({ after: cursors.at(-1) ?? "" }), `${site.lastRun?.startedAt} ${version}`);
  const exporting = useAction();
  const save = () => exporting.run(() => download(pathOf({ format: "csv" }), `${site.name}-${cause || report}.csv`));
  const allTools = (
    <>
      {tools}
      <Button busy={exporting.busy} onClick={save}>
        Export CSV
      </Button>
    </>
  );
  return (
    <Card title={title} about={about} tools={allTools}>
      <Problem error={exporting.error} />
      {children}
      <Await loaded={loaded}>
        {({ columns, rows, next }) => (
          <>
            {rows.length === 0 && !next ? (
              <Empty>{cursors.length > 0 ? "There are no more." : empty}</Empty>
            ) : (
              <Rows
                head={[...columns.map((column) => HEADINGS[column] ?? sentence(column)), ...(actions ? ["Add"] : [])]}
                rows={rows.map((row) => [
                  ...columns.map((column) => cellOf(site, column, row[column])),
                  ...(actions ? [actions(row)] : []),
                ])}
              />
            )}
            {(next || cursors.length > 0) && (
              <div class="row end">
                <small>Page {cursors.length + 1}</small>
                <Button busy={cursors.length === 0} onClick={() => setCursors(cursors.slice(0, -1))}>
                  Previous
                </Button>
                <Button busy={!next} onClick={() => setCursors([...cursors, next ?? ""])}>
                  Next
                </Button>
              </div>
            )}
          </>
        )}
      </Await>
    </Card>
  );
}
