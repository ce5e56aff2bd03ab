import { useEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import type { LoggedRun } from "../../server/admin/schemas.js";
import { modeName, moment } from "./format.js";

export interface Series {
  label: string;
  /** A class that gives the colour. */
  tone: string;
  of(run: LoggedRun): number;
}

interface Props {
  title: string;
  /** Oldest first. */
  runs: LoggedRun[];
  series: Series[];
  format(value: number): string;
}

const HEIGHT = 170;
/** With few runs the bars keep their width, and leave room for those to come. */
const LEAST_SLOTS = 12;
const WHOLE_STEPS = Array.from({ length: 13 }, (_, power) => [1, 2, 5].map((step) => step * 10 ** power)).flat();

function tickOf(run: LoggedRun | undefined, sameDay: boolean): string {
  if (!run?.startedAt) return "";
  const format = sameDay ? ({ timeStyle: "short" } as const) : ({ month: "short", day: "numeric" } as const);
  return new Date(run.startedAt).toLocaleString(undefined, format);
}

/** A canvas knows no CSS, so each colour is read from the element that shows it in the legend. */
function draw(figure: HTMLElement, { runs, series, format }: Props, onPoint: (index: number | null) => void): uPlot {
  const host = figure.querySelector(".plot") as HTMLElement;
  const { color, borderTopColor, fontFamily } = getComputedStyle(host);
  const colours = [...figure.querySelectorAll("i")].map((swatch) => getComputedStyle(swatch).color);
  const axis = { stroke: color, font: `11px ${fontFamily}`, ticks: { show: false }, incrs: WHOLE_STEPS };
  const sameDay = Date.now() - Date.parse(runs[0]?.startedAt ?? "") < 86_400_000;
  // Stacked by drawing the running totals, the tallest first.
  const totals = series.map((_, top) =>
    runs.map((run) => series.slice(0, top + 1).reduce((sum, { of }) => sum + of(run), 0)),
  );
  const paths = uPlot.paths.bars?.({ size: [0.7, 28] });
  const options: uPlot.Options = {
    width: host.clientWidth,
    height: HEIGHT,
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { x: false, y: false } },
    scales: {
      x: { time: false, range: [-0.6, Math.max(runs.length, LEAST_SLOTS) - 0.4] },
      y: { range: (_, __, most) => [0, Math.max(1, most * 1.05)] },
    },
    axes: [
      {
        ...axis,
        size: 24,
        space: 72,
        grid: { show: false },
        values: (_, at) => at.map((x) => tickOf(runs[x], sameDay)),
      },
      { ...axis, size: 56, grid: { stroke: borderTopColor, width: 1 }, values: (_, at) => at.map(format) },
    ],
    series: [{}, ...colours.toReversed().map((fill) => ({ fill, width: 0, paths, points: { show: false } }))],
    hooks: { setCursor: [({ cursor }) => onPoint(cursor.idx ?? null)] },
  };
  return new uPlot(options, [runs.map((_, index) => index), ...totals.toReversed()], host);
}

/** A bar for each run. The legend gives the totals, or the figures of the run under the pointer. */
export function Chart(props: Props) {
  const { title, runs, series, format } = props;
  const figure = useRef<HTMLElement>(null);
  const [pointed, setPointed] = useState<number | null>(null);
  useEffect(() => {
    const element = figure.current as HTMLElement;
    let plot: uPlot | undefined;
    const redraw = (): void => {
      plot?.destroy();
      plot = draw(element, props, setPointed);
    };
    const [scheme, resizing] = [matchMedia("(prefers-color-scheme: dark)"), new ResizeObserver(redraw)];
    scheme.addEventListener("change", redraw);
    resizing.observe(element);
    return () => {
      scheme.removeEventListener("change", redraw);
      resizing.disconnect();
      plot?.destroy();
    };
  }, [runs]);
  const run = runs[pointed ?? -1];
  return (
    <figure class="card chart" ref={figure}>
      <figcaption class="row spread">
        <h2>{title}</h2>
        <small>{run ? `${modeName(run.mode)}, ${moment(run.startedAt ?? "")}` : "in total"}</small>
      </figcaption>
      <ul class="legend">
        {series.map(({ label, tone, of }) => (
          <li key={label}>
            <i class={tone} />
            {label} <b>{format((run ? [run] : runs).reduce((sum, each) => sum + of(each), 0))}</b>
          </li>
        ))}
      </ul>
      <div class="plot" role="img" aria-label={`${title}, a bar for each run. The table of runs has the figures.`} />
    </figure>
  );
}
