// The list of missed fixes, for a scan, a check and a comparison with upstream.

/** @type {Level[]} */
const LEVELS = ["note", "warning", "error"];

/** @param {Level} level */
function levelTag(level) {
  if (level === "note") return tag("○ note");
  return level === "error" ? tag("● error", "bad") : tag("▲ warning", "warn");
}

function levelChoice() {
  return choice("level", "Level", [
    ["", "Any"],
    ["error,warning", "Errors and warnings"],
    ["error", "Errors"],
    ["warning", "Warnings"],
    ["note", "Notes"],
  ]);
}

/** @param {Findings} findings */
function openCount({ open }) {
  return open[0] + open[1] + open[2];
}

/**
 * "2 errors and 1 note".
 * @param {Findings} findings
 * @param {Level} least
 */
function openTally({ open }, least = "note") {
  const counted = LEVELS.flatMap((level, at) =>
    open[at] && at >= LEVELS.indexOf(least) ? [count(open[at], level)] : [],
  );
  return listOf(counted.reverse());
}

/**
 * The line that lacks the edit, as `path:line`.
 * @param {Finding} finding
 */
function missedLabel({ missed, missed_line }) {
  return pathLabel(missed.path, missed_line);
}

/**
 * The same for the edit.
 * @param {Finding} finding
 */
function changedLabel({ changed, changed_line }) {
  return pathLabel(changed.path, changed_line);
}

/**
 * @param {string} page The page that findings are shown under.
 * @param {boolean} dated Whether it is known how long they have stood.
 * @returns {Column<Finding>[]}
 */
function findingColumns(page, dated) {
  /** @type {Column<Finding>[]} */
  const columns = [
    {
      label: "Level",
      style: "level",
      cell: (finding) => levelTag(finding.level),
      key: (finding) => LEVELS.indexOf(finding.level) + finding.score,
    },
    {
      label: "The copy",
      style: "main",
      cell: (finding) => [
        link(itemAddress(page, finding.id), prose(finding.headline)),
        el(
          "div.detail",
          missedLabel(finding),
          finding.state !== "open" && stateTag(finding.state),
          finding.accepted,
        ),
      ],
      key: (finding) => finding.missed.path,
    },
    {
      label: "The edit",
      style: "extra.wraps",
      cell: (finding) => [
        el("div.subject", finding.made.subject ?? changedLabel(finding)),
        el("div.detail", [finding.made.release, date(finding.made.date)].filter(Boolean).join(" · ")),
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
 * @param {FindingsReport} report
 * @returns {List<Finding>}
 */
function findingList({ kind, findings: { listed, cut } }) {
  const [page, label] = {
    scan: ["fixes", "Missed fixes"],
    check: ["", "Check"],
    upstream: ["places", "Places"],
  }[kind];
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
  const search = textField("q", "Search", "A function, path:line, commit or id");
  const path = pathField(listed.map((finding) => finding.missed.path));
  const state = choice("state", "State", [...present, ["any", "Any"]]);
  const level = levelChoice();
  const columns = findingColumns(
    page,
    listed.some((finding) => finding.days !== null),
  );
  const results =
    kind === "upstream"
      ? filteredRows("place", "the most needed first")
      : filteredRows("missed fix", "the strongest evidence first");

  /** @param {URLSearchParams} settings */
  const filtered = (settings) => {
    const [words, inPath, levels] = [search.read(settings), path.read(settings), level.read(settings)];
    // A search looks through every state, until one is chosen.
    const wanted = state.read(settings, words && "any");
    /** @param {Finding} finding */
    const isFound = ({ id, headline, missed, changed, changed_line, made, closed, accepted }) => {
      const moments = [made, closed].flatMap((one) => (one ? [one.subject, one.commit, one.release] : []));
      // A removed line has its number from before the edit, which may lie outside the edited place.
      const places = [missed, changed, { ...changed, start_line: changed_line, end_line: changed_line }];
      return matches(words, [id, headline, accepted, ...moments], places);
    };
    return listed.filter(
      (finding) =>
        (wanted === "any" || finding.state === wanted) &&
        (!levels || levels.includes(finding.level)) &&
        (!inPath || inPath(finding.missed.path)) &&
        (!words || isFound(finding)),
    );
  };
  return {
    page,
    label,
    content: [el("div.filters", search.node, path.node, state.node, level.node), results.node],
    update: (settings) => results.show(columns, filtered(settings), settings, cut && prose(cut)),
    rows: (settings) => sortedRows(columns, filtered(settings), settings).rows,
  };
}

/**
 * @param {ScanReport} report
 * @returns {View}
 */
function findingsView(report) {
  const title = "Missed fixes";
  const lead =
    "An edit that changes behaviour was made in one place, and a copy kept the code as it was before.";
  const list = report.findings.listed.length ? findingList(report) : undefined;
  const none = report.files
    ? emptyState("No missed fix was found", "No edit that was read left a copy with the old code.")
    : noSource(report);
  return { title, content: [heading(null, title, lead), list?.content ?? none], update: list?.update };
}
