// A genealogy's picture: a lane for each copy, a column for each step, and quiet stretches folded.

const LANE_HEIGHT = 36;
/** How many lanes are shown until all are asked for. */
const FEW_LANES = 14;
/** With more steps than this, columns are narrow and their words stand upright. */
const FEW_STEPS = 7;

/** The room for one mark, where a copy has several side by side. */
const MARK_WIDTH = 16;
const CIRCLE = "M-5.5 0a5.5 5.5 0 1 0 11 0a5.5 5.5 0 1 0 -11 0";

/**
 * What a step can mean for a copy, in the order in which its marks stand.
 * @type {Record<string, {label: string, shape: string}>}
 */
const FATES = {
  joined: { label: "joins", shape: "M-6.5 -6.5h13v13h-13zM-3.5 0h7M0 -3.5v7" },
  shifted: { label: "moved or renamed", shape: "M-5 -6L6 0L-5 6z" },
  edited: { label: "edited", shape: CIRCLE },
  caught_up: { label: "catches up", shape: "M0 -7L7 0L0 7L-7 0z" },
  lacks: { label: "lacks an edit", shape: CIRCLE },
  left: { label: "leaves the group", shape: "M-6 0q9 0 9 8M-0.5 5.5L3 9.5L6.5 5.5" },
  deleted: { label: "deleted", shape: "M-5 -5L5 5M5 -5L-5 5" },
};

/**
 * @param {Step} step
 * @param {number} lane
 */
function fatesOf({ fates }, lane) {
  return Object.keys(FATES).filter((fate) => fates[fate]?.includes(lane));
}

/**
 * Whether a copy is in the group before a step or after it.
 * @param {Step} step
 * @param {number} lane
 */
function takesPart(step, lane) {
  return step.members[lane] === "1" || fatesOf(step, lane).length > 0;
}

/** @param {string} fate */
function fateGlyph(fate) {
  return svg(`path.glyph.${fate}`, { d: FATES[fate].shape });
}

/** @param {string} fate */
function fateIcon(fate) {
  return svg("svg.icon", { viewBox: "-10 -10 22 21", "aria-hidden": "true" }, fateGlyph(fate));
}

/**
 * A step's patterns. `same` goes without saying beside another.
 * @param {Step} step
 */
function patternsOf({ patterns }) {
  return patterns.length > 1 ? patterns.filter((pattern) => pattern !== "same") : patterns;
}

function forkIcon() {
  return svg("svg.icon.fork", { viewBox: "0 0 16 16" }, svg("path", { d: "M1 4H15M3 4q3 0 4 4t4 4h4" }));
}

/** @param {string} pattern */
function patternTone(pattern) {
  return pattern === "inconsistent"
    ? "warn"
    : pattern === "late_propagation"
      ? "good"
      : pattern === "consistent"
        ? "info"
        : "";
}

/**
 * The lanes that a line has. Where they are many, one stands for all that fared alike, and those are kept
 * that the chosen step, and then any step, touched.
 * @param {Step[]} steps
 * @param {Step} chosen
 * @param {boolean} all
 */
function lanesToShow(steps, chosen, all) {
  const present = [...chosen.members]
    .map((_, lane) => lane)
    .filter((lane) => steps.some((step) => takesPart(step, lane)));
  if (all || present.length <= FEW_LANES + 2) return { present, shown: present.map((lane) => [lane]) };
  const alike = Map.groupBy(present, (lane) =>
    steps.map((step) => step.members[lane] + fatesOf(step, lane)).join(""),
  );
  /** @type {(step: Step, lane: number) => number} */
  const touched = (step, lane) =>
    Number(fatesOf(step, lane).some((fate) => ["edited", "caught_up"].includes(fate)));
  /** @param {number} lane */
  const weight = (lane) => {
    const now = 2 * touched(chosen, lane) + Number(takesPart(chosen, lane));
    return now * (steps.length + 1) + steps.reduce((sum, step) => sum + touched(step, lane), 0);
  };
  const busiest = [...alike.values()].sort(([a], [b]) => weight(b) - weight(a)).slice(0, FEW_LANES);
  return { present, shown: busiest.sort(([a], [b]) => a - b) };
}

/**
 * A column's part of the lanes.
 * @param {Stop} stop
 * @param {number[]} lanes
 */
function laneMarks({ step, quiet }, lanes) {
  const rows = lanes.map((lane, row) => ({ lane, fates: fatesOf(step, lane), y: (row + 0.5) * LANE_HEIGHT }));
  const rails = rows.map(({ lane, fates, y }) => {
    const stays = step.members[lane] === "1";
    const arrives = quiet.length ? stays : takesPart(step, lane) && !fates.includes("joined");
    const ends = { x1: arrives ? 0 : "50%", x2: stays ? "100%" : "50%", y1: y, y2: y };
    return (arrives || stays) && svg(quiet.length ? "line.rail.folded" : "line.rail", ends);
  });
  const size = { height: lanes.length * LANE_HEIGHT, "aria-hidden": "true" };
  if (quiet.length) return svg("svg.lanes", size, rails);
  const touched = rows.filter(({ fates }) =>
    fates.some((fate) => ["edited", "caught_up", "lacks"].includes(fate)),
  );
  const tone = ["inconsistent", "consistent"].find((pattern) => step.patterns.includes(pattern));
  const tie =
    tone &&
    touched.length > 1 &&
    svg(`line.tie.${tone}`, { x1: "50%", x2: "50%", y1: touched[0].y, y2: touched.at(-1)?.y });
  const marks = rows.map(({ fates, y }) => {
    const glyphs = fates.map((fate, at) =>
      set(fateGlyph(fate), { transform: `translate(${(at - (fates.length - 1) / 2) * MARK_WIDTH})` }),
    );
    return svg("svg", { x: "50%", y }, glyphs);
  });
  return svg("svg.lanes", size, rails, tie, marks);
}

/**
 * @param {ScanReport} report
 * @param {Stop} stop
 * @param {number[]} lanes
 * @param {{isChosen: boolean, name: string, line: ?string}} how `name` is the release's label.
 */
function timelineColumn({ releases }, stop, lanes, { isChosen, name, line }) {
  const { step, quiet, branches } = stop;
  const ends = branches.map((end) => releases[end].name);
  const title = `Also has steps on the way to ${listOf(ends)}`;
  const branch =
    ends.length > 0 &&
    set(link(here({ line: ends[0], step: null }), forkIcon()), {
      class: "branch",
      title,
      "aria-label": title,
    });
  if (quiet.length) {
    const span = [...new Set([quiet[0], quiet[quiet.length - 1]])]
      .map((at) => releases[at].name)
      .join(" to ");
    const parts = [
      el("span.head"),
      laneMarks(stop, lanes),
      el("span.foot", el("span", `${number(quiet.length)} quiet`)),
    ];
    return el("div.stop.quiet", set(el("div", parts), { title: `Nothing happened in ${span}` }), branch);
  }
  const release = releases[step.release];
  const head = el("span.head", el("b", name), el("span", date(release.date)));
  const foot = el(
    "span.foot",
    ...patternsOf(step).map((pattern) => el(`span.${patternTone(pattern)}`, patternName(pattern))),
  );
  const choose = button([head, laneMarks(stop, lanes), foot], () => go({ step: release.name, line }), {
    id: `step-${step.release}`,
    title: `${releaseLabel(release)}: ${patternsOf(step).map(patternName).join(", ")}`,
    "aria-pressed": String(isChosen),
    tabindex: isChosen ? 0 : -1,
  });
  const marks = Math.max(...lanes.map((lane) => fatesOf(step, lane).length));
  return set(el("div.stop", choose, branch), { "--marks": `${marks * MARK_WIDTH}px` });
}

/**
 * @param {Copy[]} copies
 * @param {number[][]} shown For each lane, the copies that share it.
 */
function laneLabels(copies, shown) {
  const first = shown.map(([lane]) => copies[lane]);
  const { names, files } = shortLabels(first, NARROW.matches ? 16 : 34);
  return first.map(({ lane, name, place, line }, row) => {
    const others = shown[row].slice(1);
    const label = el(
      "div.lane",
      laneBadge(lane),
      el(
        "span",
        el("code.clipped", names[row]),
        el(
          "span.file",
          el("span.clipped", files[row]),
          line,
          others.length > 0 && el("b", `+${others.length}`),
        ),
      ),
    );
    const alike = others.length ? `; ${laneList(others)} fared alike` : "";
    return set(label, { title: `${name} in ${place.path}:${place.start_line}${alike}` });
  });
}

/**
 * @param {ScanReport} report
 * @param {Copy[]} copies
 * @param {{stops: Stop[], line: ?string, chosen: Step, allLanes: boolean}} shape `line` names a side branch.
 */
function timelineView(report, copies, { stops, line, chosen, allLanes }) {
  const steps = stops.filter((stop) => !stop.quiet.length).map((stop) => stop.step);
  const { present, shown } = lanesToShow(steps, chosen, allLanes);
  /** @param {KeyboardEvent} event */
  const keydown = (event) => {
    const to = movedByKey(event, steps.indexOf(chosen), steps.length);
    if (to === undefined) return;
    byId(`step-${steps[to].release}`).focus({ preventScroll: true });
    go({ step: report.releases[steps[to].release].name, line }, true);
  };
  const lanes = shown.map(([lane]) => lane);
  const names = shortReleaseNames(report.releases);
  const columns = stops.map((stop) =>
    timelineColumn(report, stop, lanes, {
      isChosen: stop.step === chosen,
      name: names[stop.step.release],
      line,
    }),
  );
  const picture = el(
    `div.timeline.${steps.length > FEW_STEPS ? "dense" : ""}`,
    el("div.labels", el("span.head"), laneLabels(copies, shown)),
    columns,
  );
  const longestName = Math.max(...steps.map((step) => names[step.release].length));
  set(picture, {
    "--lane": `${LANE_HEIGHT}px`,
    "--name": longestName,
    role: "group",
    "aria-label": "Steps; the arrow keys move between them",
    keydown,
  });

  const keys = Object.entries(FATES).map(
    ([fate, { label }]) => steps.some((step) => step.fates[fate]) && el("li", fateIcon(fate), label),
  );
  const forks = stops.some((stop) => stop.branches.length) && el("li", forkIcon(), "a side branch leaves");
  const shared = shown.some((lane) => lane.length > 1) && el("li", el("b", "+n"), "more copies fared alike");
  const toggle = () => go({ lanes: allLanes ? null : "all" }, true);
  const label = allLanes ? "Show fewer lanes" : `Show a lane for each of ${present.length} copies`;
  const more = present.length > FEW_LANES + 2 && button(label, toggle, { id: "all-lanes" });
  return { picture, footer: el("footer", el("ul.legend", keys, forks, shared), more) };
}

/** @param {number} lane */
function laneBadge(lane) {
  return el("span.badge", laneLetter(lane));
}
