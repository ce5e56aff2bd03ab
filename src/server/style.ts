import { createHash } from "node:crypto";

export const STYLE = `
:root { color-scheme: light dark; --page: #fcfcfa; --field: #fff; --text: #1d2420; --soft: #5a655e; --line: #c5cdc7;
  --accent: #14683f; --tint: #dff3e4; }
@media (prefers-color-scheme: dark) {
  :root { --page: #141816; --field: #1d2320; --text: #e4e9e5; --soft: #9ba8a0; --line: #3d4741; --accent: #7ad6a2;
    --tint: #21402e; }
}
* { box-sizing: border-box; }
body { max-width: 46rem; margin: 0 auto; padding: clamp(1rem, 5vw, 3rem) 1rem 3rem; background: var(--page);
  color: var(--text); font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
a { color: var(--accent); text-decoration: none; }
a:hover { text-decoration: underline; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
h1 { margin: 0 0 .75rem; font-size: 1.25rem; }
form { display: flex; gap: .5rem; }
input, button { padding: .65rem .9rem; border: 1px solid var(--line); border-radius: .5rem; font: inherit; }
input { flex: 1; min-width: 0; background: var(--field); color: inherit; }
button { flex: none; border-color: var(--accent); background: var(--accent); color: var(--page); font-weight: 600;
  cursor: pointer; }
.status, cite { color: var(--soft); font-size: .875rem; font-style: normal; }
.notice { padding: .75rem 1rem; border-radius: .5rem; background: var(--tint); }
ol { margin: 1.5rem 0; padding: 0; list-style: none; }
li { margin-bottom: 1.5rem; }
li p { margin: .15rem 0 0; }
h2 { margin: 0; font-size: 1.125rem; font-weight: 600; line-height: 1.35; }
cite { display: block; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
mark { border-radius: .15rem; background: var(--tint); color: inherit; font-weight: 600; }
nav { display: grid; grid-template-columns: 1fr auto 1fr; align-items: center; border-top: 1px solid var(--line); }
nav > * { grid-row: 1; padding: .75rem 0; }
nav span { grid-column: 2; }
nav [rel=next] { grid-column: 3; text-align: end; }
`;

/** Lets the Content-Security-Policy admit this style sheet and no other. */
export const STYLE_HASH = `sha256-${createHash("sha256").update(STYLE).digest("base64")}`;
