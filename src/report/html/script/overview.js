// The first view of a scan: what needs attention, how the clones evolved, where they are, and what was left out.

const TREND_HEIGHT = 170;
/** How many missed fixes, and how many groups, are put first. */
const FEW_TASKS = 3;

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
  const commits = [...Map.groupBy(strongFindings(findings), commitKey).values()];
  const tasks = commits
    .slice(0, FEW_TASKS)
    .map((found) => findingTask(report, found, "fixes", commits.length === 1));
  const [files, tree] = [countedFiles(report), el("div")];
  const span = [...new Set([releases[0], releases[tip]])].map(releaseLabel).join(" to ");
  const content = [
    heading(`${count(releases.length, "release")} · ${span}`, verdictTitle(report), verdictLead(report)),
    tasks.length > 0 &&
      section(
        "Mend these first",
        [
          `Of ${count(commits.length, "fix")} that missed a copy, those with the strongest evidence. `,
          link(address("fixes"), "All missed fixes →"),
        ],
        el("ul.tasks", tasks),
      ),
    harmfulSection(
      report,
      commits.slice(0, FEW_TASKS).map(([first]) => first),
    ),
    report.trend.length > 1 && report.genealogies.total > 0 && trendCards(report),
    el(
      "div.columns",
      files.length > 0 &&
        section(
          "Where they are",
          `The copies in ${releases[tip].name}, those of harmful groups, and open errors and warnings.`,
          tree,
        ),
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
 * The open errors and warnings.
 * @param {Findings} findings
 */
function strongFindings({ listed }) {
  return listed.filter((finding) => finding.state === "open" && finding.level !== "note");
}

/**
 * What a view says in place of its list when no source was read.
 * @param {ScanReport} report
 */
function noSource({ omissions }) {
  return emptyState("No source file was read", prose(omissions.join(" ")));
}

/**
 * What needs attention, in a sentence.
 * @param {ScanReport} report
 */
function verdictTitle({ findings, trend, releases, files }) {
  const { groups, harmful } = trend[trend.length - 1];
  const [notes, warnings, errors] = findings.open;
  if (!files) return "No source file was read";
  if (errors + warnings > 1)
    return `${number(errors + warnings)} copies ${warnings ? "may " : ""}still lack a fix that a sibling got`;
  if (errors + warnings)
    return `One copy ${warnings ? "may still lack" : "still lacks"} a fix that its sibling got`;
  if (releases.length === 1 && !notes)
    return groups ? `${count(groups, "clone group")}, and no releases to compare yet` : "No clones found";
  if (harmful) return `No clear missed fix is open, but ${count(harmful, "group")} changed inconsistently`;
  return notes ? "Only weak evidence of a missed fix" : "Nothing needs attention";
}

/**
 * The sentences that support it.
 * @param {ScanReport} report
 * @returns {Content}
 */
function verdictLead({ findings, trend, releases, files, size, omissions }) {
  if (!files) return prose(omissions.join(" "));
  const { groups, release } = trend[trend.length - 1];
  const { listed, late, accepted } = findings;
  const longest = Math.max(0, ...listed.map(({ state, days }) => (state === "late" ? (days ?? 0) : 0)));
  /** @type {(state: string, words: string) => Child} */
  const toList = (state, words) => link(address("fixes", { state }), words);
  return [
    openCount(findings) > 0 && ["Open now: ", toList("open", openTally(findings)), ". "],
    late > 0 && [
      toList("late", `${count(late, "missed fix")} ${late > 1 ? "were" : "was"} closed late`),
      longest > 0 && `, after ${late > 1 ? "up to " : ""}${duration(longest)}`,
      ". ",
    ],
    accepted > 0 && [
      toList("accepted", `${count(accepted, "missed fix")} ${accepted > 1 ? "are" : "is"} accepted`),
      ". ",
    ],
    `${releases[release].name} has ${groups ? count(groups, "clone group") : "no clone group"} in ${size}.`,
  ];
}

/**
 * The harmful groups that come first, each with the reason for its place.
 * @param {ScanReport} report
 * @param {Finding[]} above The findings that the page has shown, whose groups are not repeated.
 */
function harmfulSection(report, above) {
  const harmful = report.genealogies.listed.filter(
    (one) => one.alive && one.diverged && !above.some(({ genealogy }) => genealogy === one.id),
  );
  const strong = strongFindings(report.findings);
  /** @param {Genealogy} genealogy */
  const why = ({ id, patterns, diverged: [release, wasShared] = [0, false] }) => {
    const open = strong.filter((finding) => finding.genealogy === id).length;
    const times = patterns.inconsistent > 1 ? `${number(patterns.inconsistent)} times, last` : "once,";
    return [
      open > 0 && `${capitalised(count(open, "open missed fix"))}. `,
      `Changed inconsistently ${times} in ${report.releases[release].name}`,
      wasShared ? ", in code that the copies shared." : ".",
    ];
  };
  const [group, copies] = genealogyColumns(report);
  return (
    harmful.length > 0 &&
    section(
      above.length ? "Then consider merging these" : "Consider merging these",
      [
        `${GENEALOGY_ORDER} `,
        link(address("genealogies", { state: "alive", pattern: "inconsistent" }), "All harmful groups →"),
      ],
      table([group, copies, { label: "Why", style: "extra.wraps", cell: why }], harmful.slice(0, FEW_TASKS)),
    )
  );
}

/** @param {ScanReport} report */
function trendCards({ trend, releases }) {
  /** @param {number} at */
  const releaseAt = (at) => releases[trend[at].release];
  const names = shortReleaseNames(releases);
  const years = [0, trend.length - 1].map((at) => date(releaseAt(at).date).slice(0, 4));
  /** @type {Axis} */
  const x = {
    label: years[0] && years[1] && years[0] !== years[1] ? `Release, ${years.join(" to ")}` : "Release",
    ticks: trend.map((_, at) => at),
    text: (at) => names[trend[at].release],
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
      address("fixes", { level: "error,warning" }),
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
      style: "picture",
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
