// The first view of a comparison with upstream: the gate's result, and the commits, most needed first.

/** How many partial backports are in view above the list. */
const FEW_PARTIAL = 3;

/** @type {Record<string, {label: string, tone: "bad" | "warn" | "good" | "info" | "", meaning: string}>} */
const COMMIT_STATES = {
  lacking: { label: "lacking", tone: "", meaning: "The tree holds the code as it was before the commit." },
  partial: {
    label: "◐ partial",
    tone: "warn",
    meaning: "The tree has some of the commit’s edits, and lacks others.",
  },
  accepted: { label: "accepted", tone: "info", meaning: "The project has chosen to do without the commit." },
  present: {
    label: "present",
    tone: "good",
    meaning: "The tree has all of the commit’s edits, in some form.",
  },
  absent: { label: "absent", tone: "", meaning: "The tree does not have the code that the commit changed." },
};

/**
 * One of COMMIT_STATES.
 * @param {UpstreamCommit} commit
 */
function commitState({ state, accepted }) {
  return accepted ? "accepted" : state;
}

/**
 * Whether something of a commit is left to carry over.
 * @param {UpstreamCommit} commit
 */
function isOpenCommit(commit) {
  return ["lacking", "partial"].includes(commitState(commit));
}

/** @param {UpstreamCommit} commit */
function commitStateTag(commit) {
  const state = commitState(commit);
  const label = tag(COMMIT_STATES[state].label, COMMIT_STATES[state].tone);
  label.classList.toggle("partial", state === "partial");
  return label;
}

/** @param {UpstreamCommit} commit */
function cveTags({ cves }) {
  return cves.map((id) => tag(id, "bad"));
}

/**
 * The first few of some items with commas between them, and a count of the others.
 * @param {Child[]} items
 */
function someOf(items, most = 3) {
  const shown = items.slice(0, most).flatMap((item, at) => [at > 0 && ", ", item]);
  return [...shown, items.length > most && ` and ${number(items.length - most)} more`];
}

/**
 * A commit in a list: its subject and CVE ids, its places, and the commits that go with it.
 * @param {UpstreamReport} report
 * @param {UpstreamCommit} commit
 */
function commitCell({ upstreams }, commit) {
  const { id, subject, upstream, places, needs, follow_ups } = commit;
  /** @type {(words: string, ids: string[]) => Child} */
  const related = (words, ids) =>
    ids.length > 0 &&
    el("span", words, someOf(ids.map((other) => link(itemAddress("", other), shortCommit(other)))));
  return [
    link(itemAddress("", id), prose(subject || "(no subject)")),
    el(
      "div.detail",
      cveTags(commit),
      shortCommit(id),
      upstreams.length > 1 && el("span", `of ${upstreams[upstream].name}`),
      places.length > 0 && el("span", someOf(places.map(([, path, line]) => pathLabel(path, line)))),
      related("needs ", needs),
      related("take with ", follow_ups),
    ),
  ];
}

/**
 * @param {UpstreamReport} report
 * @returns {Column<UpstreamCommit>[]}
 */
function commitColumns(report) {
  return [
    {
      label: "Level",
      style: "level",
      cell: (commit) => isOpenCommit(commit) && levelTag(commit.level),
      key: (commit) => (isOpenCommit(commit) ? LEVELS.indexOf(commit.level) + commit.score : -1),
    },
    { label: "State", style: "level", cell: commitStateTag },
    { label: "Commit", style: "main", cell: (commit) => commitCell(report, commit) },
    {
      label: "Date",
      style: "number.extra",
      cell: (commit) => date(commit.date),
      key: (commit) => commit.date,
    },
  ];
}

/**
 * @param {UpstreamReport} report
 * @returns {List<UpstreamCommit>}
 */
function commitList(report) {
  const { commits, counts, cut } = report;
  const occurring = counts.filter(([, found]) => found > 0);
  const search = textField("q", "Search", "Words, a CVE, commit or id");
  const path = pathField(commits.flatMap(({ places }) => places.map(([, file]) => file)));
  const state = choice("state", "State", [
    ["open", "Lacking or partial"],
    ...occurring.map(
      ([name, found]) => /** @type {[string, string]} */ ([name, `${capitalised(name)} (${number(found)})`]),
    ),
    ["any", "Any"],
  ]);
  const level = levelChoice();
  const [columns, results] = [commitColumns(report), filteredRows("commit", "the most needed first")];
  const hasOpen = commits.some(isOpenCommit);

  /** @param {URLSearchParams} settings */
  const filtered = (settings) => {
    const [words, inPath, levels] = [search.read(settings), path.read(settings), level.read(settings)];
    // A search looks through every state, until one is chosen.
    const wanted = state.read(settings, words || !hasOpen ? "any" : "");
    /** @param {UpstreamCommit} commit */
    const isFound = ({ id, subject, cves, places }) =>
      matches(words, [
        id,
        subject,
        ...cves,
        ...places.map(([found, file, line]) => `${found} ${file}:${line}`),
      ]);
    return commits.filter(
      (commit) =>
        (wanted === "open" ? isOpenCommit(commit) : ["any", commitState(commit)].includes(wanted)) &&
        (!levels || (isOpenCommit(commit) && levels.includes(commit.level))) &&
        (!inPath || commit.places.some(([, file]) => inPath(file))) &&
        (!words || isFound(commit)),
    );
  };
  return {
    page: "",
    label: "Commits",
    content: [el("div.filters", search.node, path.node, state.node, level.node), results.node],
    update(settings) {
      const rows = filtered(settings);
      const meaning = COMMIT_STATES[settings.get("state") ?? ""]?.meaning;
      results.show(columns, rows, settings, prose([meaning, cut].filter(Boolean).join(" ")));
    },
    rows: (settings) => sortedRows(columns, filtered(settings), settings).rows,
  };
}

/** @param {UpstreamReport} report */
function upstreamTitle({ counts }) {
  const { lacking, partial, accepted } = Object.fromEntries(counts);
  /** @param {number} found */
  const are = (found) => `${count(found, "upstream commit")} ${found > 1 ? "are" : "is"}`;
  if (lacking)
    return `${are(lacking)} lacking${partial ? `, and ${number(partial)} backported only in part` : ""}`;
  if (partial) return `${are(partial)} backported only in part`;
  return accepted ? "Every lacking upstream commit is accepted" : "No upstream commit is lacking";
}

/** @param {UpstreamReport} report */
function upstreamLead({ fail_on, failing }) {
  if (!fail_on) return "No gate is set.";
  if (!failing) return `The gate fails on ${gateLevel(fail_on)}, and no commit is at that level.`;
  return `The gate fails on ${gateLevel(fail_on)}, and ${count(failing, "commit")} ${failing > 1 ? "are" : "is"} at that level. To clear it, carry each over, or open it and accept doing without it.`;
}

/**
 * @param {UpstreamReport} report
 * @returns {View}
 */
function upstreamView(report) {
  const { target, upstreams, fail_on, failing, patch, by_hand, counts, commits, summary } = report;
  const [title, list, file] = [upstreamTitle(report), commitList(report), "upstream.patch"];
  const listed = section("Commits", null, list.content);
  const partial = commits.filter((commit) => commitState(commit) === "partial");
  /** @param {[string, number]} entry */
  const tile = ([state, found]) =>
    set(el("a", el("b", number(found)), state), {
      href: found > 0 && address("", { state }),
      click: () => found > 0 && listed.scrollIntoView(),
      title: COMMIT_STATES[state].meaning,
      class: state === "partial" && found > 0 && "partial",
    });
  const names = listOf(upstreams.map(({ name }) => name));
  const content = [
    heading(
      [gateTag(fail_on, !failing), el("span", el("b", target), " against ", el("b", names))],
      title,
      upstreamLead(report),
    ),
    el("p.counts", counts.filter(([state, found]) => found > 0 || state !== "accepted").map(tile)),
    patch &&
      el(
        "div.command.offer",
        el(
          "p",
          "One patch carries over the edits that fail the gate. ",
          by_hand > 0 && `It leaves ${count(by_hand, "commit")} to finish by hand. `,
          prose(howToApply(file)),
        ),
        patchActions(patch, file),
      ),
    partial.length > 0 &&
      section(
        "Backported only in part",
        "These look done, but the places named here still have the old code.",
        firstFew(
          partial.map((commit) => el("li", levelTag(commit.level), " ", commitCell(report, commit))),
          FEW_PARTIAL,
          (items) => el("ul.tasks.incomplete", items),
          "commit",
        ),
      ),
    commits.length > 0 && listed,
    section("What was compared", null, notes(summary)),
  ];
  return { title, content, update: list.update };
}
