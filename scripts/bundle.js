// Bundles the browser code in src/web into dist/web when run or imported.
import { join } from "node:path";
import { build } from "esbuild";
import { ROOT } from "./run.js";

/** Each becomes dist/web/OUT.js or dist/web/OUT.css. */
const ENTRIES = [
  { in: "src/web/widget/main.ts", out: "widget" },
  { in: "src/web/styles/page.css", out: "page" },
  { in: "src/web/admin/main.tsx", out: "admin" },
  { in: "src/web/admin/styles/admin.css", out: "admin" },
];

const COMMON = { absWorkingDir: ROOT, bundle: true, minify: true, charset: "utf8" };

/** A script that imports a style sheet gets its bundled text, to adopt into a shadow root. */
const cssAsText = {
  name: "css-as-text",
  setup(bundler) {
    bundler.onResolve({ filter: /\.css$/ }, ({ kind, path, resolveDir }) =>
      kind === "import-statement" ? { path: join(resolveDir, path), namespace: "text" } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "text" }, async ({ path }) => {
      const { outputFiles } = await build({ ...COMMON, entryPoints: [path], write: false });
      return { contents: outputFiles[0].text, loader: "text" };
    });
  },
};

await build({ ...COMMON, entryPoints: ENTRIES, outdir: "dist/web", target: "es2022", plugins: [cssAsText] });
