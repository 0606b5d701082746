// The list of missed fixes, for a scan and for a check.

/** @type {Level[]} */
const LEVELS = ["note", "warning", "error"];

/** @param {Level} level */
function levelTag(level) {
  if (level === "note") return tag("○ note");
  return level === "error" ? tag("● error", "bad") : tag("▲ warning", "warn");
}

/** @param {Findings} findings */
function openCount({ open }) {
  return open[0] + open[1] + open[2];
}

/**
 * "2 errors and 1 note".
 * @param {Findings} findings
 */
function openTally({ open }) {
  return listOf(LEVELS.flatMap((level, at) => (open[at] ? [count(open[at], level)] : [])).reverse());
}

/**
 * @param {string} page The page that findings are shown under.
 * @param {boolean} dated Whether it is known how long they have stood.
 * @returns {Column<Finding>[]}
 */
function findingColumns(page, dated) {
  /** @type {Column<Finding>[]} */
  const columns = [
    { label: "Level", cell: (finding) => levelTag(finding.level), key: (finding) => finding.score },
    {
      label: "The copy",
      style: "main",
      cell: ({ id, headline, missed, state }) => [
        link(address(`${page}/${id}`), prose(headline)),
        el("div.detail", pathLabel(missed.path, missed.start_line), state !== "open" && stateTag(state)),
      ],
      key: (finding) => finding.missed.path,
    },
    {
      label: "The edit",
      style: "extra.subject",
      cell: ({ made, changed }) => [
        el("div.clipped", made.subject ?? pathLabel(changed.path, changed.start_line)),
        el("div.detail", [made.release, date(made.date)].filter(Boolean).join(" · ")),
      ],
      key: (finding) => finding.made.date ?? 0,
    },
    {
      label: "Stood for",
      style: "number.extra",
      cell: ({ days }) => days !== null && duration(days),
      key: (finding) => finding.days ?? 0,
    },
  ];
  return dated ? columns : columns.slice(0, -1);
}

/** @param {Finding["state"]} state */
function stateTag(state) {
  return { open: tag("open"), late: tag("closed late", "good"), accepted: tag("accepted", "info") }[state];
}

/**
 * The filters and the table.
 * @param {Findings} findings
 * @param {string} page
 */
function findingList({ listed, cut }, page) {
  /** @type {[string, string][]} */
  const states = [
    ["open", "Open"],
    ["late", "Closed late"],
    ["accepted", "Accepted"],
  ];
  const present = states.flatMap(([state, label]) => {
    const found = listed.filter((finding) => finding.state === state).length;
    return found ? [/** @type {[string, string]} */ ([state, `${label} (${number(found)})`])] : [];
  });
  const search = textField("q", "Search", "A function, a commit or an id");
  const path = pathField(listed.map((finding) => finding.missed.path));
  const state = choice("state", "State", [...present, ["any", "Any"]]);
  const level = choice("level", "Level", [
    ["note", "Any"],
    ["warning", "Errors and warnings"],
    ["error", "Errors"],
  ]);
  const dated = listed.some((finding) => finding.days !== null);
  const list = filteredList(findingColumns(page, dated), "missed fix");

  /** @param {URLSearchParams} settings */
  const update = (settings) => {
    const [words, inPath, wanted] = [search.read(settings), path.read(settings), state.read(settings)];
    const least = LEVELS.indexOf(/** @type {Level} */ (level.read(settings)));
    const rows = listed.filter(
      ({ id, headline, missed, changed, made, ...finding }) =>
        (wanted === "any" || finding.state === wanted) &&
        LEVELS.indexOf(finding.level) >= least &&
        inPath(missed.path) &&
        matches(words, () => [
          id,
          headline,
          missed.path,
          changed.path,
          made.subject,
          made.commit,
          made.release,
        ]),
    );
    list.show(rows, settings, "the strongest evidence first");
  };
  return {
    content: [el("div.filters", search.node, path.node, state.node, level.node), list.node, notes([cut])],
    update,
  };
}

/**
 * @param {ScanReport} report
 * @returns {View}
 */
function findingsView({ findings }) {
  const title = "Missed fixes";
  const lead =
    "An edit that changes behaviour was made in one place, and a copy kept the code as it was before.";
  const list = findings.listed.length ? findingList(findings, "fixes") : undefined;
  const none = emptyState(
    "No fix missed a copy",
    "No edit between two releases left a copy with the old code.",
  );
  return { title, content: [heading(null, title, lead), list?.content ?? none], update: list?.update };
}

/**
 * @param {CheckReport} report
 * @returns {View}
 */
function checkView(report) {
  const { findings, fail_on, omissions } = report;
  const best = findings.listed.find((finding) => finding.state === "open");
  const weak = findings.open[0] === openCount(findings);
  const title = !best
    ? "This change leaves no copy behind"
    : weak
      ? "Only weak evidence of a missed fix"
      : "This change leaves a copy behind";
  const gate = fail_on && (report.passed ? tag("✓ passed", "good") : tag("✕ failed", "bad"));
  const lead = [
    best && `${openTally(findings)}. `,
    `${capitalised(report.scope)}.`,
    fail_on && ` The gate fails on ${fail_on === "error" ? "an error" : `a ${fail_on} or worse`}.`,
  ];
  const list = findings.listed.length > (best ? 1 : 0) ? findingList(findings, "") : undefined;
  const content = [
    heading([gate, el("span", el("b", report.target), " against ", el("b", report.base))], title, lead),
    best
      ? findingCard(report, best, "")
      : emptyState("No missed fix", "No copy still holds code that this change edited elsewhere."),
    list && section("All findings", null, list.content),
    report.new_groups && newGroupSection(report.new_groups),
    omissions.length > 0 && section("What was left out", null, notes(omissions)),
  ];
  return { title: "Check", content, update: list?.update };
}
