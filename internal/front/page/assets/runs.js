// The table of bugs. Only one page of it is ever in the document, which keeps it quick.
{
  /**
   * @typedef {object} Bug
   * @property {number} run
   * @property {string} id
   * @property {string} outcome
   * @property {string} language
   * @property {string[]} [labels]
   * @property {number} candidates
   * @property {number} seconds
   * @property {string[]} [notes]
   * @property {string} [diff]
   * @property {string} [haystack] all that a search looks at, in lower case
   *
   * @typedef {object} Column
   * @property {string} title
   * @property {string} style
   * @property {(bug: Bug) => string | number} key
   * @property {(bug: Bug) => string | Node} [cell]
   */

  const pageSize = 25;
  const byId = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
  const count = (/** @type {number} */ n) => n.toLocaleString("en");

  /**
   * Text only ever becomes a text node.
   * @param {string} tag @param {string} className @param {(string | Node)[]} children
   */
  const element = (tag, className, ...children) => {
    const node = document.createElement(tag);
    node.className = className;
    node.append(...children);
    return node;
  };

  /** @type {{runs: string[], bugs: Bug[] | null}} */
  const data = JSON.parse(byId("data").textContent ?? "");
  const bugs = data.bugs ?? [];
  let matches = bugs;
  let first = 0;

  /** @type {Record<string, (bug: Bug) => string[]>} */
  const facets = {
    run: (bug) => [data.runs[bug.run]],
    outcome: (bug) => [bug.outcome],
    language: (bug) => [bug.language],
    label: (bug) => bug.labels ?? [],
  };

  /** @type {(Column | false)[]} */
  const possibleColumns = [
    { title: "Bug", style: "", key: (bug) => bug.id, cell: (bug) => element("button", "", bug.id) },
    data.runs.length > 1 && { title: "Run", style: "clipped", key: (bug) => data.runs[bug.run] },
    { title: "Outcome", style: "", key: (bug) => bug.outcome, cell: (bug) => element("span", `pill ${bug.outcome}`, bug.outcome) },
    { title: "Language", style: "wide", key: (bug) => bug.language },
    bugs.some((bug) => bug.labels) && { title: "Labels", style: "wide soft clipped", key: (bug) => bug.labels?.join(", ") ?? "" },
    { title: "Candidates", style: "wide amount", key: (bug) => bug.candidates, cell: (bug) => count(bug.candidates) },
    { title: "Seconds", style: "wide amount", key: (bug) => bug.seconds, cell: (bug) => bug.seconds.toFixed(2) },
  ];
  const columns = possibleColumns.filter((column) => column !== false);

  function draw() {
    const shown = matches.slice(first, first + pageSize);
    byId("rows").replaceChildren(...shown.map((bug) => {
      const row = element("tr", "", ...columns.map((c) => element("td", c.style, c.cell?.(bug) ?? String(c.key(bug)))));
      row.addEventListener("click", () => open(bug));
      return row;
    }));
    byId("range").textContent = shown.length ? `${count(first + 1)} to ${count(first + shown.length)} of ${count(matches.length)}` : "No bug matches";
    // A button that is disabled outright would drop the keyboard's focus.
    byId("previous").ariaDisabled = String(first === 0);
    byId("next").ariaDisabled = String(first + pageSize >= matches.length);
  }

  function filter() {
    const words = byId("query").value.toLowerCase().split(/\s+/).filter(Boolean);
    const chosen = Object.entries(facets).map(([id, values]) => ({ values, wanted: byId(id).value })).filter((facet) => facet.wanted);
    const haystack = (/** @type {Bug} */ bug) => (bug.haystack ??= [bug.id, bug.labels, bug.notes, bug.diff].join("\n").toLowerCase());
    matches = bugs.filter((bug) => chosen.every((f) => f.values(bug).includes(f.wanted)) && words.every((word) => haystack(bug).includes(word)));
    first = 0;
    draw();
  }

  /** @param {Column} column @param {HTMLElement} heading */
  function sort(column, heading) {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of Array.from(byId("columns").children)) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const { compare } = new Intl.Collator("en", { numeric: true });
    bugs.sort((a, b) => {
      const x = column.key(a), y = column.key(b);
      return sign * (typeof x === "number" ? x - Number(y) : compare(x, String(y)));
    });
    filter();
  }

  /** @param {Bug} bug */
  function open(bug) {
    byId("bug-id").textContent = bug.id;
    byId("bug-outcome").replaceChildren(element("span", `pill ${bug.outcome}`, bug.outcome));
    byId("bug-notes").textContent = [data.runs[bug.run], bug.language, ...(bug.labels ?? []), ...(bug.notes ?? []),
      `${count(bug.candidates)} tried in ${bug.seconds.toFixed(2)} s`].filter(Boolean).join(" · ");
    byId("bug-diff").hidden = !bug.diff;
    byId("bug-diff").replaceChildren(...diffRows(bug.diff ?? ""));
    document.querySelector("dialog")?.showModal();
  }

  /** @param {string} diff */
  function diffRows(diff) {
    /** @type {Record<string, string>} */
    const styles = { "+": "added", "-": "removed", "@": "heading" };
    let inHunk = false;
    return diff.split("\n").map((line) => {
      inHunk = line.startsWith("@@") || (inHunk && !line.startsWith("diff "));
      return element("div", inHunk ? (styles[line[0]] ?? "") : "heading", element("code", "", line || " "));
    });
  }

  for (const [id, values] of Object.entries(facets)) {
    const all = [...new Set(bugs.flatMap(values))].filter(Boolean).sort();
    byId(id).append(...all.map((value) => new Option(value, value)));
    byId(id).hidden = all.length < 2;
    byId(id).addEventListener("change", filter);
  }
  for (const column of columns) {
    const heading = element("th", column.style, element("button", "", column.title));
    heading.addEventListener("click", () => sort(column, heading));
    byId("columns").append(heading);
  }
  for (const [id, step] of Object.entries({ previous: -pageSize, next: pageSize })) {
    byId(id).addEventListener("click", () => {
      if (byId(id).ariaDisabled === "true") return;
      first += step;
      draw();
    });
  }
  byId("query").addEventListener("input", filter);
  byId("bug").addEventListener("click", (event) => {
    if (event.target instanceof HTMLDialogElement) event.target.close();
  });
  filter();
}
