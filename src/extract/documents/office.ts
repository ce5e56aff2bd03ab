import { Archive } from "./archive.js";
import { type Draft, NotIndexable } from "./draft.js";
import { readOpenDocument } from "./open-document.js";
import { readPresentation, readWordDocument } from "./open-xml.js";
import { partsOf, relationshipsOf } from "./relationships.js";
import { readWorkbook } from "./workbook.js";

const READERS = [
  { type: "docx", mainPart: /^word\/.*\.xml$/i, read: readWordDocument },
  { type: "pptx", mainPart: /^ppt\/.*\.xml$/i, read: readPresentation },
  { type: "xlsx", mainPart: /^xl\/.*\.xml$/i, read: readWorkbook },
];

/** Reads a ZIP file as whatever its parts show it to be. */
export async function readOffice(bytes: Buffer, draft: Draft): Promise<void> {
  const archive = await Archive.open(bytes);
  if (archive.has("mimetype") && archive.has("META-INF/manifest.xml")) return readOpenDocument(archive, draft);
  const relationships = await relationshipsOf(archive, "", draft);
  const [main = ""] = partsOf(relationships, "officeDocument");
  const reader = READERS.find(({ mainPart }) => mainPart.test(main));
  if (!reader) throw new NotIndexable("it is a ZIP archive, and no Word, Excel, PowerPoint or OpenDocument file");

  const properties = await archive.properties(partsOf(relationships, "core-properties")[0]);
  draft.type = reader.type;
  draft.title = properties.get("title") ?? "";
  draft.description = properties.get("subject") ?? "";
  draft.language = properties.get("language") ?? "";
  draft.date = properties.get("created") ?? "";
  await reader.read(archive, main, draft);
}
