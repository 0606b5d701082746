// Today's groups by risk, and how far that ranking can be trusted.

const CURVE_HEIGHT = 250;

/**
 * @param {ScanReport} report
 * @returns {List<Genealogy>}
 */
function riskList(report) {
  /** @param {Genealogy} genealogy */
  const probability = ({ risk }) => risk?.probability ?? 0;
  const ranked = report.genealogies.listed
    .filter((one) => one.risk)
    .sort((a, b) => probability(b) - probability(a));
  /** @type {Column<Genealogy>[]} */
  const columns = [
    { label: "Risk", style: "number", cell: (one) => el("b", chance(probability(one))), key: probability },
    { label: "", style: "picture", cell: (one) => meter(probability(one), "info") },
    { label: "Group", style: "main", cell: (one) => genealogyCell(report, one, "risk") },
    { label: "Copies", style: "number.extra", cell: (one) => number(one.size), key: (one) => one.size },
    { label: "Why", style: "extra.wraps", cell: ({ risk }) => risk && capitalised(risk.reasons.join("; ")) },
  ];
  const body = el("div");
  return {
    page: "risk",
    label: "Risk",
    content: [
      section(
        "The ranking",
        `${count(ranked.length, "group")}, each with the facts that do most to set it apart.`,
        body,
      ),
    ],
    update: (settings) => fill(body, sortableTable(columns, ranked, settings)),
    rows: (settings) => sortedRows(columns, ranked, settings).rows,
  };
}

/**
 * @param {ScanReport} report
 * @returns {View}
 */
function riskView(report) {
  const title = "Risk";
  const { meaning, basis, verdict, backtest } = report.risk;
  if (!report.genealogies.listed.some((one) => one.risk)) {
    const none = report.files
      ? emptyState("Nothing to rank", "The latest release has no clone group.")
      : noSource(report);
    return { title, content: [heading(null, title), none] };
  }
  const list = riskList(report);
  const source = basis.kind === "blend" && [
    ` It is learnt from ${count(basis.projects, "other project")}`,
    basis.own_share > 0
      ? `, and from this one’s own history with a weight of ${percent(basis.own_share)}.`
      : ".",
    basis.size_share > 0 &&
      ` Size alone ranked this project’s past better, and gets a weight of ${percent(basis.size_share)}.`,
  ];
  /** @type {Content} */
  const content = [
    heading(null, "Which groups will drift next", [`Risk is the ${meaning}.`, source]),
    el(
      "p.verdict",
      verdict.join(" "),
      backtest.auc !== null && ` ${aucMeaning("a group that drifts", "one that does not")}`,
    ),
    backtest.auc !== null && backtestCards(backtest),
    list.content,
  ];
  return { title, content, update: list.update };
}

/** @param {Backtest} backtest */
function backtestCards(backtest) {
  /** @type {[string, ?number, ?number][]} */
  const scores = [
    ["AUC within a release", backtest.release_auc, backtest.baseline_release_auc],
    ["AUC for missed fixes", backtest.missed_fix_auc, backtest.baseline_missed_fix_auc],
  ];
  const known = scores.filter(([, own]) => own !== null);
  const others = known.map(
    ([name, own, size]) => ` ${name}: ${score(own, 2)}, and ${score(size, 2)} by size.`,
  );
  const curves = chartCard("The backtest, beside size alone", `Higher is better.${others.join("")}`, {
    x: shareAxis("Other groups flagged"),
    y: shareAxis("Drifting groups caught"),
    height: CURVE_HEIGHT,
    series: [
      { label: `This ranking (AUC ${score(backtest.auc, 2)})`, style: "s0", points: backtest.roc },
      {
        label: `Size alone (${score(backtest.baseline_auc, 2)})`,
        style: "s1",
        points: backtest.baseline_roc,
      },
      guide("Chance", 0, 1),
    ],
  });
  const sizes = backtest.calibration.map((bin) => bin.rows);
  const gap = `On the diagonal, a risk means what it says. A dot’s area shows how many cases it stands for, from ${number(Math.min(...sizes))} to ${number(Math.max(...sizes))}. The mean gap is ${score(100 * (backtest.calibration_error ?? 0), 1)} points.`;
  const points = backtest.calibration.map((bin) => [bin.predicted, bin.observed, bin.rows]);
  const calibration = chartCard("Predicted against observed", gap, {
    x: shareAxis("Predicted risk"),
    y: shareAxis("Groups that then drifted"),
    height: CURVE_HEIGHT,
    series: [{ label: "Observed", style: "s0.dots.apart", points }, guide("As predicted", 0, 1)],
    where: (x) =>
      `Predicted ${percent(x)}, for ${count(points.find((point) => point[0] === x)?.[2] ?? 0, "case")}`,
  });
  return el("div.figures", curves, calibration);
}

/**
 * The groups that a checked change brings.
 * @param {NewGroup[]} groups
 */
function newGroupSection(groups) {
  const title = "New clone groups";
  if (!groups.length) return section(title, "This change brings none.");
  /** @param {NewGroup} group */
  const copies = ({ fragments, reasons }) => [
    capitalised(reasons.join("; ")),
    ...fragments.map((place) =>
      el("div.detail", el("code", place.function), pathLabel(place.path, place.start_line)),
    ),
  ];
  /** @type {Column<NewGroup>[]} */
  const columns = [
    { label: "Risk", style: "number", cell: (group) => el("b", chance(group.probability)) },
    { label: "Group", style: "main", cell: copies },
  ];
  return section(
    title,
    "Each with its chance of an inconsistent change. They never fail the gate.",
    table(columns, groups),
  );
}
