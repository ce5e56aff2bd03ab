import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Keys } from "../../server/admin/schemas.js";
import { call, siteUrl, useAction, useData } from "./api.js";
import { Ask, Await, Button, Card, Outcome, type SiteProps } from "./parts.js";

interface CopyProps {
  title: string;
  about: string;
  text: string;
  /** It stays hidden from onlookers until it is asked for. */
  secret?: boolean;
  children?: ComponentChildren;
}

function Copyable({ title, about, text, secret = false, children }: CopyProps) {
  const [masked, setMasked] = useState(secret);
  const code = useRef<HTMLElement>(null);
  const action = useAction();
  async function copy(): Promise<string> {
    try {
      await navigator.clipboard.writeText(text);
      return "Copied.";
    } catch {
      // Browsers keep the clipboard from a page on plain HTTP.
      setMasked(false);
      setTimeout(() => code.current && getSelection()?.selectAllChildren(code.current));
      return "Selected. Press Ctrl-C or ⌘C to copy it.";
    }
  }
  const tools = (
    <>
      {children}
      {secret && <Button onClick={() => setMasked(!masked)}>{masked ? "Show" : "Hide"}</Button>}
      <Button look="primary" label={`Copy the ${title.toLowerCase()}`} onClick={() => action.run(copy)}>
        Copy
      </Button>
    </>
  );
  return (
    <Card title={title} about={about} tools={tools}>
      <code ref={code} class="text">
        {masked ? "•".repeat(24) : text}
      </code>
      <Outcome action={action} />
    </Card>
  );
}

const KEYS = [
  ["search", "Search key", "Opens this site's search while it is private."],
  ["notify", "Notify key", "Lets your CMS report changed pages to /api/notify, and nothing else."],
] as const;

export function Install({ site }: SiteProps) {
  const path = siteUrl(site.name, "/keys");
  const loaded = useData<Keys>(path, site.private);
  const [renew, setRenew] = useState<string>();
  const where = site.private
    ? "It holds the search key, so put it only on pages that need a sign-in."
    : "Put it on every page. It adds a search button, and Ctrl-K.";
  return (
    <Await loaded={loaded}>
      {(keys) => (
        <>
          <Copyable title="Widget tag" about={where} text={keys.widgetTag} />
          {KEYS.map(([use, title, about]) => (
            <Copyable key={use} title={title} about={about} text={keys[use]} secret>
              <Button onClick={() => setRenew(use)}>Renew</Button>
            </Copyable>
          ))}
          {renew && (
            <Ask
              title={`Renew the ${renew} key?`}
              verb="Renew"
              danger
              onClose={() => setRenew(undefined)}
              onConfirm={() => call(path, { body: { renew } }).then(loaded.reload)}
            >
              <p>The present key stops working at once.</p>
            </Ask>
          )}
        </>
      )}
    </Await>
  );
}
