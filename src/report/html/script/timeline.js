// A genealogy's picture: a lane for each copy, a column for each step, and quiet stretches folded.

const LANE_HEIGHT = 36;
/** How many lanes are shown until all are asked for. */
const FEW_LANES = 14;
/** With more steps than this, columns are narrow and their words stand upright. */
const FEW_STEPS = 7;

/** What a step can mean for a copy, by its letter. @type {Record<string, {style: string, label: string, shape: string}>} */
const FATES = {
  j: { style: "joined", label: "joins", shape: "M-6.5 -6.5h13v13h-13zM-3.5 0h7M0 -3.5v7" },
  e: { style: "edited", label: "edited", shape: "M-5.5 0a5.5 5.5 0 1 0 11 0a5.5 5.5 0 1 0 -11 0" },
  l: { style: "lacks", label: "lacks the edit", shape: "M-5.5 0a5.5 5.5 0 1 0 11 0a5.5 5.5 0 1 0 -11 0" },
  c: { style: "caught-up", label: "catches up", shape: "M0 -7L7 0L0 7L-7 0z" },
  s: { style: "shifted", label: "moved or renamed", shape: "M-5 -6L6 0L-5 6z" },
  o: { style: "left", label: "leaves the group", shape: "M0 0q7 0 7 8M3.5 5.5L7 9.5L10.5 5.5" },
  d: { style: "deleted", label: "deleted", shape: "M-5 -5L5 5M5 -5L-5 5" },
};

/** @param {string} fate */
function fateGlyph(fate) {
  const known = FATES[fate.toLowerCase()];
  return known && svg(`path.glyph.${known.style}`, { d: known.shape });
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
  const present = [...chosen.fates]
    .map((_, lane) => lane)
    .filter((lane) => steps.some((step) => step.fates[lane] !== "a"));
  if (all || present.length <= FEW_LANES + 2) return { present, shown: present.map((lane) => [lane]) };
  const alike = Map.groupBy(present, (lane) => steps.map((step) => step.fates[lane]).join(""));
  /** @type {(step: Step, lane: number) => number} */
  const touched = (step, lane) => Number(/[ec]/i.test(step.fates[lane]));
  /** @param {number} lane */
  const weight = (lane) => {
    const now = 2 * touched(chosen, lane) + Number(chosen.fates[lane] !== "a");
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
  const rows = lanes.map((lane, row) => ({ fate: step.fates[lane], y: (row + 0.5) * LANE_HEIGHT }));
  const rails = rows.map(({ fate, y }) => {
    const stays = fate < "a";
    const arrives = quiet.length ? stays : !/[aj]/i.test(fate);
    const ends = { x1: arrives ? 0 : "50%", x2: stays ? "100%" : "50%", y1: y, y2: y };
    return (arrives || stays) && svg(quiet.length ? "line.rail.folded" : "line.rail", ends);
  });
  const size = { height: lanes.length * LANE_HEIGHT, "aria-hidden": "true" };
  if (quiet.length) return svg("svg.lanes", size, rails);
  const touched = rows.filter(({ fate }) => /[ecl]/i.test(fate));
  const tone = ["inconsistent", "consistent"].find((pattern) => step.patterns.includes(pattern));
  const tie =
    tone &&
    touched.length > 1 &&
    svg(`line.tie.${tone}`, { x1: "50%", x2: "50%", y1: touched[0].y, y2: touched.at(-1)?.y });
  return svg(
    "svg.lanes",
    size,
    rails,
    tie,
    ...rows.map(({ fate, y }) => svg("svg", { x: "50%", y }, fateGlyph(fate))),
  );
}

/**
 * @param {ScanReport} report
 * @param {Stop} stop
 * @param {number[]} lanes
 * @param {boolean} isChosen
 */
function timelineColumn({ releases }, stop, lanes, isChosen) {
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
  const head = el("span.head", el("b", release.name), el("span", date(release.date)));
  const foot = el(
    "span.foot",
    ...patternsOf(step).map((pattern) => el(`span.${patternTone(pattern)}`, patternName(pattern))),
  );
  const choose = button([head, laneMarks(stop, lanes), foot], () => go({ step: release.name }), {
    id: `step-${step.release}`,
    title: `${releaseLabel(release)}: ${patternsOf(step).map(patternName).join(", ")}`,
    "aria-pressed": String(isChosen),
    tabindex: isChosen ? 0 : -1,
  });
  return el("div.stop", choose, branch);
}

/**
 * @param {ScanReport} report
 * @param {Genealogy} genealogy
 * @param {Stop[]} stops
 * @param {Step} chosen
 * @param {boolean} allLanes
 */
function timelineView(report, genealogy, stops, chosen, allLanes) {
  const steps = stops.filter((stop) => !stop.quiet.length).map((stop) => stop.step);
  const { present, shown } = lanesToShow(steps, chosen, allLanes);
  const labels = shown.map(([lane, ...others]) => {
    const [file, name] = genealogy.lanes[lane];
    const path = report.genealogies.paths[file];
    const label = el(
      "div.lane",
      laneBadge(lane),
      el(
        "span",
        el("code.clipped", name),
        el("span.clipped", others.length ? `and ${others.length} more that fared alike` : fileName(path)),
      ),
    );
    return set(label, { title: `${name} in ${path}` });
  });
  /** @param {KeyboardEvent} event */
  const keydown = (event) => {
    const to = movedByKey(event, steps.indexOf(chosen), steps.length);
    if (to === undefined) return;
    byId(`step-${steps[to].release}`).focus({ preventScroll: true });
    go({ step: report.releases[steps[to].release].name }, true);
  };
  const lanes = shown.map(([lane]) => lane);
  const columns = stops.map((stop) => timelineColumn(report, stop, lanes, stop.step === chosen));
  const picture = el(
    `div.timeline.${steps.length > FEW_STEPS ? "dense" : ""}`,
    el("div.labels", el("span.head"), labels),
    columns,
  );
  const longestName = Math.max(...steps.map((step) => report.releases[step.release].name.length));
  set(picture, {
    "--lane": `${LANE_HEIGHT}px`,
    "--name": longestName,
    role: "group",
    "aria-label": "Steps; the arrow keys move between them",
    keydown,
  });

  const seen = steps.map((step) => step.fates.toLowerCase()).join("");
  const keys = Object.entries(FATES).map(
    ([fate, { label }]) => seen.includes(fate) && el("li", fateIcon(fate), label),
  );
  const forks = stops.some((stop) => stop.branches.length) && el("li", forkIcon(), "a side branch leaves");
  const toggle = () => go({ lanes: allLanes ? null : "all" }, true);
  const label = allLanes ? "Show fewer lanes" : `Show a lane for each of ${present.length} copies`;
  const more = present.length > FEW_LANES + 2 && button(label, toggle, { id: "all-lanes" });
  return { picture, footer: el("footer", el("ul.legend", keys, forks), more) };
}

/** @param {number} lane */
function laneBadge(lane) {
  return el("span.badge", laneLetter(lane));
}
