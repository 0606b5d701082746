// The small pieces that views share.

/**
 * @param {Content} above
 * @param {Content} title
 * @param {Content} [lead]
 */
function heading(above, title, lead) {
  return el("header.heading", above && el("p.eyebrow", above), el("h1", title), lead && el("p.lead", lead));
}

/**
 * @param {Content} title
 * @param {Content} about
 * @param {...Content} content
 */
function section(title, about, ...content) {
  return el("section", el("header", el("h2", title), about && el("p", about)), ...content);
}

/**
 * @param {string} title
 * @param {Content} hint
 */
function emptyState(title, hint) {
  return el("div.empty", el("strong", title), el("p", hint));
}

/**
 * A label whose tone repeats what its words say.
 * @param {Content} label
 * @param {"bad" | "warn" | "good" | "info" | ""} tone
 */
function tag(label, tone = "") {
  return el(`span.tag.${tone}`, label);
}

/**
 * Named values side by side. One without a value is left out.
 * @param {[string, Content][]} entries
 */
function facts(entries) {
  const known = entries.filter(([, value]) => value);
  return el("dl.facts", ...known.map(([name, value]) => el("div", el("dt", name), el("dd", value))));
}

/** @param {(?string)[]} sentences */
function notes(sentences) {
  return el("ul.notes", ...sentences.map((sentence) => sentence && el("li", prose(sentence))));
}

/**
 * A bar for a share between 0 and 1, to stand beside its number.
 * @param {number} share
 * @param {string} tone
 */
function meter(share, tone = "") {
  return set(el(`span.meter.${tone}`), { "--share": share, "aria-hidden": "true" });
}

/**
 * A path. It is never cut, and wraps after its slashes.
 * @param {string} path
 * @param {number | string} [line]
 */
function pathLabel(path, line) {
  const name = fileName(path);
  const folders = path
    .slice(0, -name.length)
    .split(/(?<=\/)/)
    .map((folder) => [folder, el("wbr")]);
  return el("span.path", el("span", folders), el("span", name, line !== undefined && `:${line}`));
}

/** @param {string} id */
function shortCommit(id) {
  return el("code", id.slice(0, 10));
}

/**
 * A commit's id, linked where its forge is known.
 * @param {?string} forge
 * @param {string} commit
 */
function commitLink(forge, commit) {
  const id = shortCommit(commit);
  if (!forge) return id;
  const onBitbucket = /^https:\/\/bitbucket\.org\/|\/projects\/[^/]+\/repos\/[^/]+$/.test(forge);
  const page = onBitbucket ? "commits" : "commit";
  return link(`${forge}/${page}/${encodeURIComponent(commit)}`, id);
}

/**
 * @param {string} label
 * @param {() => string} text
 */
function copyButton(label, text) {
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text());
      fill(control, "Copied");
    } catch {
      fill(control, "Copying is not allowed here");
    }
    setTimeout(() => fill(control, label), 2000);
  };
  const control = button(label, copy, { "aria-live": "polite" });
  return control;
}

/** @param {string} text */
function command(text) {
  return el(
    "div.command",
    el("code", text),
    copyButton("Copy", () => text),
  );
}

/**
 * The first few items, and the others behind a line that counts them.
 * @param {HTMLElement[]} items
 * @param {number} few
 * @param {(items: HTMLElement[]) => HTMLElement} list
 * @param {string} noun
 */
function firstFew(items, few, list, noun = "finding") {
  if (items.length <= few + 1) return [list(items)];
  const rest = items.slice(few);
  return [
    list(items.slice(0, few)),
    el("details", el("summary", count(rest.length, `more ${noun}`)), list(rest)),
  ];
}
