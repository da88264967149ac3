// The lists of relations, entities and events. They reach everything by keyboard.

const ROWS_AT_ONCE = 200;
const KINDS = { relation: "relations", entity: "entities", event: "events" };

class ListView {
  #kind = "relation";
  #limit = ROWS_AT_ONCE;
  #rows = new Map();
  #doc;
  #threshold;
  #selected;

  constructor(choose) {
    this.choose = choose;
    for (const kind in KINDS) byId(`tab-${kind}`).addEventListener("click", () => this.#open(kind));
    byId("search").addEventListener("input", () => this.#open(this.#kind));
    byId("rows").addEventListener("keydown", (event) => {
      const { target, key } = event, rows = byId("rows");
      const next = {
        ArrowDown: target.nextElementSibling, ArrowUp: target.previousElementSibling,
        Home: rows.firstElementChild, End: rows.lastElementChild,
      }[key];
      if (!next) return;
      event.preventDefault();
      next.focus();
      if (next.matches(".row")) next.click();
    });
  }

  show(doc, threshold) {
    [this.#doc, this.#threshold, this.#selected] = [doc, threshold, null];
    this.#open([this.#kind, ...Object.keys(KINDS)].find((kind) => doc[KINDS[kind]].length) ?? this.#kind);
  }

  update(threshold, selected) {
    const changed = threshold !== this.#threshold;
    [this.#threshold, this.#selected] = [threshold, selected];
    if (changed) this.#list();
    else this.#mark();
  }

  reveal(item) {
    if (item.kind !== this.#kind && item.kind !== "entity") this.#open(item.kind);
    const rows = byId("rows"), row = this.#rows.get(item);
    if (row) rows.scrollTop = clamp(rows.scrollTop, row.offsetTop + row.offsetHeight - rows.clientHeight, row.offsetTop);
  }

  #open(kind) {
    [this.#kind, this.#limit] = [kind, ROWS_AT_ONCE];
    this.#list();
    byId("rows").scrollTop = 0;
  }

  #matching(kind) {
    const terms = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
    return this.#doc[KINDS[kind]].filter((item) =>
      passes(item, this.#threshold) && terms.every((term) => item.words.toLowerCase().includes(term)));
  }

  #list() {
    for (const [kind, plural] of Object.entries(KINDS)) {
      const tab = byId(`tab-${kind}`);
      tab.lastElementChild.textContent = figure(this.#matching(kind).length);
      tab.setAttribute("aria-pressed", kind === this.#kind);
      tab.hidden = kind === "event" && !this.#doc[plural].length;
    }
    const items = this.#matching(this.#kind), rest = items.length - this.#limit;
    this.#rows = new Map(items.slice(0, this.#limit).map((item) => [item, this.#row(item)]));
    byId("rows").replaceChildren(...this.#rows.values());
    if (!items.length) byId("rows").append(html("p", "", `No ${KINDS[this.#kind]} to list.`));
    if (rest > 0) {
      const more = byId("rows").appendChild(html("button", "more", `Show more (${figure(rest)} left)`));
      more.addEventListener("click", () => {
        const first = this.#limit;
        this.#limit += ROWS_AT_ONCE;
        this.#list();
        byId("rows").children[first].focus();
      });
    }
    this.#mark();
  }

  #row(item) {
    const row = html("button", `row ${item.kind}`, ...CELLS[item.kind](item));
    row.addEventListener("click", () => this.choose([item]));
    return row;
  }

  /** The list is one stop for the Tab key: its selected row, or its first. */
  #mark() {
    const stop = this.#rows.get(this.#selected) ?? byId("rows").firstElementChild;
    for (const [item, row] of this.#rows) {
      row.setAttribute("aria-pressed", item === this.#selected);
      row.tabIndex = row === stop ? 0 : -1;
    }
  }
}

const nameCell = (entity) => tinted(html("span", "name", shorten(entity.text, 120)), entity.hue);

function scoreCell({ score }) {
  const cell = html("span", "score", score.toFixed(2));
  cell.style.setProperty("--share", `${100 * score}%`);
  return cell;
}

const CELLS = {
  relation: (relation) => [
    nameCell(relation.head),
    html("span", relation.directed ? "verb directed" : "verb", relation.label),
    nameCell(relation.tail),
    scoreCell(relation),
  ],
  entity: (entity) => [
    nameCell(entity),
    html("span", "detail", [entity.label, entity.id].filter(Boolean).join(" \u00b7 ")),
    html("span", "detail", `${figure(entity.marks.length)} mention${entity.marks.length === 1 ? "" : "s"}`),
  ],
  event: (event) => event.pronoun
    ? [html("span", "name", event.names[0]), html("span", "", event.names[1]), scoreCell(event)]
    : [html("span", "detail", "same event"), html("span", "", shorten(event.names.join(" \u00b7 "), 200))],
};
