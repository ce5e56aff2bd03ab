// RFC 4180, written so that a spreadsheet reads it as UTF-8 and finds no formula in it.
import type { Row } from "./reports.js";

export const BYTE_ORDER_MARK = "\ufeff";

/** Where a cell may be taken to start: a spreadsheet set to semicolons or tabs splits inside our quotes. */
const FORMULA = /(^|[;\t\r\n])(?=[ "\u00a0]*[=+\-@＝＋－＠])/g;

function cell(value: Row[string] | undefined): string {
  if (typeof value === "number") return String(value);
  const text = [value ?? ""].flat().join(" ");
  return `"${text.replace(FORMULA, "$1'").replaceAll('"', '""')}"`;
}

export function csvLine(values: readonly (Row[string] | undefined)[]): string {
  return `${values.map(cell).join(",")}\r\n`;
}
