// The table of genealogies.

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
    ? link(address(`genealogies/${id}`, { step }), label)
    : label;
}

/**
 * A genealogy by its functions and files.
 * @param {ScanReport} report
 * @param {Genealogy} genealogy
 */
function genealogyCell({ genealogies }, genealogy) {
  const { id, lanes, size, alive } = genealogy;
  const files = [...new Set(lanes.slice(0, size).map(([path]) => fileName(genealogies.paths[path])))];
  const names = copyNames(genealogy);
  const more = names.length > 2 && el("span.aside", `+${names.length - 2}`);
  return [
    link(address(`genealogies/${id}`), el("code", names.slice(0, 2).join(", ")), more),
    el("div.detail", el("span.clipped", listOf(files, 3)), !alive && tag("ended")),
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
 * @returns {Column<Genealogy>[]}
 */
function genealogyColumns(report) {
  /** @type {Column<Genealogy>[]} */
  const always = [
    {
      label: "Group",
      style: "main",
      cell: (one) => genealogyCell(report, one),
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
      cell: ({ span }) => [
        report.releases[span[1]].name,
        el("div.detail", date(report.releases[span[1]].date)),
      ],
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
  const { listed, paths, total, cuts } = report.genealogies;
  const head = heading(null, title, "Each is a group of copies, followed from release to release.");
  if (!listed.length)
    return { title, content: [head, emptyState("No release has a clone", report.settings)] };

  /** @type {(values: string[], label: (value: string) => string) => [string, string][]} */
  const anyOf = (values, label) => ["", ...values].map((value) => [value, value ? label(value) : "Any"]);
  const search = textField("q", "Search", "A function, a file or an id");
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
  const list = filteredList(genealogyColumns(report), "genealogy");

  /** @param {URLSearchParams} settings */
  const update = (settings) => {
    const [words, inPath] = [search.read(settings), paths.map(path.read(settings))];
    const [state, type, pattern, risk] = choices.map((one) => one.read(settings));
    const rows = listed.filter(
      (one) =>
        (!state || one.alive === (state === "alive")) &&
        (!type || one.type === Number(type)) &&
        (!pattern || one.patterns[pattern]) &&
        (!risk || Math.round((one.risk?.probability ?? 0) * 100) >= Number(risk)) &&
        one.lanes.slice(0, one.size).some(([file]) => inPath[file]) &&
        matches(words, () => [one.id, ...one.lanes.flatMap(([file, name]) => [name, paths[file]])]),
    );
    list.show(rows, settings, "the most pressing first");
  };
  const key =
    report.releases.length > 1
      ? "In a group’s life, a tall tick is an inconsistent step and a short one a consistent step."
      : null;
  const filters = el("div.filters", search.node, path.node, ...choices.map((one) => one.node));
  return {
    title,
    content: [head, filters, list.node, notes([key, listed.length < total ? cuts[0] : null])],
    update,
  };
}
