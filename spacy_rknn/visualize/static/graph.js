// The graph of relations. A large one is drawn in part, around whatever is selected.

const MOST_NODES = 36;
const MOST_EDGES = 72;

class GraphView {
  #viewport = new Viewport(byId("graph"));
  #items = new WeakMap();
  #shapes = new Map();
  #doc;

  constructor(choose) {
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
    placeNodes([...nodes.values()], edges);
    routeEdges([...nodes.values()], edges);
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

const ruler = document.createElement("canvas").getContext("2d");

/** A box around text, which takes two lines if it is longer than `length` and has a space. */
function boxFor(text, length, font, leading, padX, padY) {
  const spaces = [...text.matchAll(/ /g)].map((space) => space.index);
  const offCentre = (at) => Math.abs(at - text.length / 2);
  const [cut] = text.length > length ? spaces.sort((a, b) => offCentre(a) - offCentre(b)) : [];
  const lines = (cut ? [text.slice(0, cut), text.slice(cut + 1)] : [text]).map((s) => shorten(s, 26));
  ruler.font = `${font} ${getComputedStyle(document.body).fontFamily}`;
  const w = Math.ceil(Math.max(...lines.map((line) => ruler.measureText(line).width))) + 2 * padX;
  return { x: 0.5, y: 0.5, w, h: lines.length * leading + 2 * padY, lines, leading };
}

const nodeFor = (entity) => boxFor(entity.text, 14, "600 13px", 15, 10, 7);
const labelFor = (label) => boxFor(label, 13, "11.5px", 12, 4, 2);

function drawBox(classes, { x, y, w, h, lines, leading }, radius, tooltip) {
  return svg("g", { class: classes },
    svg("title", {}, tooltip),
    svg("rect", { x: x - w / 2, y: y - h / 2, width: w, height: h, rx: radius }),
    ...lines.map((line, i) => svg("text", { x, y: y + (i - (lines.length - 1) / 2) * leading }, line)));
}

const drawNode = (entity, box) => tinted(drawBox("node", box, 9, describe(entity)), entity.hue);

function drawLabel({ head, tail, label, directed, score }, box) {
  const sign = directed ? "\u2192" : "\u2014";
  return drawBox("label", box, 5, `${head.text} \u2014 ${label} ${sign} ${tail.text} (${score.toFixed(2)})`);
}

function drawEdge(relation, { points }) {
  const d = `M${points.map(({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}`;
  const edge = svg("g", { class: "edge" },
    svg("path", { class: "reach", d }),
    svg("path", { class: "line", d, "stroke-width": 0.7 + 0.9 * relation.score }));
  if (relation.directed) {
    const [from, tip] = [points.at(-2), points.at(-1)];
    const angle = (Math.atan2(tip.y - from.y, tip.x - from.x) * 180) / Math.PI;
    const transform = `translate(${tip.x} ${tip.y}) rotate(${angle})`;
    edge.append(svg("path", { class: "arrow", d: "M1.5 0L-8 -4L-6 0L-8 4Z", transform }));
  }
  return edge;
}
