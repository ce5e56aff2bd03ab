import type { Overview } from "../../server/admin/schemas.js";
import { call, useAction, useData } from "./api.js";
import { changesOf, healthOf, number, sentence } from "./format.js";
import { Await, Badge, Button, Card, Facts, Field, Form, Problem, Time } from "./parts.js";
import { go, hrefOf } from "./route.js";

export function Health({ site }: { site: Overview }) {
  const [tone, word] = healthOf(site);
  return <Badge word={word} tone={tone} />;
}

function AddSite({ first }: { first: boolean }) {
  const action = useAction();
  async function add(url: string, name: string): Promise<void> {
    go({ site: (await call<Overview>("", { body: { url, name } })).name });
  }
  return (
    <Card
      title={first ? "Add your first site" : "Add a site"}
      about="Freshdex crawls everything under this address, and then keeps it fresh."
    >
      <Form look="row fields" onSubmit={(field) => action.run(() => add(field("url"), field("name")))}>
        <Field label="Start URL" name="url" placeholder="https://example.com/docs/" required />
        <Field label="Name (optional)" name="name" placeholder="docs" />
        <Button look="primary" busy={action.busy}>
          Add and crawl
        </Button>
      </Form>
      <Problem error={action.error} />
    </Card>
  );
}

function SiteTile({ site }: { site: Overview }) {
  return (
    <li class="card tile">
      <div>
        <div class="row spread">
          <h2>
            <a href={hrefOf({ site: site.name })}>{site.name}</a>
          </h2>
          <Health site={site} />
        </div>
        <p class="muted">{site.startUrls[0]}</p>
      </div>
      <Facts
        facts={{
          Pages: number(site.pages),
          "Fresh as of": <Time at={site.freshAsOf} />,
          "Last run":
            site.lastRun?.outcome === "complete" ? changesOf(site.lastRun) : sentence(site.lastRun?.outcome ?? "none"),
        }}
      />
    </li>
  );
}

export function Sites() {
  const sites = useData<Overview[]>("", 0, (all) => (all?.some(({ crawling }) => crawling) ? 1_000 : 5_000));
  return (
    <>
      <h1>Sites</h1>
      <Await loaded={sites}>
        {(all) => (
          <>
            {all.length > 0 && (
              <ul class="tiles">
                {all.map((site) => (
                  <SiteTile key={site.name} site={site} />
                ))}
              </ul>
            )}
            <AddSite first={all.length === 0} />
          </>
        )}
      </Await>
    </>
  );
}
