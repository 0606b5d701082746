// One upstream commit: the places that lack it, the commits that go with it, and what to do about it.

/** How many of a commit's places have their code in view at first. */
const FEW_PLACES = 3;

/**
 * The upstream commit that a finding is about.
 * @param {UpstreamReport} report
 * @param {Finding} finding
 */
function commitOf({ commits }, { made }) {
  return commits.find(({ id }) => id === made.commit);
}

/**
 * @param {UpstreamReport} report
 * @param {string} id A commit's id, or the start of it.
 * @returns {View}
 */
function commitView(report, id) {
  const commit = report.commits.find((one) => one.id.startsWith(id));
  if (!commit) return notFound("commit");
  const { subject, places, needs, follow_ups } = commit;
  const [state, isOpen] = [commitState(commit), isOpenCommit(commit)];
  const { name, forge } = report.upstreams[commit.upstream];
  const { back, pager } = listTrail(commitList(report), commit, isOpen ? {} : { state });
  const findings = places.map(([found]) => report.findings.listed.find((one) => one.id === found));
  const first = findings.find(Boolean);
  /** @type {(title: string, about: string, ids: string[]) => Child} */
  const related = (title, about, ids) => {
    const wanted = new Set(ids);
    const others = report.commits.filter((one) => one.upstream === commit.upstream && wanted.has(one.id));
    const unlisted = ids.length - others.length;
    const cut = unlisted > 0 && notes([`Not listed: ${count(unlisted, "commit")}.`]);
    return ids.length > 0 && section(title, about, table(commitColumns(report), others), cut);
  };
  const content = [
    heading(
      [back, isOpen && levelTag(commit.level), commitStateTag(commit), ...cveTags(commit), pager],
      prose(subject || "(no subject)"),
      [COMMIT_STATES[state].meaning, first?.accepted && ` Its reason: ${first.accepted}`],
    ),
    facts([
      ["Commit", commitLink(forge, commit.id)],
      ["Upstream", name],
      ["Date", date(commit.date)],
    ]),
    places.length > 0 &&
      section(
        `${count(places.length, "place")} that ${places.length > 1 ? "lack" : "lacks"} it`,
        null,
        el(
          "ul.tasks",
          places.map((place, at) => placeItem(place, findings[at], at < FEW_PLACES)),
        ),
      ),
    related(
      "It needs",
      "Earlier commits whose code it changes or uses, and that the tree does not have.",
      needs,
    ),
    related("Take it with", "Later commits that mend it.", follow_ups),
    isOpen &&
      el(
        "div.columns.remedy",
        section("Either carry it over", null, commitPatch(commit)),
        section("Or do without it", null, acceptForm(`--commit ${commit.id.slice(0, 10)}`, report.flags)),
      ),
    isOpen &&
      section(
        "Why it has this level",
        `The chance that a stable branch would take it is ${chance(commit.score)}.`,
        first && notes(first.reasons.map(capitalised)),
      ),
  ];
  return { title: subject, content };
}

/**
 * @param {UpstreamCommit["places"][number]} place
 * @param {Finding | undefined} finding Its finding, if that fitted into the page.
 * @param {boolean} withCode Whether its code is in view at first.
 */
function placeItem([id, path, line], finding, withCode) {
  if (!finding)
    return el("li", pathLabel(path, line), el("p.faint", `The code of ${id} did not fit into this report.`));
  return el(
    "li",
    el("h3", link(itemAddress("places", id), prose(finding.headline))),
    el("p", missedLabel(finding)),
    finding.state === "open" && !finding.patch && el("p.faint", whyNoPatch(finding)),
    foldedCode(finding, withCode),
  );
}

/** @param {UpstreamCommit} commit */
function commitPatch({ id, patch, by_hand, places }) {
  const file = `${id.slice(0, 10)}.patch`;
  if (!places.length)
    return el("p", "No place was found for its edits, so there is no patch. Carry it over by hand.");
  if (!patch) return el("p", "There is no patch. Carry the commit over by hand.");
  const rest = by_hand > 0 && ` It leaves ${count(by_hand, "place")} to mend by hand.`;
  return [el("p", prose(howToApply(file)), rest), patchActions(patch, file)];
}

/**
 * @param {UpstreamReport} report
 * @returns {View}
 */
function placesView(report) {
  const [title, list] = ["Places", findingList(report)];
  const lead = "Each place in the tree that holds the code as it was before one of upstream’s edits.";
  const none = emptyState("No place was found", "No edit of upstream has a place with the old code.");
  const content = [heading(null, title, lead), report.findings.listed.length ? list.content : none];
  return { title, content, update: list.update };
}
