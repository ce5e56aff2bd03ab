// Compiles and bundles src/ into dist/ when run or imported. The compiler is incremental, so a rerun costs little.
import "./bundle.js";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { BIN, ROOT, step } from "./run.js";

step("The build", process.execPath, [join(ROOT, "node_modules/typescript/bin/tsc")]);
chmodSync(BIN, 0o755);
