// Runs the document readers against the test files of Apache Tika (Apache-2.0), listed in documents/expected.json.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { extractDocument } from "../dist/extract/documents/index.js";

const dataFolder = process.argv[2];
if (!dataFolder) {
  console.error("usage: node bench/documents.js DATA_FOLDER (the folder that holds documents/expected.json)");
  process.exit(2);
}

const read = (file) => readFileSync(join(dataFolder, "documents", file));
const documents = JSON.parse(read("expected.json"));
let passed = 0;
for (const { file, contains, mustNotContain = [], title } of documents) {
  // Neither the type nor the URL gives the format away.
  const source = { url: "https://example.com/download", contentType: "application/octet-stream" };
  const { content, whyNot } = await extractDocument(read(file), source);
  const text = content.blocks.map((block) => block.text).join(" ");
  const faults = [
    ...contains.filter((phrase) => !text.includes(phrase)).map((phrase) => `lacks "${phrase}"`),
    ...mustNotContain.filter((phrase) => text.includes(phrase)).map((phrase) => `has "${phrase}"`),
    ...(title && title !== content.title ? [`is titled "${content.title}"`] : []),
  ];
  if (faults.length === 0) passed++;
  else console.log(`${file}: ${whyNot ?? faults.join(", ")}`);
}
console.log(`documents: ${passed} of ${documents.length} pass`);
process.exitCode = passed === documents.length ? 0 : 1;
