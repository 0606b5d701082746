// One step of a genealogy: what happened to each copy, and the edits.

/**
 * @param {ScanReport} report
 * @param {Genealogy} genealogy
 * @param {Step} step
 */
function stepView(report, genealogy, step) {
  const release = report.releases[step.release];
  const about = [
    date(release.date),
    release.predecessor !== null && `since ${report.releases[release.predecessor].name}`,
    release.commit && commitLink(report.forge, release.commit),
  ];
  const tags = patternsOf(step).map((pattern) => tag(patternName(pattern), patternTone(pattern)));
  const fates = Object.entries(FATES).map(([fate, { label }]) => {
    const lanes = [...step.fates.toLowerCase()].flatMap((letter, lane) => {
      // A copy can be edited, or lack an edit, and leave in the same step.
      const also = fate === "o" && "ecl".includes(step.fates[lane]);
      return letter === fate || also ? [laneLetter(lane)] : [];
    });
    return lanes.length > 0 && el("li", fateIcon(fate), `${capitalised(label)}: `, el("b", listOf(lanes)));
  });
  /** @type {(label: string, ids?: string[]) => Child} */
  const relatives = (label, ids) =>
    ids && el("li", label, ...ids.map((id) => genealogyLink(report, id, release.name)));
  const fixes = report.findings.listed.filter(
    (finding) => finding.genealogy === genealogy.id && finding.made.release === release.name,
  );
  const changes = step.changes ?? [];
  const show = `clonefate show ${genealogy.id} --all-edits${report.flags}`;
  return el(
    "div.step",
    el(
      "header",
      el("h3", release.name),
      tags,
      el("span.about", ...about.map((part) => part && el("span", part))),
    ),
    el(
      "ul.legend",
      fates,
      relatives("Copies came from", step.parents),
      relatives("Copies went to", step.successors),
    ),
    fixes
      .slice(0, 3)
      .map(({ id, level, headline }) =>
        el("p.callout", levelTag(level), link(address(`fixes/${id}`), prose(headline))),
      ),
    changes.map(
      ({ lane, shift }) =>
        shift && el("p.shifts", laneBadge(lane), " ", el("code", shift[0]), " became ", el("code", shift[1])),
    ),
    el(
      "div.changes",
      changes.map((change) => change.edits.length > 0 && changeView(report, genealogy, change)),
    ),
    step.omitted &&
      el(
        "div.omitted",
        el("p", `Not in this report: ${count(step.omitted, "edit")} of this step. This prints all of them:`),
        command(show),
      ),
  );
}

/**
 * @param {ScanReport} report
 * @param {Genealogy} genealogy
 * @param {Change} change
 */
function changeView(report, genealogy, { lane, edits, lacking = [], follows = [] }) {
  const [file, name] = genealogy.lanes[lane];
  /** @param {number[]} lanes */
  const others = (lanes) => listOf(lanes.toSorted((a, b) => a - b).map(laneLetter)) || "another copy";
  const reaches = {
    all: ["info", "As in the other copies"],
    late: ["good", `Catches up with ${others(follows)}`],
    own_code: ["", `Not in ${others(lacking)}, which never had this code`],
    shared_code: ["warn", `Not in ${others(lacking)}, though the code was shared`],
  };
  return codePanel(
    [laneBadge(lane), el("code", name), pathLabel(fileName(report.genealogies.paths[file]))],
    edits.map((edit, at) => {
      const [tone, words] = reaches[edit.reach];
      return [edits[at - 1]?.reach !== edit.reach && el(`p.reach.${tone}`, words), excerptView(edit)];
    }),
  );
}
