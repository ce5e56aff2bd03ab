import { useMemo, useState } from "preact/hooks";
import type { LoggedRun, Overview } from "../../server/admin/schemas.js";
import { siteUrl, useData } from "./api.js";
import { Chart, type Series } from "./chart.js";
import { bytes, changesOf, counted, duration, modeName, number, sentence, tallied, toneOf } from "./format.js";
import { Await, Badge, Button, Card, Empty, Facts, Rows, type SiteProps, Time, UrlLink } from "./parts.js";
import { hrefOf } from "./route.js";

const CHARTED_RUNS = 60;
const LISTED_RUNS = 6;

const CHARTS: { title: string; format(value: number): string; series: Series[] }[] = [
  {
    title: "Run time",
    format: duration,
    series: ["complete", "incomplete", "failed"].map((outcome) => ({
      label: sentence(outcome),
      tone: toneOf(outcome),
      of: (run) => (run.outcome === outcome ? run.durationMs : 0),
    })),
  },
  {
    title: "Changes",
    format: number,
    series: [
      { label: "Added", tone: "good", of: (run) => run.added },
      { label: "Updated", tone: "info", of: (run) => run.updated },
      { label: "Removed", tone: "bad", of: (run) => run.removed },
    ],
  },
  {
    title: "Requests",
    format: number,
    series: [
      { label: "Answered in full", tone: "info", of: (run) => run.requests - run.notModified },
      { label: "Not modified", tone: "good", of: (run) => run.notModified },
    ],
  },
  {
    title: "Bytes",
    format: bytes,
    series: [
      { label: "Downloaded", tone: "info", of: (run) => run.bytes },
      { label: "Saved, about", tone: "good", of: (run) => run.bytesSaved },
    ],
  },
];

function Runs({ all }: { all: LoggedRun[] }) {
  const [fullOnly, setFullOnly] = useState(false);
  const [listed, setListed] = useState(LISTED_RUNS);
  const runs = useMemo(
    () => all.filter(({ mode }) => !fullOnly || mode === "full").slice(0, CHARTED_RUNS),
    [all, fullOnly],
  );
  const oldestFirst = useMemo(() => runs.toReversed(), [runs]);
  return (
    <>
      <div class="row spread">
        <p class="muted">The last {runs.length === 1 ? "run" : counted(runs.length, "run")}</p>
        <label class="check">
          <input type="checkbox" checked={fullOnly} onChange={() => setFullOnly(!fullOnly)} />
          Full runs only
        </label>
      </div>
      <div class="pair">
        {CHARTS.map((chart) => (
          <Chart key={chart.title} {...chart} runs={oldestFirst} />
        ))}
      </div>
      <Card
        title="Runs"
        tools={runs.length > listed && <Button onClick={() => setListed(CHARTED_RUNS)}>Show all</Button>}
      >
        <Rows
          head={["Started", "Kind", "Outcome", "Pages", "Requests", "Downloaded", "Saved", "Took"]}
          rows={runs.slice(0, listed).map((run) => [
            <Time key="at" at={run.startedAt} />,
            sentence(modeName(run.mode)),
            <span key="outcome" title={run.message}>
              <Badge word={run.outcome} />
            </span>,
            changesOf(run),
            number(run.requests),
            bytes(run.bytes),
            bytes(run.bytesSaved),
            duration(run.durationMs),
          ])}
        />
      </Card>
    </>
  );
}

/** What needs the owner, if anything does. */
function Attention({ site: { name, held, lastRun, crawling, pages } }: { site: Overview }) {
  const link = (report: string) => hrefOf({ site: name, page: "reports", report });
  if (held > 0) {
    return (
      <p class="notice warn">
        Removals are held ({tallied(held)}), since so large a loss is often a fault of the site.{" "}
        <a href={link("held")}>Review them</a>
      </p>
    );
  }
  if (crawling || !lastRun) return null;
  if (lastRun.outcome !== "complete" || pages === 0 || lastRun.traps) {
    return <p class={lastRun.outcome === "failed" ? "notice bad" : "notice warn"}>{lastRun.message}</p>;
  }
  return lastRun.errors === 0 ? null : (
    <p class="notice warn">
      {counted(lastRun.errors, "URL")} failed in the last run. <a href={link("errors")}>See the errors</a>
    </p>
  );
}

export function SiteOverview({ site }: SiteProps) {
  const runs = useData<LoggedRun[]>(siteUrl(site.name, "/runs?limit=500"), site.lastRun?.startedAt);
  const nextFull = site.next.find(({ mode }) => mode === "full");
  return (
    <>
      <Attention site={site} />
      <Facts
        look="figures"
        facts={{
          "Searchable pages": number(site.pages),
          "Fresh as of": <Time at={site.freshAsOf} />,
          "Last run": site.crawling ? "now" : <Time at={site.lastRun?.startedAt} />,
          "Next full run": site.run?.mode === "full" ? "now" : <Time at={nextFull?.at} otherwise="Not scheduled" />,
        }}
      />
      <Await loaded={runs}>{(all) => all.length > 0 && <Runs all={all} />}</Await>
      <Card title="Latest changes">
        {site.changes.length === 0 ? (
          <Empty>Nothing has changed in the index lately.</Empty>
        ) : (
          <Rows
            head={["URL", "Change", "Reason", "When"]}
            rows={site.changes.map(({ url, change, reason, at }) => [
              <UrlLink key="url" site={site} url={url} />,
              <Badge key="change" word={change} />,
              sentence(reason),
              <Time key="at" at={at} />,
            ])}
          />
        )}
      </Card>
    </>
  );
}
