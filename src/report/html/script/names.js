// Labels that tell long names apart: of releases, files and copies.

/** The words of a name, each with the punctuation after it. A version is one word. */
const WORDS = /v?\d+[._-]\d[^/]*|(?:[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d)\d*[\W_]*|./gsu;

/**
 * Shortens names towards `most` characters by leaving out the words that they share, the commonest
 * first. A word that tells one from another stays, even if the label is then too long.
 * @param {string[]} names
 * @param {number} most
 */
function shortened(names, most) {
  /** @param {string} word */
  const bare = (word) => word.replace(/[\W_]+$/, "");
  const all = [...new Set(names)].map((name) => {
    const words = [...(name.match(WORDS) ?? [])];
    return { name, words, has: new Set(words.map(bare)) };
  });
  const labels = new Map();
  for (const { name, words } of all.filter((one) => one.name.length > most)) {
    const sharers = words.map((word) => all.filter(({ has }) => has.has(bare(word))).length);
    const shared = [...words.keys()].filter((at) => sharers[at] > 1 && !/^v?\d/.test(words[at]));
    let kept = [...words.keys()];
    const label = () =>
      words
        .map((word, at) => (kept.includes(at) ? word : "…"))
        .join("")
        .replace(/[._]?…+/g, "…");
    for (const at of shared.sort((a, b) => sharers[b] - sharers[a])) {
      const rest = kept.filter((other) => other !== at);
      const tellsApart = all.some(
        ({ has }) => !has.has(bare(words[at])) && rest.every((other) => has.has(bare(words[other]))),
      );
      if (label().length > most && rest.length && !tellsApart) kept = rest;
    }
    labels.set(name, label());
  }
  return names.map((name) => /** @type {string} */ (labels.get(name) ?? name));
}

/**
 * A label for each release. Where tags are long, little more than the version is left.
 * @param {Release[]} releases
 */
function shortReleaseNames(releases) {
  const names = releases.map((release) => release.name);
  return names.some((name) => name.length > 12) ? shortened(names, 8) : names;
}

/**
 * Each path's file name, with as many folders as tell it from the others.
 * @param {string[]} paths
 */
function distinctPaths(paths) {
  return paths.map((path) => {
    const parts = path.split("/");
    const ends = parts.map((_, at) => parts.slice(-at - 1).join("/"));
    return (
      ends.find((end) => paths.every((other) => other === path || !`/${other}`.endsWith(`/${end}`))) ?? path
    );
  });
}

/**
 * One of a genealogy's copies, as last seen.
 * @typedef {object} Copy
 * @property {number} lane
 * @property {Place} place
 * @property {string} name Its function; for an overload, with its parameters if the report has its code.
 * @property {string} overload Those parameters alone, as far as they tell it from its namesakes.
 * @property {string} file As much of its path as tells it from the others.
 * @property {string} line `:12` where another copy has the same function and path, and else empty.
 */

/**
 * @param {ScanReport} report
 * @param {Genealogy} genealogy
 * @returns {Place[]}
 */
function placesOf({ genealogies }, { lanes }) {
  return lanes.map(([file, name, start_line, end_line]) => ({
    path: genealogies.paths[file],
    function: name,
    start_line,
    end_line,
  }));
}

/**
 * @param {ScanReport} report
 * @param {Genealogy} genealogy
 * @returns {Copy[]}
 */
function copiesOf(report, genealogy) {
  const places = placesOf(report, genealogy);
  const files = distinctPaths(places.map((place) => place.path));
  const lists = places.map((place, lane) => parameters(place.function, genealogy.code?.[lane]?.text ?? ""));
  return places.map((place, lane) => {
    const namesakes = [...places.keys()].filter(
      (at) => at !== lane && places[at].path === place.path && places[at].function === place.function,
    );
    const isOverload = namesakes.some((at) => lists[at] && lists[at] !== lists[lane]);
    const name = (place.function || "(unnamed)") + (isOverload ? lists[lane] : "");
    const inside = [lane, ...namesakes].map((at) => lists[at].slice(1, -1));
    const overload = isOverload && lists[lane] ? `(${shortened(inside, 20)[0]})` : "";
    return {
      lane,
      place,
      name,
      overload,
      file: files[lane],
      line: namesakes.length ? `:${place.start_line}` : "",
    };
  });
}

/**
 * Labels for some copies, of about `most` characters each for the function and the file.
 * @param {Copy[]} copies
 * @param {number} most
 */
function shortLabels(copies, most) {
  const names = shortened(
    copies.map(({ place }) => place.function || "(unnamed)"),
    most,
  );
  const files = shortened(
    copies.map(({ file }) => file),
    most,
  );
  return { names: names.map((name, at) => name + copies[at].overload), files };
}

/**
 * What stands in brackets after a function's name, on one line.
 * @param {string} name
 * @param {string} code
 */
function parameters(name, code) {
  const lists = code
    .split(name, 4)
    .slice(1)
    .map((rest) => rest.match(/^\s*(\((?:[^()]|\([^()]*\))*\))/)?.[1]);
  return lists.find(Boolean)?.replace(/\s+/g, " ") ?? "";
}
