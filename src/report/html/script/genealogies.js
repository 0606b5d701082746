// The table of genealogies.

const GENEALOGY_ORDER =
  "First come groups with an open error or warning, then those whose shared code was last changed inconsistently, the latest first.";

/**
 * The distinct names of a genealogy's latest copies.
 * @param {Genealogy} genealogy
 */
function copyNames({ lanes, size }) {
  return [...new Set(lanes.slice(0, size).map(([, name]) => name || "(unnamed)"))];
}

/** @param {Genealogy} genealogy */
function likeness({ type, similarity }) {
  return type === 3 ? `${percent(Math.min(similarity, 0.99))} alike` : type === 2 ? "renamed" : "exact";
}

/**
 * A genealogy's id, linked if the report has it.
 * @param {ScanReport} report
 * @param {string} id
 * @param {?string} step The release whose step it opens at.
 */
function genealogyLink({ genealogies }, id, step) {
  const label = el("code", id);
  return genealogies.listed.some((one) => one.id === id)
    ? link(itemAddress("genealogies", id, { step }), label)
    : label;
}

/**
 * A genealogy by its functions and files. The files that the reader looks for come first, even if
 * their copies have left it.
 * @param {ScanReport} report
 * @param {Genealogy} genealogy
 * @param {string} page
 * @param {(path: string) => boolean} isSought
 */
function genealogyCell({ genealogies }, genealogy, page, isSought = () => false) {
  const { id, lanes, former = [], size, alive } = genealogy;
  const all = [...lanes.map(([file]) => file), ...former].map((file) => genealogies.paths[file]);
  const present = all.slice(0, size);
  const paths = [...new Set([...all.filter(isSought), ...present])];
  const files = distinctPaths(paths).map((file, at) =>
    present.includes(paths[at]) ? file : `${file} (earlier)`,
  );
  const names = copyNames(genealogy);
  const more = names.length > 2 && el("span.aside", `+${names.length - 2}`);
  return [
    link(itemAddress(page, id), el("code", names.slice(0, 2).join(", ")), more),
    el("div.detail", el("span", listOf(files, 3)), !alive && tag("ended")),
  ];
}

/**
 * A genealogy's life across all releases, with a tick for each edit and a taller one if it was inconsistent.
 * @param {ScanReport} report
 * @param {Genealogy} genealogy
 */
function lifeStrip({ releases }, { span, steps, alive }) {
  /** @param {number} release */
  const x = (release) => (3 + (release / Math.max(releases.length - 1, 1)) * 124).toFixed(1);
  /** @type {(pattern: string, reach: number) => string} */
  const ticks = (pattern, reach) =>
    steps
      .map((step) => (step.patterns.includes(pattern) ? `M${x(step.release)} ${9 - reach}v${2 * reach}` : ""))
      .join("");
  const label = `From ${releases[span[0]].name} to ${releases[span[2]].name}`;
  return svg(
    "svg.life",
    { width: 130, height: 18, role: "img" },
    svg("title", {}, label),
    svg("path.track", { d: "M3 9H127" }),
    svg("path.span", { d: `M${x(span[0])} 9H${x(alive ? span[2] : span[1])}` }),
    svg("path.even", { d: ticks("consistent", 4) }),
    svg("path.uneven", { d: ticks("inconsistent", 8) }),
  );
}

/**
 * @param {ScanReport} report
 * @param {(path: string) => boolean} [isSought] The files that the reader looks for.
 * @returns {Column<Genealogy>[]}
 */
function genealogyColumns(report, isSought) {
  /** @type {Column<Genealogy>[]} */
  const always = [
    {
      label: "Group",
      style: "main",
      cell: (one) => genealogyCell(report, one, "genealogies", isSought),
      key: (one) => copyNames(one)[0].toLowerCase(),
    },
    { label: "Copies", style: "number.extra", cell: (one) => number(one.size), key: (one) => one.size },
    { label: "Tokens", style: "number.extra", cell: (one) => number(one.tokens), key: (one) => one.tokens },
    {
      label: "Type",
      style: "extra",
      cell: (one) => [`Type-${one.type}`, el("div.detail", likeness(one))],
      key: (one) => one.similarity - one.type,
    },
  ];
  const releaseNames = shortReleaseNames(report.releases);
  /** @type {Column<Genealogy>[]} */
  const history = [
    {
      label: "Life",
      style: "extra",
      cell: (one) => lifeStrip(report, one),
      key: (one) => one.span[2] - one.span[0],
    },
    {
      label: "Last step",
      style: "extra",
      cell: ({ span }) => [releaseNames[span[1]], el("div.detail", date(report.releases[span[1]].date))],
      key: (one) => one.span[1],
    },
    {
      label: "Inconsistent",
      style: "number",
      cell: ({ patterns }) =>
        patterns.inconsistent ? `${number(patterns.inconsistent)}×` : el("span.faint", "never"),
      key: (one) => one.patterns.inconsistent ?? 0,
    },
  ];
  /** @type {Column<Genealogy>} */
  const risk = {
    label: "Risk",
    style: "number",
    cell: (one) => one.risk && chance(one.risk.probability),
    key: (one) => one.risk?.probability ?? -1,
  };
  return [...always, ...(report.releases.length > 1 ? history : []), risk];
}

/**
 * @param {ScanReport} report
 * @returns {View}
 */
function genealogiesView(report) {
  const title = "Genealogies";
  const head = heading(null, title, "Each is a group of copies, followed from release to release.");
  const list = report.genealogies.listed.length ? genealogyList(report) : undefined;
  const none = report.files ? emptyState("No release has a clone", report.settings) : noSource(report);
  return { title, content: [head, list?.content ?? none], update: list?.update };
}

/**
 * @param {ScanReport} report
 * @returns {List<Genealogy>}
 */
function genealogyList(report) {
  const { listed, paths, total, cuts } = report.genealogies;
  /** @type {(values: string[], label: (value: string) => string) => [string, string][]} */
  const anyOf = (values, label) => ["", ...values].map((value) => [value, value ? label(value) : "Any"]);
  const search = textField("q", "Search", "A function, path:line or id");
  const path = pathField(paths);
  const choices = [
    choice("state", "State", anyOf(["alive", "ended"], capitalised)),
    choice(
      "type",
      "Clone type",
      anyOf(["1", "2", "3"], (type) => `Type-${type}`),
    ),
    choice(
      "pattern",
      "Pattern",
      anyOf(Object.keys(PATTERN_MEANINGS), (name) => capitalised(patternName(name))),
    ),
    choice(
      "risk",
      "Risk",
      anyOf(["10", "25", "50", "75"], (least) => `${least}% or more`),
    ),
  ];
  const results = filteredRows("genealogy", "the most pressing first");

  /** @param {URLSearchParams} settings */
  const filtered = (settings) => {
    const [words, inPath] = [search.read(settings), path.read(settings)];
    const [state, type, pattern, risk] = choices.map((one) => one.read(settings));
    return listed.filter(
      (one) =>
        (!state || one.alive === (state === "alive")) &&
        (!type || one.type === Number(type)) &&
        (!pattern || one.patterns[pattern]) &&
        (!risk || Math.round((one.risk?.probability ?? 0) * 100) >= Number(risk)) &&
        (!inPath ||
          one.lanes.some(([file]) => inPath(paths[file])) ||
          one.former?.some((file) => inPath(paths[file]))) &&
        (!words || matches(words, [one.id], placesOf(report, one))),
    );
  };
  /** @param {URLSearchParams} settings */
  const update = (settings) => {
    const [rows, inPath] = [filtered(settings), path.read(settings)];
    results.show(
      genealogyColumns(report, inPath),
      rows,
      settings,
      inPath && rows.length > 0 && copiesThere(rows, (file) => inPath(paths[file])),
    );
  };
  const key = [
    `${GENEALOGY_ORDER} The other harmful groups follow, then today’s others by risk, and then those that ended.`,
    "In a group’s life, a tall tick is an inconsistent step and a short one a consistent step.",
  ];
  const filters = el("div.filters", search.node, path.node, ...choices.map((one) => one.node));
  return {
    page: "genealogies",
    label: "Genealogies",
    content: [
      filters,
      results.node,
      notes([...(report.releases.length > 1 ? key : []), listed.length < total ? cuts[0] : null]),
    ],
    update,
    rows: (settings) => sortedRows(genealogyColumns(report), filtered(settings), settings).rows,
  };
}

/**
 * Says how many of today's copies some genealogies have in the files that were asked for.
 * @param {Genealogy[]} genealogies
 * @param {(file: number) => boolean} isThere
 */
function copiesThere(genealogies, isThere) {
  const counts = genealogies.map(
    ({ lanes, size, alive }) => lanes.slice(0, alive ? size : 0).filter(([file]) => isThere(file)).length,
  );
  const [copies, earlier] = [counts.reduce((sum, own) => sum + own, 0), counts.filter((own) => !own).length];
  const today = `${counts.length > 1 ? "They have" : "It has"} ${count(copies, "copy")} in that path today`;
  return earlier && copies ? `${today}; ${number(earlier)} of them had one there only earlier.` : `${today}.`;
}
