// Releases form a tree, and a timeline shows one line through it. This lays a genealogy out along a line.

/**
 * A column of a timeline: a step, or the quiet releases after one.
 * @typedef {object} Stop
 * @property {Step} step The step, or the one before the quiet releases.
 * @property {number[]} quiet Empty for a step.
 * @property {number[]} branches The last releases of the other lines that leave here and have steps.
 */

/**
 * A release and its predecessors, oldest first.
 * @param {Release[]} releases
 * @param {number} last
 */
function lineTo(releases, last) {
  const line = [];
  for (let /** @type {?number} */ at = last; at !== null; at = releases[at].predecessor) line.push(at);
  return line.reverse();
}

/**
 * The last release of the line that a release lies on: the tip, or the end of a side branch.
 * @param {ScanReport} report
 * @param {number} release
 */
function lineEnd({ releases, tip }, release) {
  for (let next = releases[release].next; next !== null && release !== tip; next = releases[next].next)
    release = next;
  return release;
}

/**
 * The last releases of the lines on which a genealogy has steps; the way to the tip comes first.
 * @param {ScanReport} report
 * @param {Genealogy} genealogy
 */
function linesOf(report, { steps }) {
  const ends = [...new Set(steps.map((step) => lineEnd(report, step.release)))];
  return ends.sort((a, b) => Number(b === report.tip) - Number(a === report.tip) || b - a);
}

/**
 * @param {ScanReport} report
 * @param {Genealogy} genealogy
 * @param {number} end The line's last release.
 */
function stopsAlong(report, genealogy, end) {
  const line = lineTo(report.releases, end);
  const onLine = new Set(line);
  const forks = linesOf(report, genealogy)
    .filter((other) => !onLine.has(other))
    .map((other) => ({
      other,
      at: lineTo(report.releases, other).findLast((release) => onLine.has(release)),
    }));
  const steps = new Map(genealogy.steps.map((step) => [step.release, step]));
  /** @type {Stop[]} */
  const stops = [];
  for (const release of line) {
    const [step, last] = [steps.get(release), stops.at(-1)];
    if (step) stops.push({ step, quiet: [], branches: [] });
    else if (last?.quiet.length) last.quiet.push(release);
    else if (last) stops.push({ step: last.step, quiet: [release], branches: [] });
    stops.at(-1)?.branches.push(...forks.filter((fork) => fork.at === release).map((fork) => fork.other));
  }
  const last = stops.at(-1);
  return last?.quiet.length && !last.step.members.includes("1") ? stops.slice(0, -1) : stops;
}
