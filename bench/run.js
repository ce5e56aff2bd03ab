// `npm run bench -- [SCENARIO]... [--site NAME]... [--runs N] [--profiles N] [--pages N] [--scifact FOLDER]`
// A scenario is a file in scenarios/ that exports `title`, its default `sites` and `run(bench)`; support/bench.js
// describes `bench`. One without `sites` brings its own, and gets the options alone.
// The exit code is 1 when a target is missed.
import { readdirSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { parseArgs } from "node:util";
import { withBench } from "./support/bench.js";
import { requirePrograms, SITES } from "./support/downloads.js";

const SCENARIOS = readdirSync(new URL("scenarios", import.meta.url)).map((file) => file.replace(/\.js$/, ""));

function refuse(message) {
  console.error(message);
  process.exit(2);
}

function readArguments() {
  const options = {
    site: { type: "string", multiple: true },
    runs: { type: "string", default: "7" },
    profiles: { type: "string" },
    pages: { type: "string" },
    scifact: { type: "string", default: process.env.FRESHDEX_SCIFACT ?? "" },
  };
  try {
    return parseArgs({ options, allowPositionals: true });
  } catch (error) {
    refuse(error.message);
  }
}

function checkNames(kind, names, known) {
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) refuse(`There is no ${kind} "${unknown}". Choose from: ${known.join(", ")}.`);
}

const { values, positionals } = readArguments();
checkNames("scenario", positionals, SCENARIOS);
checkNames("site", values.site ?? [], Object.keys(SITES));
if (!/^[1-9]\d*$/.test(values.runs)) refuse("--runs: give a whole number, at least 1.");
if (!/^[1-9]\d{3,}$/.test(values.profiles ?? "1000")) refuse("--profiles: give a whole number, at least 1000.");

requirePrograms();
console.log(`${availableParallelism()} cores (${cpus()[0]?.model}), Node ${process.version}`);
for (const name of positionals.length > 0 ? positionals : SCENARIOS) {
  const scenario = await import(`./scenarios/${name}.js`);
  if (!scenario.sites) {
    console.log(`\n${name}: ${scenario.title}`);
    await scenario.run({ ...values, runs: Number(values.runs), profiles: values.profiles && Number(values.profiles) });
    continue;
  }
  for (const site of values.site ?? scenario.sites) {
    console.log(`\n${name}, ${site}: ${scenario.title}`);
    await withBench(site, Number(values.runs), scenario.run);
  }
}
