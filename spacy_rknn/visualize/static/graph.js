// The graph of relations. A large one is drawn in part, around whatever is selected.

const MOST_NODES = 36;
const MOST_EDGES = 72;
// The layout is made for whichever of these is most like the window's, so resizing seldom moves it.
const PANES = [{ w: 980, h: 820 }, { w: 940, h: 630 }, { w: 1020, h: 560 }];

class GraphView {
  #viewport = new Viewport(byId("graph"));
  #items = new WeakMap();
  #shapes = new Map();
  #doc;
  #pane;

  /** `redrawn` is called when a change of the window's shape has redrawn the graph. */
  constructor(choose, redrawn) {
    new ResizeObserver(() => {
      if (nearestPane() === this.#pane) return;
      this.#draw([...this.#shapes.keys()].filter((item) => item.kind === "relation"));
      redrawn();
    }).observe(byId("picture"));
    for (const type of ["pointerover", "pointerout"]) {
      byId("graph").addEventListener(type, ({ target }) => this.#hover(target, type === "pointerover"));
    }
    byId("graph").addEventListener("click", ({ target }) => {
      const item = this.#items.get(target.closest("g"));
      if (!this.#viewport.dragged) choose(item ? [item] : []);
    });
  }

  show(doc) {
    this.#doc = doc;
    this.#draw(excerpt(doc.relations, []));
  }

  /** The threshold only hides things, so that nothing jumps while the slider moves. */
  update(threshold, selected) {
    const kept = (relation) => passes(relation, threshold);
    const own = (selected?.kind === "relation" ? [selected] : selected?.relations ?? []).filter(kept);
    const drawn = (relation) => this.#shapes.has(relation);
    if (!own.every(drawn)) {
      const wanted = excerpt(neighbourhood(own), own);
      if (!wanted.every(drawn)) this.#draw(wanted);
    }
    const lit = new Set(own.flatMap((relation) => [relation, relation.head, relation.tail]));
    const all = this.#doc.relations.filter(kept), visible = all.filter(drawn);
    const shown = new Set(visible.flatMap((relation) => [relation, relation.head, relation.tail]));
    for (const [item, { elements }] of this.#shapes) {
      for (const { classList } of elements) {
        classList.toggle("gone", !shown.has(item));
        classList.toggle("lit", lit.has(item));
        classList.toggle("dim", lit.size > 0 && !lit.has(item));
      }
    }
    byId("note").textContent = this.#note(visible.length, all.length);
    byId("note").classList.toggle("alone", !visible.length);
    byId("zoom").hidden = !visible.length;
  }

  reveal(item) {
    if (this.#shapes.has(item)) this.#viewport.reveal(this.#shapes.get(item).box);
  }

  /** Pointing at a label shows which line is its own; pointing at an entity shows all of its. */
  #hover(target, on) {
    const item = this.#items.get(target.closest("g"));
    for (const relation of item?.relations ?? [item]) {
      this.#shapes.get(relation)?.elements.forEach((element) => element.classList.toggle("hover", on));
    }
  }

  #note(drawn, total) {
    if (drawn < total) {
      return `${drawn} of ${figure(total)} relations drawn. Select an entity or a relation to see those near it.`;
    }
    if (total) return "";
    if (this.#doc.relations.length) return "No relation has so high a score.";
    return this.#doc.annotated ? "No relations found." : "This document was not annotated with relations.";
  }

  #draw(relations) {
    const nodes = new Map();
    const node = (entity) => nodes.get(entity) ?? nodes.set(entity, nodeFor(entity)).get(entity);
    const edges = relations.map((relation) => ({
      head: node(relation.head), tail: node(relation.tail), label: labelFor(relation.label),
    }));
    this.#pane = nearestPane();
    placeNodes([...nodes.values()], edges, this.#pane);
    routeEdges([...nodes.values()], edges, this.#pane);
    this.#shapes = new Map();
    relations.forEach((relation, i) => {
      const elements = [drawEdge(relation, edges[i]), drawLabel(relation, edges[i].label)];
      this.#shapes.set(relation, { elements, box: edges[i].label });
    });
    for (const [entity, box] of nodes) this.#shapes.set(entity, { elements: [drawNode(entity, box)], box });
    for (const [item, { elements }] of this.#shapes) elements.forEach((e) => this.#items.set(e, item));
    const layer = (i) => [...this.#shapes.values()].flatMap(({ elements }) => elements[i] ?? []);
    byId("graph").replaceChildren(...layer(0), ...layer(1));
    if (edges.length) this.#viewport.fit(bounds([...nodes.values(), ...edges.flatMap((e) => [e.label, e.box])]));
  }
}

function nearestPane() {
  const { clientWidth, clientHeight } = byId("picture");
  const misfit = ({ w, h }) => Math.abs(w / h - clientWidth / (clientHeight || 1));
  return PANES.reduce((best, pane) => (misfit(pane) < misfit(best) ? pane : best));
}

/** All the relations if they fit. Else `first`, then a part that grows along the best relations. */
function excerpt(relations, first) {
  const chosen = new Set(), ends = new Set();
  const take = (relation) => {
    const fresh = new Set([relation.head, relation.tail].filter((end) => !ends.has(end)));
    if (chosen.size === MOST_EDGES || ends.size + fresh.size > MOST_NODES) return;
    chosen.add(relation);
    fresh.forEach((end) => ends.add(end));
  };
  first.forEach(take);
  for (let size = -1; size < chosen.size; ) {
    size = chosen.size;
    const left = relations.filter((relation) => !chosen.has(relation));
    const joined = (relation) => ends.has(relation.head) + ends.has(relation.tail);
    const fits = (relation) => ends.size + 2 - joined(relation) <= MOST_NODES;
    const next = left.find((relation) => joined(relation) && fits(relation)) ?? left.find(fits);
    if (next) take(next);
  }
  return [...chosen];
}

/** The relations of every entity that these relations join, best first. */
function neighbourhood(relations) {
  const ends = new Set(relations.flatMap(({ head, tail }) => [head, tail]));
  return [...new Set([...ends].flatMap((end) => end.relations))].sort((a, b) => b.score - a.score);
}
