// Where the edges go: each picks the curve, and the place on it for its label, that is clearest.

const COLLISION = 1e4;
const CLUTTER = 50; // an edge that costs more is worth spreading the nodes for, while they fit
const STEP = 14; // how far the middle of a curve moves for each step of bend
const STOPS = [0.5, 0.44, 0.56, 0.38, 0.62, 0.31, 0.69, 0.24, 0.76];
const SPREADS = 30;

/** Give each edge `points` and its label a place. The nodes spread until nothing collides. */
function routeEdges(nodes, edges, pane) {
  for (let spread = 0; spread < SPREADS; spread++) {
    for (const edge of edges) edge.points = null;
    const curves = edges.map((edge) => curvesFor(edge, nodes, edges));
    let worst = 0;
    for (let pass = 0; pass < 4; pass++) {
      worst = Math.max(...edges.map((edge, i) => settle(edge, curves[i], edges)));
    }
    const crowded = nodes.some((a) => nodes.some((b) => a !== b && overlap(a, b, 4)));
    const { w, h } = bounds([...nodes, ...edges.map((edge) => edge.box)]);
    const spare = Math.min(1.3, pane.w / w, pane.h / h);
    if (worst < COLLISION && !crowded && (worst < CLUTTER || spare < 1.05)) return;
    const growth = Math.max(spare, 1.04 + spread / 100);
    for (const node of nodes) {
      node.x *= growth;
      node.y *= growth;
    }
  }
}

/** An edge's possible curves and label places, each with its cost against the nodes, cheapest first. */
function curvesFor(edge, nodes, edges) {
  const { head, tail, label } = edge;
  const siblings = edges.filter((other) => joins(other, head, tail)).length;
  const shapes = head === tail ? loops(head, label, siblings) : arcs(head, tail, siblings);
  return shapes.map(({ curve, cost }) => {
    const points = trace(curve, head, tail), ends = [points[0], points.at(-1)];
    for (const node of nodes) {
      if (node !== head && node !== tail && touches(points, node, 4)) cost += 200;
    }
    const places = (head === tail ? [0.5] : STOPS).map((t) => {
      const { x, y } = along(curve, t), place = new Box(x, y, label.w, label.h);
      let price = Math.abs(t - 0.5) * 30;
      if (nodes.some((node) => overlap(place, node, 3))) price += COLLISION;
      if (inside(ends[1], place, 9)) price += COLLISION; // it would hide the arrowhead
      if (ends.some((end) => inside(end, place, 16))) price += 12;
      return { place, price };
    });
    return { points, cost, places, middle: along(curve, 0.5), box: bounds(points) };
  }).sort((a, b) => a.cost - b.cost);
}

function arcs(a, b, siblings) {
  const length = distance(a, b) || 1, nx = (a.y - b.y) / length, ny = (b.x - a.x) / length;
  const most = 7 + 2 * (siblings - 1);
  return Array.from({ length: 2 * most + 1 }, (_, i) => {
    const bend = i - most, out = (bend * STEP * 4) / 3;
    const at = (t) => new Box(a.x + (b.x - a.x) * t + nx * out, a.y + (b.y - a.y) * t + ny * out);
    return { curve: [a, at(0.27), at(0.73), b], cost: 1.5 * Math.abs(bend) + 0.6 * bend * bend };
  });
}

function loops(node, label, siblings) {
  const shapes = [];
  for (let size = 0; size < siblings + 2; size++) {
    for (const up of [-1, 1]) {
      for (const lean of [0, -1, 1]) {
        const y = node.y + up * (node.h / 2 + 66 + 34 * size), x = node.x + lean * (label.w / 2 + 30);
        const half = 50 + label.w + 30 * size;
        const curve = [node, new Box(x - half, y), new Box(x + half, y), node];
        shapes.push({ curve, cost: 8 * size + 5 * Math.abs(lean) });
      }
    }
  }
  return shapes;
}

/** The part of a curve that lies between its two nodes, as points. */
function trace(curve, head, tail, count = 20) {
  const leave = (node, from) => {
    let within = from, beyond = 0.5;
    for (let i = 0; i < 10; i++) {
      const t = (within + beyond) / 2;
      if (inside(along(curve, t), node, node === tail && from ? 2 : 0)) within = t;
      else beyond = t;
    }
    return beyond;
  };
  const first = leave(head, 0), last = leave(tail, 1);
  return Array.from({ length: count + 1 }, (_, i) => along(curve, first + ((last - first) * i) / count));
}

function touches(points, box, gap) {
  for (let i = 2; i < points.length; i += 2) {
    if (pierces(points[i - 2], points[i], box, gap)) return true;
  }
  return false;
}

/** Move an edge to its cheapest curve and label place, given the others. Returns that cost. */
function settle(edge, curves, edges) {
  const others = edges.filter((other) => other !== edge && other.points);
  const siblings = others.filter((other) => joins(other, edge.head, edge.tail));
  let best = Infinity;
  for (const { points, cost, places, middle, box } of curves) {
    if (cost >= best) break;
    let shared = cost;
    if (siblings.some((other) => distance(middle, other.middle) < 1.5 * STEP)) shared += COLLISION;
    const tip = points.at(-1);
    for (const other of others) {
      if (shared >= best) break;
      if (overlap(box, other.label, 2) && touches(points, other.label, 2)) shared += 24;
      if (inside(tip, other.label, 6)) shared += 60;
      if (distance(tip, other.points.at(-1)) < 8 || distance(tip, other.points[0]) < 6) shared += 8;
    }
    for (const { place, price } of places) {
      let total = shared + price;
      for (const other of others) {
        if (total >= best) break;
        if (overlap(place, other.label, 3)) total += COLLISION;
        if (overlap(place, other.box, 2) && touches(other.points, place, 2)) total += 24;
        if (inside(other.points.at(-1), place, 6)) total += 60;
      }
      if (total < best) {
        best = total;
        Object.assign(edge, { points, middle, box });
        Object.assign(edge.label, { x: place.x, y: place.y });
      }
    }
  }
  return best;
}
