import { isLinked, type Outline } from "./outline.js";
import { FORM } from "./roles.js";
import { chars, Selection } from "./selection.js";
import { titleParts } from "./title.js";

const SIGNING_IN =
  "(?:log|sign)[ -]?[io]n|anmeld(?:en|ung)|connexion|se connecter|iniciar sesi[oó]n|accedi|inloggen|logga in|logg inn|log ind|zaloguj(?: się)?|вход|войти|ログイン|登录|登入|로그인";
const SIGN_IN_TITLE = new RegExp(
  `^(?:(?:please|user|member|staff|customer|account) )?(?:${SIGNING_IN})(?: required| page| to .{1,40})?[.!]?$`,
  "i",
);
/** What stands around a sign-in form. */
const FORM_WORDING = new RegExp(
  `(?<![a-z])(?:${SIGNING_IN}|(?:logged|signed) (?:in|out)|sign up|passw|user ?name|e-?mail$|credentials|session|authenticat|` +
    "remember me|an account|melden sie|kennwort|mot de passe|contraseña|wachtwoord|lösenord|пароль|©|copyright)",
  "i",
);
const LABEL_CHARS = 40;
/** A notice on terms of use, under the title "Sign in". */
const NOTICE_CHARS = 1000;
const FORM_PAGE_CHARS = 400;
/** Links such as "Help" and "Privacy". */
const STRAY_LINKS = 3;

/**
 * Whether a page with a password field is there only to ask for it. A sign-in page leaves the index, so one sentence of
 * the page's own is enough to say no, unless its title says yes.
 */
export function isSignInPage({ text, lines, regions }: Outline, selection: Selection, title: string): boolean {
  const size = selection.measure(chars)(selection.all);
  if (size > NOTICE_CHARS) return false;
  const shown = lines.flatMap((line, index) =>
    selection.kept[index] ? [{ ...line, index, text: text.slice(line.start, line.end) }] : [],
  );
  const headings = shown.filter((line) => line.level === 1);
  if (titleParts(title).some((part) => SIGN_IN_TITLE.test(part))) return true;
  if (headings.length > 0 && headings.every((line) => SIGN_IN_TITLE.test(line.text))) return true;
  if (size > FORM_PAGE_CHARS) return false;

  // Some frameworks wrap the whole page in a form.
  const holdsHeading = (first: number, end: number) => headings.some(({ index }) => first <= index && index < end);
  const outsideForms = new Selection(lines);
  outsideForms.drop(regions.filter(({ roles, first, end }) => roles & FORM && !holdsHeading(first, end)));
  const own = shown.filter(
    (line) =>
      line.level === 0 && !FORM_WORDING.test(line.text) && (outsideForms.kept[line.index] || chars(line) > LABEL_CHARS),
  );
  return own.length <= STRAY_LINKS && own.every(isLinked);
}
