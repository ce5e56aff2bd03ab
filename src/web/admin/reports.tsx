import { useState } from "preact/hooks";
import type { Causes, Examination, RunReport } from "../../server/admin/schemas.js";
import { call, siteUrl, useAction, useData } from "./api.js";
import { bytes, sentence, tallied } from "./format.js";
import type { SiteProps } from "./parts.js";
import { Ask, Button, Field, Links, Outcome } from "./parts.js";
import { type ReportProps, ReportTable } from "./report-table.js";
import { hrefOf, type Place } from "./route.js";

type Props = ReportProps & SiteProps;

function Held(props: Props) {
  const { site, reload } = props;
  const [asking, setAsking] = useState(false);
  const action = useAction();
  async function approve(): Promise<void> {
    const { outcome, message } = await call<RunReport>(siteUrl(site.name, "/approve"), { body: {} }).finally(reload);
    if (outcome !== "complete") throw new Error(message);
    await action.run(async () => message);
  }
  const tools = site.held > 0 && (
    <Button look="danger" onClick={() => setAsking(true)}>
      Approve all
    </Button>
  );
  return (
    <ReportTable {...props} tools={tools} version={site.held}>
      <Outcome action={action} />
      {asking && (
        <Ask
          title={`Approve every held removal (${tallied(site.held)})?`}
          verb="Approve"
          danger
          onClose={() => setAsking(false)}
          onConfirm={approve}
        >
          <p>Their stored text is erased. If the site is only broken, mend it: the next run releases them.</p>
        </Ask>
      )}
    </ReportTable>
  );
}

function NotIndexed(props: Props) {
  const { site, report, cause } = props;
  const { data = [] } = useData<Causes>(siteUrl(site.name, "/causes"), site.lastRun?.startedAt);
  const href = (cause?: string) => hrefOf({ site: site.name, page: "reports", report, cause });
  const links = data.map(({ cause: each, count }): [string, string, boolean] => {
    return [href(each), `${sentence(each)} ${tallied(count)}`, each === cause];
  });
  return (
    <ReportTable {...props} key={cause}>
      {data.length > 0 && <Links label="Causes" look="chips" links={[[href(), "All", !cause], ...links]} />}
    </ReportTable>
  );
}

function Doctor(props: Props) {
  const action = useAction();
  async function examine(): Promise<string> {
    const found = await call<Examination>(siteUrl(props.site.name, "/examine"), { body: {} });
    return `${found.message} An unchanged recrawl downloads about ${bytes(found.bytesAgain)} of ${bytes(found.bytes)}.`;
  }
  const tools = (
    <Button look="primary" busy={action.busy} onClick={() => action.run(examine)}>
      Examine now
    </Button>
  );
  return (
    <ReportTable {...props} tools={tools} version={action.done} empty={action.done ? "Nothing is wrong." : props.empty}>
      <Outcome action={action} doing="Sampling the site. This can take a minute…" />
    </ReportTable>
  );
}

function Queries(props: Props) {
  const { site } = props;
  const [asked, setAsked] = useState<{ kind: string; query: string }>();
  const action = useAction();
  async function add(path: string, body: object): Promise<void> {
    await call(siteUrl(site.name, path), { body });
    await action.run(async () => `Saved. Searches for “${asked?.query}” use it from now on.`);
  }
  const actions: ReportProps["actions"] = ({ query }) => (
    <div class="row">
      {["Best bet", "Synonym"].map((kind) => (
        <Button
          key={kind}
          look="small"
          label={`${kind} for ${query}`}
          onClick={() => setAsked({ kind, query: String(query) })}
        >
          {kind}
        </Button>
      ))}
    </div>
  );
  const ask = { title: `${asked?.kind} for “${asked?.query}”`, verb: "Add", onClose: () => setAsked(undefined) };
  return (
    <ReportTable {...props} actions={site.readOnly ? undefined : actions}>
      {site.readOnly && (
        <p class="notice plain">
          Add best bets and synonyms under <code>search</code> in this site's settings file.
        </p>
      )}
      <Outcome action={action} />
      {asked?.kind === "Best bet" && (
        <Ask
          {...ask}
          onConfirm={(field) =>
            add("/best-bets", { queries: [asked.query], url: field("url"), title: field("title") || undefined })
          }
        >
          <Field
            label="Page to show first"
            name="url"
            placeholder="/contact"
            hint="A URL, or a path on the site."
            required
          />
          <Field label="Title (optional)" name="title" />
        </Ask>
      )}
      {asked?.kind === "Synonym" && (
        <Ask {...ask} onConfirm={(field) => add("/synonyms", { words: [asked.query, ...field("words").split(",")] })}>
          <Field label="The site's words for it" name="words" hint="Separate several with commas." required />
        </Ask>
      )}
    </ReportTable>
  );
}

const REPORTS = [
  {
    report: "not-indexed",
    title: "Not indexed",
    about: "Every URL that was found but is not in search, and why.",
    empty: "Every URL that was found is in search.",
    View: NotIndexed,
  },
  {
    report: "held",
    title: "Held removals",
    about: "A run that would remove much of the site waits for you, or for a run a day later that finds the same.",
    empty: "No removal is held.",
    View: Held,
  },
  {
    report: "dead-links",
    title: "Dead links",
    about: "Links within the site to pages that are not there.",
    empty: "No dead links.",
  },
  {
    report: "duplicates",
    title: "Duplicates",
    about: "Search shows the original in place of each.",
    empty: "No duplicates.",
  },
  {
    report: "notified",
    title: "Notified URLs",
    about: "Those still queued, and those that stay in the index though nothing links to them.",
    empty: "None is queued or unlinked.",
  },
  { report: "errors", title: "Errors", about: "A page that fails keeps its last good copy.", empty: "No errors." },
  {
    report: "doctor",
    title: "Doctor",
    about: "What makes recrawls of this site costly, or hides its edits.",
    empty: "No findings. Examine the site to look for some.",
    View: Doctor,
  },
  {
    report: "top-queries",
    title: "Top queries",
    about: "What visitors searched for in the last 30 days.",
    empty: "Nobody has searched yet.",
    View: Queries,
  },
  {
    report: "no-results",
    title: "No results",
    about: "What visitors did not find in the last 30 days.",
    empty: "No search has come up empty.",
    View: Queries,
  },
] as const;

export function Reports({ site, place, reload }: SiteProps & { place: Place }) {
  const open = REPORTS.find(({ report }) => report === place.report) ?? REPORTS[0];
  const View = "View" in open ? open.View : ReportTable;
  const props = { ...open, site, reload, cause: place.cause };
  return (
    <div class="sided">
      <Links
        label="Reports"
        look="side"
        links={REPORTS.map(({ report, title }) => [
          hrefOf({ site: site.name, page: "reports", report }),
          report === "held" && site.held > 0 ? `${title} (${tallied(site.held)})` : title,
          report === open.report,
        ])}
      />
      <View key={open.report} {...props} />
    </div>
  );
}
