// The first view of a scan: what needs attention, how the clones evolved, where they are, and what was left out.

const TREND_HEIGHT = 170;

/** @type {Record<string, string>} */
const PATTERN_MEANINGS = {
  consistent: "every copy got the same edit",
  inconsistent: "a copy got an edit that another did not",
  late_propagation: "a copy caught up with an earlier edit",
  add: "a copy joined",
  subtract: "a copy was deleted",
  shift: "a copy moved or was renamed",
  split: "one group became several",
  merge: "several groups became one",
  dead: "the group ended",
};

/**
 * @param {ScanReport} report
 * @returns {View}
 */
function overviewView(report) {
  const title = "Overview";
  const { releases, tip, findings } = report;
  if (tip === null)
    return { title, content: emptyState("Nothing to analyse", "The repository has no commits.") };
  const best = findings.listed.find((finding) => finding.state === "open" && finding.level !== "note");
  const harmful = report.genealogies.listed.filter((one) => one.alive && one.patterns.inconsistent);
  const [files, tree] = [countedFiles(report), el("div")];
  const span = [...new Set([releases[0], releases[tip]])].map(releaseLabel).join(" to ");
  const content = [
    heading(`${count(releases.length, "release")} · ${span}`, ...verdict(report, best)),
    best && findingCard(report, best, "fixes"),
    report.trend.length > 1 && report.genealogies.total > 0 && trendCards(report),
    harmful.length > 0 &&
      section(
        "Harmful groups to look at first",
        link(address("genealogies", { state: "alive", pattern: "inconsistent" }), "See all →"),
        table(genealogyColumns(report), harmful.slice(0, 5)),
      ),
    el(
      "div.columns",
      files.length > 0 &&
        section("Where they are", `Copies and open missed fixes in ${releases[tip].name}.`, tree),
      releases.length > 1 && report.genealogies.total > 0 && patternSection(report),
    ),
    leftOutSection(report),
  ];
  return { title, content, update: (settings) => files.length && fill(tree, treeView(files, settings)) };
}

/** @param {Release} release */
function releaseLabel(release) {
  return release.date === null ? release.name : `${release.name} (${date(release.date)})`;
}

/**
 * What needs attention, in a sentence, and a few more that support it.
 * @param {ScanReport} report
 * @param {Finding | undefined} best
 * @returns {[string, Content]}
 */
function verdict({ findings, trend, releases, size }, best) {
  const { groups, harmful, release } = trend[trend.length - 1];
  const [weak, strong] = [findings.open[0], findings.open[1] + findings.open[2]];
  const analysed = `${releases[release].name} has ${groups ? count(groups, "clone group") : "no clone group"} in ${size}.`;
  const tally = link(address("fixes"), openTally(findings));
  if (best) {
    const stood = best.days
      ? ` ${strong > 1 ? "The one with the strongest evidence" : "It"} has stood for ${duration(best.days)}.`
      : "";
    const hedge = findings.open[1] > 0 ? "may " : "";
    const title =
      strong > 1
        ? `${number(strong)} copies ${hedge}still lack a fix that a sibling got`
        : `One copy ${hedge ? "may still lack" : "still lacks"} a fix that its sibling got`;
    return [title, ["Open now: ", tally, `.${stood} ${analysed}`]];
  }
  const lead = [analysed, weak > 0 && [" There is weak evidence of missed fixes: ", tally, "."]];
  if (releases.length === 1)
    return [
      groups ? `${count(groups, "clone group")}, and no history to follow yet` : "No clones found",
      lead,
    ];
  if (!harmful) return ["Nothing needs attention", lead];
  return [`No clear missed fix is open, but ${count(harmful, "group")} changed inconsistently`, lead];
}

/** @param {ScanReport} report */
function trendCards({ trend, releases }) {
  /** @param {number} at */
  const releaseAt = (at) => releases[trend[at].release];
  const years = [0, trend.length - 1].map((at) => date(releaseAt(at).date).slice(0, 4));
  /** @type {Axis} */
  const x = {
    label: years[0] && years[1] && years[0] !== years[1] ? `Release, ${years.join(" to ")}` : "Release",
    ticks: trend.map((_, at) => at),
    text: (at) => releaseAt(at).name.replace(/^(.{15})..+/su, "$1…"),
    names: true,
  };
  /** @type {(field: "groups" | "harmful" | "open", label: string, unit: string, style: string, about: string, target: string) => Child} */
  const card = (field, label, unit, style, about, target) => {
    const values = trend.map((point) => point[field]);
    const series = [{ label, style: `${style}.area`, points: values.map((value, at) => [at, value]) }];
    const y = roundAxis(unit, 0, Math.max(...values));
    return el(
      "article.card.trend",
      el("h2", link(target, el("b", number(values[values.length - 1])), label)),
      el("p", about),
      lineChart({ x, y, series, height: TREND_HEIGHT, where: (at) => releaseLabel(releaseAt(at)) }),
    );
  };
  /** @param {Settings} filters */
  const today = (filters) => address("genealogies", { state: "alive", ...filters });
  return el(
    "div.trends",
    card("groups", "Clone groups", "Groups", "s0", "Sets of functions or blocks that are copies", today({})),
    card(
      "harmful",
      "Harmful groups",
      "Groups",
      "warn",
      "Changed inconsistently at least once",
      today({ pattern: "inconsistent" }),
    ),
    card(
      "open",
      "Open missed fixes",
      "Copies",
      "bad",
      "Errors and warnings, until the copy caught up",
      address("fixes", { level: "warning" }),
    ),
  );
}

/** @param {ScanReport} report */
function patternSection({ patterns, genealogies }) {
  const shown = Object.keys(PATTERN_MEANINGS);
  const most = Math.max(1, ...shown.map((pattern) => patterns[pattern]));
  /** @type {Column<string>[]} */
  const columns = [
    {
      label: "Pattern",
      style: "main",
      cell: (pattern) => [
        patterns[pattern]
          ? link(address("genealogies", { pattern }), patternName(pattern))
          : patternName(pattern),
        el("span.aside", PATTERN_MEANINGS[pattern]),
      ],
    },
    {
      label: "",
      style: "extra",
      cell: (pattern) => meter(patterns[pattern] / most, pattern === "inconsistent" ? "warn" : ""),
    },
    { label: "Steps", style: "number", cell: (pattern) => number(patterns[pattern]) },
  ];
  return section(
    "How they changed",
    `Steps from one release to the next, in ${count(genealogies.total, "genealogy")}.`,
    table(columns, shown),
  );
}

/** @param {ScanReport} report */
function leftOutSection({ settings, omissions, set_aside, findings, genealogies, releases, trend }) {
  const cuts = [findings.cut, ...genealogies.cuts].filter(Boolean);
  const aside = releases.length - trend.length;
  const branches = aside
    ? `The charts and missed fixes follow the way to the tip, and pass over ${count(aside, "release")} on side branches.`
    : null;
  const tags = el("details", el("summary", `${count(set_aside.length, "tag")} set aside`));
  /** @type {Column<{name: string, reason: string}>[]} */
  const columns = [
    { label: "Tag", cell: ({ name }) => name },
    { label: "Why", style: "main", cell: ({ reason }) => reason },
  ];
  tags.addEventListener("toggle", () => tags.append(table(columns, set_aside)), { once: true });
  return el(
    "div.columns",
    section("Left out of the analysis", null, notes([settings, ...omissions]), set_aside.length > 0 && tags),
    section(
      "Left out of this report",
      null,
      notes(cuts.length || branches ? [...cuts, branches] : ["Nothing."]),
    ),
  );
}
