// Reading and sending a login form.
import { Parser } from "htmlparser2";
import { LIMITS } from "../../limits.js";
import { normalizeUrl, originOf, withoutQuery } from "../../site/url.js";
import { redirected, redirectTarget } from "../redirect.js";
import type { Answer, Fetch, FetchRequest } from "../types.js";

export interface Login {
  url: string;
  fields: [string, string][];
}

interface Form {
  action: string;
  /** What a browser would send if nothing were typed. */
  values: Map<string, string>;
  names: Set<string>;
  hasPassword: boolean;
  hasButton: boolean;
}

function addControl(form: Form, tag: string, attributes: Record<string, string>): void {
  const { name, value } = attributes;
  const type = attributes.type?.toLowerCase() ?? (tag === "button" ? "submit" : "text");
  // Enter presses the first button only.
  const isPressed = type === "submit" && !form.hasButton;
  form.hasButton ||= type === "submit";
  form.hasPassword ||= type === "password";
  if (!name) return;
  form.names.add(name);
  if (attributes.disabled !== undefined) return;
  if (type === "checkbox" || type === "radio") {
    if (attributes.checked !== undefined) form.values.set(name, value ?? "on");
  } else if (isPressed || (tag === "input" && !/^(?:submit|button|reset|image|file)$/.test(type))) {
    form.values.set(name, value ?? "");
  }
}

function formsIn({ body, headers }: Answer): Form[] {
  if (!body || !/html/i.test(headers["content-type"] ?? "html")) return [];
  const html = new TextDecoder().decode(body);
  if (!/<form/i.test(html)) return [];
  const forms: Form[] = [];
  let open: Form | undefined;
  new Parser({
    onopentag(tag, attributes) {
      if (tag === "form") {
        const action = attributes.action ?? "";
        open = { action, values: new Map(), names: new Set(), hasPassword: false, hasButton: false };
        forms.push(open);
      } else if (open && /^(?:input|button|select|textarea)$/.test(tag)) addControl(open, tag, attributes);
    },
    onclosetag(tag) {
      if (tag === "form") open = undefined;
    },
  }).end(html);
  return forms;
}

function isFor({ fields }: Login, form: Form): boolean {
  return fields.every(([name]) => form.names.has(name));
}

export function showsForm(login: Login, answer: Answer): boolean {
  return formsIn(answer).some((form) => form.hasPassword && isFor(login, form));
}

/** The login URL, with or without further parameters such as the page to return to. */
export function isLoginUrl(login: Login, url: string): boolean {
  if (withoutQuery(url) !== withoutQuery(login.url)) return false;
  const given = new URL(url).searchParams;
  return [...new URL(login.url).searchParams].every(([name, value]) => given.get(name) === value);
}

/** Follows redirects as far as they are allowed. No message has a URL's query, where sites put tickets. */
async function visit(fetch: Fetch, first: FetchRequest, allows: (url: string) => boolean): Promise<[string, Answer]> {
  let request = first;
  for (let redirects = 0; redirects <= LIMITS.redirects; redirects++) {
    const result = await fetch(request);
    if (result.kind === "failure") throw new Error(result.message);
    const target = redirectTarget(request.url, result);
    if (!target || !allows(target)) return [request.url, result];
    request = redirected(request, result.status, target);
  }
  throw new Error(`it redirects more than the limit of ${LIMITS.redirects} times`);
}

function chooseForm(login: Login, url: string, page: Answer): Form {
  const forms = formsIn(page);
  const withPassword = forms.filter(({ hasPassword }) => hasPassword);
  const form = [...withPassword, ...forms].find((each) => isFor(login, each));
  if (form) return form;
  const elsewhere = redirectTarget(url, page);
  if (elsewhere)
    throw new Error(`it redirects to ${originOf(elsewhere)}. If the form is there, make that auth.form.url`);
  if (page.status >= 300) throw new Error(`it answers HTTP ${page.status}`);
  if (!withPassword[0])
    throw new Error("its HTML has no form with these fields. If a script builds it, use auth.cookies");
  throw new Error(`auth.form.fields must be among the form's own: ${[...withPassword[0].names].join(", ")}`);
}

/** Sends the form once, or throws with the reason why that did not sign in. `fetch` keeps the cookies. */
export async function submitForm(fetch: Fetch, login: Login, allows: (url: string) => boolean): Promise<void> {
  const [pageUrl, page] = await visit(fetch, { url: login.url }, allows);
  const form = chooseForm(login, pageUrl, page);
  const url = normalizeUrl(form.action, pageUrl);
  const isSafe = (to: string): boolean => allows(to) && (to.startsWith("https:") || pageUrl.startsWith("http:"));
  if (!url || !isSafe(url)) {
    throw new Error(`its form would send the password to ${url ? originOf(url) : "a script"}, so it was not sent`);
  }
  const body = new URLSearchParams([...new Map([...form.values, ...login.fields])]).toString();
  const post = { type: "application/x-www-form-urlencoded", body: Buffer.from(body) };
  const headers = { origin: originOf(pageUrl), referer: pageUrl };
  const [landing, answer] = await visit(fetch, { url, headers, post }, isSafe);
  // A site may well send a new session on to a page that is missing or forbidden.
  const isRefusal = answer.status === 401 || (answer.status >= 400 && landing === url);
  if (isRefusal) throw new Error(`the form was refused with HTTP ${answer.status}. Check auth.form.fields`);
  if (showsForm(login, answer) && (landing === url || withoutQuery(landing) === withoutQuery(pageUrl))) {
    throw new Error("the form came back. Check the user name and password in auth.form.fields");
  }
}
