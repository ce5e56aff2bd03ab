// A refusal means that the page is forbidden, or that the session has ended. Only the first may cost a page, and only
// the second is worth a sign-in. The witness tells them apart: a page that is served to us and refused to strangers.
import { messageOf } from "../../errors.js";
import type { AuthSettings } from "../../site/access-settings.js";
import { revealAll } from "../../site/secrets.js";
import { looksLikeSignIn, originOf, pathOf, withoutQuery } from "../../site/url.js";
import { isSameSite } from "../address.js";
import { isCookieCheck } from "../cookie-check.js";
import { Cookies } from "../cookies.js";
import { redirectTarget } from "../redirect.js";
import type { Answer, Failure, Fetch, FetchRequest } from "../types.js";
import { credentialHeaders, endsSession } from "./credentials.js";
import { isLoginUrl, type Login, showsForm, submitForm } from "./form.js";
import type { OwnOrigins } from "./origins.js";

/** How many recently served pages are kept as possible witnesses, and how many are tried in one run. */
const CANDIDATES = 8;
const CANDIDATE_TRIALS = 64;
/** Of a request that has already met the end of two sessions. */
const REPEATS = 3;
const FORBIDDEN = "HTTP 403";

interface Session {
  cookies: Cookies;
  /** Settles when the sign-in is over. With a failure, nothing more is asked of the site in this run. */
  failure: Promise<Failure | null>;
  /** The number of refusals that had been seen when the witness was last asked for, and served. */
  provenAfter: number;
  hasServed: boolean;
}

type Ruling = "forbidden" | "ask-again" | Failure;

function failure(message: string): Failure {
  return { kind: "failure", cause: "sign-in", message };
}

export class SignedIn {
  readonly #fetch: Fetch;
  readonly #own: OwnOrigins;
  readonly #headers: Record<string, string>;
  readonly #login: Login | undefined;
  #session: Session | undefined;
  #witness: string | undefined;
  readonly #candidates: string[] = [];
  #trialsLeft = CANDIDATE_TRIALS;
  #refusals = 0;
  #renewedBlindly = false;
  /** A page asked for a sign-in, and nothing has shown that ours works. */
  #doubt: Failure | undefined;
  /** Requests that have met the end of two sessions go first and alone, or short sessions would starve them. */
  #repeats: Promise<unknown> = Promise.resolve();
  #rulings: Promise<unknown> = Promise.resolve();

  constructor(fetch: Fetch, auth: AuthSettings, own: OwnOrigins) {
    this.#fetch = fetch;
    this.#own = own;
    this.#headers = credentialHeaders(auth);
    this.#login = auth.form && { url: auth.form.url, fields: revealAll(auth.form.fields) };
  }

  async fetch(request: FetchRequest): Promise<Answer | Failure> {
    const { url } = request;
    if (!this.#own.has(url)) return this.#fetch(request);
    const logout = endsSession(url);
    if (logout) return failure(`not requested: ${logout}`);
    const isRobots = pathOf(url) === "/robots.txt";
    if (this.#own.mayUpgrade(url)) {
      const result = await this.#fetch(request);
      if (result.kind === "failure" || this.#own.follow(url, result)) return result;
      if (isRobots && !this.#refusalIn(url, result)) return result;
      if (!isRobots) this.#own.staysPlain(url);
    }
    this.#session ??= this.#signIn();
    if (isRobots) {
      // Without a session too, so that a run blames the sign-in and not robots.txt.
      await this.#session.failure;
      return this.#send(this.#session.cookies, request);
    }
    // A run that had errors asks for its start URLs again at the end. Failing them is what makes it incomplete.
    if (this.#doubt && this.#own.isEntrance(url) && !(await this.#inTurn(() => this.#findWitness())))
      return this.#doubt;
    await this.#repeats;
    return this.#ask(request);
  }

  async #ask(request: FetchRequest): Promise<Answer | Failure> {
    const result = (await this.#try(request)) ?? (await this.#try(request));
    if (result) return result;
    const repeating = this.#repeats.then(() => this.#repeat(request));
    this.#repeats = repeating;
    return repeating;
  }

  async #repeat(request: FetchRequest): Promise<Answer | Failure> {
    for (let tries = 0; tries < REPEATS; tries++) {
      const result = await this.#try(request);
      if (result) return result;
    }
    return failure("the session ends whenever this URL is requested. If it signs out, add it to exclude");
  }

  /** Null if the request must be made again. */
  async #try(request: FetchRequest): Promise<Answer | Failure | null> {
    const { url } = request;
    const session = this.#session as Session;
    const result = (await session.failure) ?? (await this.#send(session.cookies, request));
    if (result.kind === "failure") return result;
    const refusal = this.#refusalIn(url, result);
    if (!refusal) {
      this.#own.follow(url, result);
      if (!request.post && (result.status < 300 || result.status === 304)) this.#noteServed(session, url);
      return result;
    }
    const number = ++this.#refusals;
    const ruling = await this.#inTurn(() => this.#rule(session, number, url, refusal));
    if (ruling === "ask-again") return null;
    return ruling === "forbidden" ? result : ruling;
  }

  #noteServed(session: Session, url: string): void {
    session.hasServed = true;
    // The first stays: it is a start URL, and so the likeliest to last.
    if (!this.#witness && this.#candidates.push(url) > CANDIDATES) this.#candidates.splice(1, 1);
  }

  async #send(cookies: Cookies, request: FetchRequest): Promise<Answer | Failure> {
    const headers = this.#own.has(request.url) ? { ...request.headers, ...this.#headers } : { ...request.headers };
    const result = await cookies.send(this.#fetch, { ...request, headers });
    const again = !request.post && isCookieCheck(request.url, result);
    return again ? cookies.send(this.#fetch, { ...request, headers }) : result;
  }

  /** Each session has its own cookies, so that a late answer to an old one cannot spoil the new. */
  #signIn(): Session {
    const cookies = new Cookies();
    const session: Session = { cookies, failure: Promise.resolve(null), provenAfter: 0, hasServed: false };
    const login = this.#login;
    if (!login) return session;
    const allows = (url: string): boolean => this.#own.has(url) || isSameSite(originOf(login.url), originOf(url));
    session.failure = submitForm((request) => this.#send(cookies, request), login, allows).then(
      () => null,
      (error: unknown) => failure(`the sign-in at ${login.url} failed: ${messageOf(error)}`),
    );
    return session;
  }

  /** How the answer turns the visitor away, or null if it does not. */
  #refusalIn(url: string, answer: Answer): string | null {
    const login = this.#login;
    if (answer.status === 401 || answer.status === 403) return `HTTP ${answer.status}`;
    const isLogin = (other: string): boolean => looksLikeSignIn(other) || Boolean(login && isLoginUrl(login, other));
    const target = redirectTarget(url, answer);
    if (target && isLogin(target) && !isLogin(url)) return "a redirect to the sign-in page";
    return login && showsForm(login, answer) && !isLogin(url) ? "the sign-in form" : null;
  }

  /** One ruling at a time: all the requests that met the end of a session share one sign-in. */
  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#rulings.then(work);
    this.#rulings = result;
    return result;
  }

  /** Asks without the session. Other credentials still go with it if there is a form, as they may guard the whole site. */
  async #strangerMeets(url: string): Promise<string | null> {
    const result = await (this.#login ? this.#send(new Cookies(), { url }) : this.#fetch({ url }));
    return result.kind === "answer" ? this.#refusalIn(url, result) : null;
  }

  async #findWitness(): Promise<string | undefined> {
    for (const url of this.#candidates.splice(0)) {
      if (!this.#witness && this.#trialsLeft-- > 0 && (await this.#strangerMeets(url))) this.#witness = url;
    }
    return this.#witness;
  }

  async #rule(session: Session, number: number, url: string, refusal: string): Promise<Ruling> {
    if (session !== this.#session || (await session.failure)) return "ask-again";
    if (session.provenAfter >= number) return "forbidden";
    const witness = await this.#findWitness();
    if (!witness) return this.#ruleBlindly(session, url, refusal);

    const refusals = this.#refusals;
    const result = await this.#send(session.cookies, { url: witness });
    if (result.kind === "failure") return result;
    if (!this.#refusalIn(witness, result)) {
      if (result.status >= 300) {
        // It has moved or gone, which says nothing about the session.
        this.#witness = undefined;
        return "ask-again";
      }
      session.provenAfter = refusals;
      session.hasServed = true;
      return "forbidden";
    }
    if (this.#login && session.hasServed) this.#session = this.#signIn();
    else
      session.failure = Promise.resolve(
        failure(`the sign-in no longer works: ${withoutQuery(witness)} is now refused`),
      );
    return "ask-again";
  }

  /** Every page so far is open to strangers too, so the password may be wrong without the site having said so. */
  async #ruleBlindly(session: Session, url: string, refusal: string): Promise<Ruling> {
    if (refusal === FORBIDDEN && this.#login && ((await this.#strangerMeets(url)) ?? FORBIDDEN) !== FORBIDDEN) {
      return "forbidden";
    }
    if (this.#login && session.hasServed && !this.#renewedBlindly) {
      this.#renewedBlindly = true;
      this.#session = this.#signIn();
      return "ask-again";
    }
    const doubt = failure(
      `the sign-in opens no page, and ${withoutQuery(url)} answers with ${refusal}. Check the credentials in auth, or exclude that URL`,
    );
    if (refusal !== FORBIDDEN) this.#doubt ??= doubt;
    return doubt;
  }
}
