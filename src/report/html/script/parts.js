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
 * A path whose folder gives way before its file does.
 * @param {string} path
 * @param {number | string} [line]
 */
function pathLabel(path, line) {
  const name = fileName(path);
  const parts = [el("span", path.slice(0, -name.length)), el("span", name, line !== undefined && `:${line}`)];
  return set(el("span.path", parts), { title: path });
}

/**
 * A commit's id, linked where its forge is known.
 * @param {?string} forge
 * @param {string} commit
 */
function commitLink(forge, commit) {
  const id = el("code", commit.slice(0, 10));
  if (!forge) return id;
  const onBitbucket = /^https:\/\/bitbucket\.org\/|\/projects\/[^/]+\/repos\/[^/]+$/.test(forge);
  const page = onBitbucket ? "commits" : "commit";
  return link(`${forge}/${page}/${encodeURIComponent(commit)}`, id);
}

/**
 * @param {string} label
 * @param {string} text
 */
function copyButton(label, text) {
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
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
  return el("div.command", el("code", text), copyButton("Copy", text));
}

/**
 * A choice that is one of the address's settings. The first option is the default.
 * @param {string} name
 * @param {string} label
 * @param {[string, string][]} options Values with their labels.
 */
function choice(name, label, options) {
  const choices = options.map(([value, text]) => set(el("option", text), { value }));
  const select = /** @type {HTMLSelectElement} */ (el("select", choices));
  const change = () => go({ [name]: select.selectedIndex ? select.value : null, rows: null });
  return {
    node: el("label.field", el("span", label), set(select, { id: `choose-${name}`, change })),
    /** Shows the setting, and gives its value. @param {URLSearchParams} settings */
    read(settings) {
      const chosen = options.findIndex(([value]) => value === settings.get(name));
      select.selectedIndex = Math.max(chosen, 0);
      return select.value;
    },
  };
}

/**
 * A field of text that is one of the address's settings.
 * @param {string} name
 * @param {string} label
 * @param {string} placeholder
 */
function textField(name, label, placeholder) {
  const field = document.createElement("input");
  // One search is one step of the browser's history, however many keys it takes.
  const input = () => go({ [name]: field.value, rows: null }, currentRoute().settings.has(name));
  set(field, {
    id: `type-${name}`,
    type: "search",
    placeholder,
    spellcheck: "false",
    autocomplete: "off",
    input,
  });
  return {
    node: el("label.field.grows", el("span", label), field),
    /** Shows the setting, and gives its value. @param {URLSearchParams} settings */
    read(settings) {
      const value = settings.get(name) ?? "";
      if (field.value !== value) field.value = value;
      return value;
    },
  };
}

/**
 * Whether every word of a search is in one of the texts.
 * @param {string} search
 * @param {() => (?string)[]} texts
 */
function matches(search, texts) {
  if (!search) return true;
  const all = texts().join("\n").toLowerCase();
  const words = search.toLowerCase().split(/\s+/);
  return words.every((word) => all.includes(word));
}

/**
 * Whether a file is `path`, or lies in that folder. Every file is under the empty path.
 * @param {string} file
 * @param {string} path
 */
function isUnder(file, path) {
  return file === path || file.startsWith(path.replace(/[^/]$/, "$&/"));
}

/**
 * The field that narrows a list to a folder or a file. It takes the start of a path or any part of it.
 * @param {string[]} paths Those that there are.
 */
function pathField(paths) {
  const field = textField("path", "Path", "A folder or a file");
  return {
    node: field.node,
    /** Gives the test of a file. @param {URLSearchParams} settings @returns {(file: string) => boolean} */
    read(settings) {
      const path = field.read(settings).trim();
      const isWhole = paths.some((file) => isUnder(file, path));
      return (file) => (isWhole ? isUnder(file, path) : matches(path, () => [file]));
    },
  };
}
