import { useRef, useState } from "preact/hooks";
import type { Overview, Preview, Settings } from "../../server/admin/schemas.js";
import { call, request, siteUrl, useAction, useData } from "./api.js";
import { changesOf, counted, sentence } from "./format.js";
import {
  Ask,
  Await,
  Badge,
  Button,
  Card,
  Empty,
  Field,
  Form,
  Outcome,
  Rows,
  type SiteProps,
  UrlLink,
} from "./parts.js";
import { go } from "./route.js";
import { patchOf, SECTIONS, type SettingField, textOf } from "./settings-fields.js";

const MOST_LINES = 10;

function Setting({ field, value }: { field: SettingField; value: string }) {
  const { kind, ...shown } = field;
  if (kind === "flag") {
    return (
      <label class="check">
        <input type="checkbox" name={field.name} defaultChecked={value !== ""} />
        {field.label}
      </label>
    );
  }
  const lines = kind === "text" ? undefined : Math.min(MOST_LINES, value.split("\n").length + 1);
  return <Field {...shown} value={value} lines={lines} />;
}

function PreviewResult({ site, preview }: { site: Overview; preview: Preview }) {
  const { changes, outcome, message, added, updated, removed, held } = preview;
  const unlisted = added + updated + removed + held - changes.length;
  return (
    <>
      <p>
        <b>{changesOf(preview)}</b> by a dry run {preview.mode === "none" ? "over the stored pages" : "of the site"}.
        Nothing is saved yet.
      </p>
      {outcome !== "complete" && <p class="notice warn">{message}</p>}
      {changes.length === 0 ? (
        <Empty>
          {preview.mode === "none"
            ? "A wider scope shows only in a preview with a crawl."
            : "The index would stay as it is."}
        </Empty>
      ) : (
        <div class="scroll">
          <Rows
            head={["URL", "Change", "Reason"]}
            rows={changes.map(({ url, change, reason }) => [
              <UrlLink key="url" site={site} url={url} />,
              <Badge key="change" word={change} />,
              sentence(reason),
            ])}
          />
        </div>
      )}
      {unlisted > 0 && <small>And {counted(unlisted, "more page")}.</small>}
    </>
  );
}

function SettingsForm({ site, reload, first }: SiteProps & { first: Settings }) {
  // Each save draws the fields afresh, as the server spells them.
  const [{ settings, hidden, readOnly, saves }, setSaved] = useState({ ...first, saves: 0 });
  const [previewed, setPreviewed] = useState<{ preview: Preview; patch: object }>();
  /** The mode of the dry run that the pressed button asks for. Without one, submitting saves. */
  const dryRun = useRef<string | undefined>(undefined);
  const action = useAction();

  async function save(body: object, mode?: string): Promise<string> {
    const saved = await call<Settings>(siteUrl(site.name, "/settings"), { method: "PATCH", body });
    setSaved({ ...saved, saves: saves + 1 });
    if (mode) await call(siteUrl(site.name, "/runs"), { body: { mode } });
    reload();
    return mode
      ? "Saved, and a run is applying it."
      : "Saved. Search settings apply now, and the rest from the next run.";
  }
  async function submit(field: (name: string) => string, mode: string | undefined): Promise<string | undefined> {
    const patch = patchOf(settings, field);
    if (!mode) return save(patch);
    setPreviewed({ patch, preview: await call(siteUrl(site.name, "/preview"), { body: { settings: patch, mode } }) });
  }
  const previewButton = (mode: string, text: string) => (
    <button type="submit" class="button" aria-disabled={action.busy} onClick={() => (dryRun.current = mode)}>
      {text}
    </button>
  );

  return (
    <>
      {readOnly && <p class="notice plain">A settings file describes this site. Change it there.</p>}
      {hidden.length > 0 && <p class="notice plain">Also set, and never shown here: {hidden.join(", ")}.</p>}
      <Form
        onSubmit={(field) => {
          const mode = dryRun.current;
          dryRun.current = undefined;
          void action.run(() => submit(field, mode));
        }}
      >
        {Object.entries(SECTIONS).map(([title, fields]) => (
          <Card key={title} title={title}>
            <fieldset class="pair" disabled={readOnly} aria-label={title}>
              {fields.map((field) => (
                <Setting key={`${field.name} ${saves}`} field={field} value={textOf(field, settings)} />
              ))}
            </fieldset>
          </Card>
        ))}
        {!readOnly && (
          <div class="bar">
            <Outcome action={action} doing="Working…" />
            <div class="row end">
              {previewButton("none", "Preview")}
              {previewButton("full", "Preview with a crawl")}
              <Button look="primary" busy={action.busy}>
                Save
              </Button>
            </div>
          </div>
        )}
      </Form>
      {previewed && (
        <Ask
          title="What these settings would do"
          verb="Save and apply"
          onClose={() => setPreviewed(undefined)}
          onConfirm={() => action.run(() => save(previewed.patch, previewed.preview.mode))}
        >
          <PreviewResult site={site} preview={previewed.preview} />
        </Ask>
      )}
    </>
  );
}

function DeleteSite({ site: { name, pages } }: { site: Overview }) {
  const [asking, setAsking] = useState(false);
  async function erase(typed: string): Promise<void> {
    if (typed !== name) throw new Error(`Type ${name} to delete it.`);
    await request(siteUrl(name), { method: "DELETE" });
    go({});
  }
  const tools = (
    <Button look="danger" onClick={() => setAsking(true)}>
      Delete site
    </Button>
  );
  return (
    <Card title="Delete this site" about="Erases its pages, settings, keys and history." tools={tools}>
      {asking && (
        <Ask
          title={`Delete ${name}?`}
          verb="Delete"
          danger
          onClose={() => setAsking(false)}
          onConfirm={(field) => erase(field("name"))}
        >
          <p>This takes {counted(pages, "page")} out of search, and cannot be undone.</p>
          <Field label="Type the site's name" name="name" required />
        </Ask>
      )}
    </Card>
  );
}

export function SettingsPage(props: SiteProps) {
  const loaded = useData<Settings>(siteUrl(props.site.name, "/settings"));
  return (
    <Await loaded={loaded}>
      {(first) => (
        <>
          <SettingsForm {...props} first={first} />
          {!first.readOnly && <DeleteSite site={props.site} />}
        </>
      )}
    </Await>
  );
}
