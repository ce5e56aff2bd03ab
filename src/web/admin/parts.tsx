// The small parts that every page is made of.
import type { ComponentChildren } from "preact";
import { useEffect, useId, useRef } from "preact/hooks";
import type { Overview } from "../../server/admin/schemas.js";
import { type Action, type Loaded, useAction } from "./api.js";
import { moment, relative, sentence, shortUrl, type Tone, toneOf } from "./format.js";
import { hrefOf } from "./route.js";

interface Parent {
  children?: ComponentChildren;
}

export interface SiteProps {
  site: Overview;
  /** Reads the site again. */
  reload(): void;
}

export function Badge({ word, tone = toneOf(word) }: { word: string; tone?: Tone }) {
  return <span class={`badge ${tone}`}>{sentence(word)}</span>;
}

export function Time({ at, otherwise = "Never" }: { at: string | null | undefined; otherwise?: string }) {
  if (!at) return <>{otherwise}</>;
  return (
    <time dateTime={at} title={moment(at)}>
      {relative(at)}
    </time>
  );
}

/** A crawled URL leads to the inspector, never to the page. */
export function UrlLink({ site, url }: { site: Overview; url: string }) {
  return (
    <a class="url" href={hrefOf({ site: site.name, page: "inspect", url })}>
      {shortUrl(url, site.origins[0])}
    </a>
  );
}

export function Card({
  title,
  about,
  tools,
  children,
}: Parent & { title: string; about?: string; tools?: ComponentChildren }) {
  return (
    <section class="card">
      <header>
        <div>
          <h2>{title}</h2>
          {about && <p class="muted">{about}</p>}
        </div>
        {tools && <div class="row">{tools}</div>}
      </header>
      {children}
    </section>
  );
}

export function Facts({ facts, look = "facts" }: { facts: Record<string, ComponentChildren>; look?: string }) {
  return (
    <dl class={look}>
      {Object.entries(facts).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** On a phone each row becomes a block, whose cells are labelled from `data-label`. */
export function Rows({ head, rows }: { head: string[]; rows: ComponentChildren[][] }) {
  return (
    <table>
      <thead>
        <tr>
          {head.map((name) => (
            <th key={name} scope="col">
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((cells, row) => (
          <tr key={row}>
            {cells.map((cell, column) => (
              <td key={head[column]} data-label={head[column]}>
                <div>{cell}</div>
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export const Empty = ({ children }: Parent) => <p class="empty">{children}</p>;

export function Problem({ error }: { error?: string }) {
  return error ? (
    <p class="notice bad" role="alert">
      {error}
    </p>
  ) : null;
}

/** The status element is always there: a screen reader announces only changes to one that it knows. */
export function Outcome({ action, doing }: { action: Action; doing?: string }) {
  const text = action.busy ? doing : action.done;
  return (
    <>
      <Problem error={action.error} />
      <p class={text ? `notice ${action.busy ? "plain" : "good"}` : "unseen"} role="status">
        {text}
      </p>
    </>
  );
}

export function Await<Data>({ loaded, children }: { loaded: Loaded<Data>; children(data: Data): ComponentChildren }) {
  return (
    <>
      {loaded.error && (
        <div class="notice bad row spread" role="alert">
          {loaded.error}
          <Button onClick={loaded.reload}>Try again</Button>
        </div>
      )}
      {loaded.data === undefined ? !loaded.error && <p class="empty loading">Loading…</p> : children(loaded.data)}
    </>
  );
}

/** Without `onClick` it submits. A busy one stays enabled, so that it keeps the focus. */
export function Button(props: Parent & { look?: string; busy?: boolean; label?: string; onClick?(): void }) {
  const { look = "", busy, label, onClick, children } = props;
  return (
    <button
      type={onClick ? "button" : "submit"}
      class={`button ${look}`}
      aria-disabled={busy}
      aria-label={label}
      onClick={busy ? undefined : onClick}
    >
      {children}
    </button>
  );
}

export function Form({
  onSubmit,
  look = "stack",
  children,
}: Parent & { look?: string; onSubmit(field: (name: string) => string): void }) {
  return (
    <form
      class={look}
      onSubmit={(event) => {
        event.preventDefault();
        const data = new FormData(event.currentTarget);
        onSubmit((name) => String(data.get(name) ?? "").trim());
      }}
    >
      {children}
    </form>
  );
}

interface FieldProps {
  label: string;
  name: string;
  hint?: string;
  value?: string;
  placeholder?: string;
  required?: boolean;
  secret?: boolean;
  lines?: number;
}

export function Field({ label, hint, value, secret, lines, ...input }: FieldProps) {
  const id = useId();
  const shared = { ...input, id, defaultValue: value, spellcheck: false, "aria-describedby": hint && `${id}-hint` };
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {lines ? (
        <textarea {...shared} rows={lines} />
      ) : secret ? (
        <input {...shared} type="password" />
      ) : (
        <input {...shared} autocapitalize="off" autocomplete="off" />
      )}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

interface AskProps extends Parent {
  title: string;
  verb: string;
  danger?: boolean;
  onClose(): void;
  onConfirm(field: (name: string) => string): Promise<unknown>;
}

/** A question in a modal dialog, which stays open to show a refusal. */
export function Ask({ title, verb, danger, onClose, onConfirm, children }: AskProps) {
  const [dialog, action, id] = [useRef<HTMLDialogElement>(null), useAction(), useId()];
  const close = (): void => dialog.current?.close();
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={onClose}>
      <Form onSubmit={(field) => action.run(() => onConfirm(field).then(close))}>
        <h2 id={id}>{title}</h2>
        {children}
        <Problem error={action.error} />
        <div class="row end">
          <Button onClick={close}>Cancel</Button>
          <Button look={danger ? "primary danger" : "primary"} busy={action.busy}>
            {verb}
          </Button>
        </div>
      </Form>
    </dialog>
  );
}

export function Links({
  label,
  look,
  links,
}: {
  label: string;
  look: string;
  links: [href: string, text: ComponentChildren, current: boolean][];
}) {
  return (
    <nav class={look} aria-label={label}>
      {links.map(([href, text, current]) => (
        <a key={href} href={href} aria-current={current ? "page" : undefined}>
          {text}
        </a>
      ))}
    </nav>
  );
}
