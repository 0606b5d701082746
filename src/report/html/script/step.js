// One step of a genealogy: what happened to each copy, and the edits.

/** How many missed fixes, and how many shifts, are in view until all are asked for. */
const FEW_REMARKS = 3;

/**
 * @param {ScanReport} report
 * @param {Genealogy} genealogy
 * @param {Copy[]} copies
 * @param {Step} step
 */
function stepView(report, genealogy, copies, step) {
  const release = report.releases[step.release];
  const about = [
    date(release.date),
    release.predecessor !== null && `since ${report.releases[release.predecessor].name}`,
    release.commit && commitLink(report.forge, release.commit),
  ];
  const tags = patternsOf(step).map((pattern) => tag(patternName(pattern), patternTone(pattern)));
  const fates = Object.entries(FATES).map(([fate, { label }]) => {
    const lanes = step.fates[fate];
    return lanes && el("li", fateIcon(fate), `${capitalised(label)}: `, el("b", laneList(lanes)));
  });
  /** @type {(verb: string, others?: [string, number[]][]) => Child[]} */
  const relatives = (verb, others = []) =>
    others.map(([id, lanes]) =>
      el("li", el("b", capitalised(laneList(lanes))), ` ${verb} `, genealogyLink(report, id, release.name)),
    );
  const fixes = report.findings.listed
    .filter((finding) => finding.genealogy === genealogy.id && finding.made.release === release.name)
    .map((finding) =>
      el(
        "li.callout",
        levelTag(finding.level),
        " ",
        link(itemAddress("fixes", finding.id), prose(finding.headline)),
        " ",
        finding.state !== "open" && stateTag(finding.state),
      ),
    );
  const shifts = (step.shifts ?? []).map(([lane, from, to]) =>
    el("li.shift", laneBadge(lane), " ", el("code", from), " became ", el("code", to)),
  );
  const show = `clonefate show ${genealogy.id} --all-edits${report.flags}`;
  return el(
    "div.step",
    el(
      "header",
      el("h3", release.name),
      tags,
      el("span.about", ...about.map((part) => part && el("span", part))),
    ),
    el("ul.legend", fates, relatives("came from", step.parents), relatives("went to", step.successors)),
    fixes.length > 0 &&
      el(
        "div",
        firstFew(fixes, FEW_REMARKS, (items) => el("ul.remarks", items), "missed fix"),
      ),
    shifts.length > 0 &&
      el(
        "div",
        firstFew(shifts, FEW_REMARKS, (items) => el("ul.remarks", items), "shift"),
      ),
    el(
      "div.changes",
      step.changes
        ?.toSorted((a, b) => a.lane - b.lane)
        .map((change) => changeView(copies[change.lane], change)),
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
 * "A, B and D to K". A copy may be past the lanes that a report has.
 * @param {number[]} lanes
 */
function laneList(lanes = []) {
  const inSequence = Map.groupBy(
    lanes.toSorted((a, b) => a - b),
    (lane, at) => lane - at,
  );
  const parts = [...inSequence.values()].flatMap((run) => {
    const letters = run.map(laneLetter);
    return run.length > 3 ? `${letters[0]} to ${letters.at(-1)}` : letters;
  });
  return listOf(parts, 20) || "another copy";
}

/**
 * @param {Copy} copy
 * @param {Change} change
 */
function changeView(copy, { edits, then }) {
  const [file, name] = then ?? [copy.file, copy.name];
  const reaches = edits.map(({ reach, lacking, follows, keeps_behaviour }) => {
    const [tone, words] = {
      all: ["info", "As in the other copies"],
      late: ["good", `Catches up with ${laneList(follows)}`],
      own_code: ["", `Not in ${laneList(lacking)}, where this code differs`],
      shared_code: ["warn", `Not in ${laneList(lacking)}, though the code was shared`],
    }[reach];
    return keeps_behaviour ? ["", `${words}; it keeps behaviour`] : [tone, words];
  });
  return codePanel(
    [laneBadge(copy.lane), el("code", name), pathLabel(file)],
    edits.map((edit, at) => {
      const [tone, words] = reaches[at];
      return [reaches[at - 1]?.[1] !== words && el(`p.reach.${tone}`, words), excerptView(edit)];
    }),
  );
}
