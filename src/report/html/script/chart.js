// Line charts, drawn at the size that they are shown at, and read with the pointer or the arrow keys.

/**
 * @typedef {object} Axis
 * @property {string} label
 * @property {number[]} ticks They span the axis.
 * @property {(value: number) => string} text
 * @property {boolean} [names] Whether the ticks are names, of which as many are shown as fit.
 *
 * @typedef {object} Series
 * @property {string} label
 * @property {number[][]} points As [x, y], by x. A third number is how many rows a point stands for.
 * @property {string} style Classes: `s0` to `s7` or `guide` for its stroke, `area` to fill it, `dots` to mark its points,
 *   `apart` to leave them unjoined.
 *
 * @typedef {object} Chart
 * @property {Axis} x
 * @property {Axis} y
 * @property {Series[]} series
 * @property {number} height
 * @property {(x: number) => string} [where] Names a position in the readout.
 * @property {{x: number, label: string}} [marker] A position that stands out.
 */

const MARGIN = { top: 10, right: 14, bottom: 42, left: 54 };
const DIGIT_WIDTH = 6.5;

/**
 * An axis over round values from `low` or below to `high` or above.
 * @param {string} label
 * @param {number} low
 * @param {number} high
 * @param {number} least The smallest step.
 * @returns {Axis}
 */
function roundAxis(label, low, high, least = 1) {
  const rough = Math.max((high - low) / 4, least);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * ([1, 2, 5].find((times) => unit * times >= rough) ?? 10);
  const first = Math.floor(low / step);
  const length = Math.max(Math.ceil(high / step) - first, 1) + 1;
  const ticks = Array.from({ length }, (_, at) => (first + at) * step);
  return { label, ticks, text: (value) => (least < 1 ? value.toFixed(2) : number(value)) };
}

/**
 * An axis from 0 to 1.
 * @param {string} label
 * @returns {Axis}
 */
function shareAxis(label) {
  return { label, ticks: [0, 0.25, 0.5, 0.75, 1], text: percent };
}

/**
 * The line that a chart's series are judged against.
 * @param {string} label
 * @param {number} from Its height at 0.
 * @param {number} to Its height at 1.
 * @returns {Series}
 */
function guide(label, from, to) {
  return { label, style: "guide", points: [from, to].map((y, x) => [x, y]) };
}

/**
 * @param {string} title
 * @param {string} about
 * @param {Chart} chart
 */
function chartCard(title, about, chart) {
  return el("article.card.figure", el("h2", title), el("p", about), lineChart(chart));
}

/** @param {Chart} chart */
function lineChart(chart) {
  const names = chart.series.map((series) => series.label).join(", ");
  const label = `${chart.y.label} by ${chart.x.label}: ${names}. The arrow keys read the values.`;
  const plot = set(el("div.plot"), {
    "--height": `${chart.height}px`,
    tabindex: 0,
    role: "group",
    "aria-label": label,
  });
  const readout = set(el("div.readout"), { role: "status" });
  const all = chart.series.flatMap((series) => (series.style.includes("guide") ? [] : series.points));
  const stops = [...new Set(all.map(([x]) => x))].sort((a, b) => a - b);
  let scale = chartScale(chart, 0);
  let cursor = svg("g", {});
  let stop = stops.length - 1;

  /** @param {number} to */
  const read = (to) => {
    stop = Math.max(0, Math.min(stops.length - 1, to));
    const x = stops[stop];
    const values = chart.series.flatMap((series) => {
      const y = series.style.includes("guide") ? undefined : valueAt(series.points, x);
      return y === undefined ? [] : [{ series, y }];
    });
    const rule = svg("line.cursor", { x1: scale.x(x), x2: scale.x(x), y1: MARGIN.top, y2: scale.bottom });
    const dots = values.map(({ series, y }) =>
      svg(`circle.dot.${series.style}`, { cx: scale.x(x), cy: scale.y(y), r: 3.5 }),
    );
    fill(cursor, rule, dots);
    const lines = values.map(({ series, y }) =>
      el("div", swatch(series.style), series.label, el("b", chart.y.text(y))),
    );
    fill(readout, el("strong", chart.where?.(x) ?? `${chart.x.label}: ${chart.x.text(x)}`), lines);
    readout.classList.toggle("left", scale.x(x) > plot.clientWidth / 2);
  };
  const hide = () => [cursor, readout].forEach((part) => fill(part));
  /** @param {PointerEvent} event */
  const pointermove = (event) => {
    const x = event.clientX - plot.getBoundingClientRect().left;
    const distances = stops.map((value) => Math.abs(scale.x(value) - x));
    read(distances.indexOf(Math.min(...distances)));
  };
  /** @param {KeyboardEvent} event */
  const keydown = (event) => {
    const to = movedByKey(event, stop, stops.length);
    if (to !== undefined) read(to);
  };
  new ResizeObserver(() => {
    if (!plot.clientWidth) return;
    [scale, cursor] = [chartScale(chart, plot.clientWidth), svg("g", {})];
    const marks = chart.series.map((series) => seriesMarks(series, scale));
    const size = { width: plot.clientWidth, height: chart.height, "aria-hidden": "true" };
    fill(
      plot,
      svg("svg", size, axes(chart, scale), markerLine(chart, scale), marks.reverse(), cursor),
      readout,
    );
  }).observe(plot);
  set(plot, { pointermove, keydown, focus: () => read(stop), pointerleave: hide, blur: hide });
  const keys = chart.series.map((series) => el("li", swatch(series.style), series.label));
  return el("div.chart", plot, keys.length > 1 && el("ul.legend", keys));
}

/**
 * Where the arrow keys, Home and End lead in a row of `length` places. Other keys are left alone.
 * @param {KeyboardEvent} event
 * @param {number} at
 * @param {number} length
 */
function movedByKey(event, at, length) {
  const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: length - 1 }[event.key];
  if (to === undefined || event.altKey || event.metaKey || event.ctrlKey) return undefined;
  event.preventDefault();
  return Math.max(0, Math.min(length - 1, to));
}

/**
 * A line's height at `x`, if it reaches that far.
 * @param {number[][]} points
 * @param {number} x
 */
function valueAt(points, x) {
  const at = points.findLastIndex((point) => point[0] <= x);
  const [from, to] = [points[at], points[at + 1]];
  if (from?.[0] === x) return from[1];
  return from && to && from[1] + ((to[1] - from[1]) * (x - from[0])) / (to[0] - from[0]);
}

/**
 * @param {Chart} chart
 * @param {number} width
 */
function chartScale(chart, width) {
  const [right, bottom] = [width - MARGIN.right, chart.height - MARGIN.bottom];
  /** @type {(axis: Axis, from: number, to: number) => (value: number) => number} */
  const along = ({ ticks }, from, to) => {
    const span = ticks[ticks.length - 1] - ticks[0] || 1;
    return (value) => from + ((value - ticks[0]) / span) * (to - from);
  };
  return { x: along(chart.x, MARGIN.left, right), y: along(chart.y, bottom, MARGIN.top), right, bottom };
}

/**
 * @param {Chart} chart
 * @param {ReturnType<typeof chartScale>} scale
 */
function axes({ x, y, height }, scale) {
  const { right, bottom } = scale;
  const levels = y.ticks.flatMap((value, at) => [
    svg(at ? "line.grid" : "line.axis", {
      x1: MARGIN.left,
      x2: right,
      y1: scale.y(value),
      y2: scale.y(value),
    }),
    svg("text", { x: MARGIN.left - 8, y: scale.y(value) + 4, "text-anchor": "end" }, y.text(value)),
  ]);
  const ticks = x.names ? ticksThatFit(x, right - MARGIN.left) : x.ticks;
  const stops = ticks.flatMap((value, at) => {
    const anchor = x.names && at === 0 ? "start" : x.names && at === ticks.length - 1 ? "end" : "middle";
    return [
      svg("line.axis", { x1: scale.x(value), x2: scale.x(value), y1: bottom, y2: bottom + 4 }),
      svg("text", { x: scale.x(value), y: bottom + 17, "text-anchor": anchor }, x.text(value)),
    ];
  });
  const titles = [
    svg("text.title", { x: (MARGIN.left + right) / 2, y: height - 5 }, x.label),
    svg("text.title", { transform: `translate(10 ${(MARGIN.top + bottom) / 2}) rotate(-90)` }, y.label),
  ];
  return [...levels, ...stops, ...titles];
}

/**
 * @param {Chart} chart
 * @param {ReturnType<typeof chartScale>} scale
 */
function markerLine({ marker }, scale) {
  if (!marker) return null;
  const x = scale.x(marker.x);
  const side = x > (MARGIN.left + scale.right) / 2 ? { x: x - 6, "text-anchor": "end" } : { x: x + 6 };
  return svg(
    "g.marker",
    {},
    svg("line", { x1: x, x2: x, y1: MARGIN.top, y2: scale.bottom }),
    svg("text", { ...side, y: scale.bottom - 8 }, marker.label),
  );
}

/**
 * @param {Axis} axis
 * @param {number} width
 */
function ticksThatFit({ ticks, text }, width) {
  const widest = Math.max(...ticks.map((value) => text(value).length)) * DIGIT_WIDTH;
  const gaps = Math.max(1, Math.min(ticks.length - 1, 5, Math.floor(width / (widest * 1.5 + 14))));
  const stride = Math.ceil((ticks.length - 1) / gaps);
  return ticks.filter(
    (_, at) => at === ticks.length - 1 || (at % stride === 0 && at + stride * 0.75 < ticks.length - 1),
  );
}

/**
 * @param {Series} series
 * @param {ReturnType<typeof chartScale>} scale
 */
function seriesMarks({ points, style }, scale) {
  const placed = points.map(([x, y]) => [scale.x(x), scale.y(y)]);
  const mostRows = Math.max(...points.map(([, , rows = 0]) => rows));
  const radii = points.map(([, , rows]) => (rows ? Math.max(1.5, 12 * Math.sqrt(rows / mostRows)) : 2.5));
  const line = `M${placed.map(([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}`;
  return svg(
    `g.${style}`,
    {},
    style.includes("area") && svg("path.fill", { d: `${line}V${scale.bottom}H${placed[0][0]}Z` }),
    !style.includes("apart") && svg("path.stroke", { d: line }),
    style.includes("dots") && placed.map(([cx, cy], at) => svg("circle.dot", { cx, cy, r: radii[at] })),
  );
}

/** @param {string} style */
function swatch(style) {
  return svg(
    `svg.swatch.${style}`,
    { width: 24, height: 10, "aria-hidden": "true" },
    style.includes("apart")
      ? svg("circle.dot", { cx: 12, cy: 5, r: 4.5 })
      : svg("path.stroke", { d: "M1 5H23" }),
  );
}
