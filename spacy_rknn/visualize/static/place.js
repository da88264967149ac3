// Where the entities go: simulated annealing from a fixed seed, so one graph gives one picture.

const SWEEPS = 300;
const SMALLEST_FRAME = 560 * 460;
const ROOM = 4.6; // the frame's area over that of the boxes in it

/** Set `x` and `y` on each node, leaving room for the labels of the edges between them. */
function placeNodes(nodes, edges, pane) {
  const aspect = pane.w / pane.h;
  const links = linksOf(edges);
  const area = [...nodes, ...edges.map((edge) => edge.label)].reduce((sum, b) => sum + b.w * b.h, 0);
  const width = Math.sqrt(Math.max(area * ROOM, SMALLEST_FRAME) * aspect), height = width / aspect;
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const own = nodes.map((node) => links.filter((link) => link.a === node || link.b === node));
  const move = (i, x, y) => {
    const node = nodes[i];
    node.x = clamp(x, (node.w - width) / 2, (width - node.w) / 2);
    node.y = clamp(y, (node.h - height) / 2, (height - node.h) / 2);
    for (const link of own[i]) {
      link.box.x = (link.a.x + link.b.x) / 2;
      link.box.y = (link.a.y + link.b.y) / 2;
    }
  };
  nodes.forEach((_, i) => move(i, (random() - 0.5) * width, (random() - 0.5) * height));
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    const left = 1 - sweep / SWEEPS, heat = 0.2 + 45 * left * left;
    nodes.forEach((node, i) => {
      const { x, y } = node, before = strain(node, own[i], nodes, links);
      const limit = before - heat * Math.log(random());
      for (let attempt = 0; attempt < 3; attempt++) {
        const reach = 8 + width * 1.4 * random() ** 3;
        move(i, x + (random() - 0.5) * reach, y + (random() - 0.5) * reach);
        if (strain(node, own[i], nodes, links, limit) < limit) return;
      }
      move(i, x, y);
    });
  }
}

/** One link for each pair of entities that edges join. Its box holds their labels. */
function linksOf(edges) {
  const links = [];
  for (const { head, tail, label } of edges.filter((edge) => edge.head !== edge.tail)) {
    let link = links.find(({ a, b }) => joins({ head, tail }, a, b));
    if (!link) links.push((link = { a: head, b: tail, box: new Box(0, 0, 0, -6) }));
    link.box.w = Math.max(link.box.w, label.w);
    link.box.h += label.h + 6;
  }
  return links;
}

const joins = ({ head, tail }, a, b) => (head === a && tail === b) || (head === b && tail === a);

/** How much a node and its links spoil the picture. Counting stops at `limit`. */
function strain(node, own, nodes, links, limit = Infinity) {
  const clash = (depth, weight) => (depth ? weight * (1 + depth / 12) : 0);
  let cost = (node.x ** 2 + node.y ** 2) / 50000;
  for (const link of own) cost += (distance(link.a, link.b) - 120) ** 2 / 2200;
  for (const other of nodes) {
    if (other === node) continue;
    cost += clash(overlap(node, other, 18), 70) + 18000 / (distance(node, other) ** 2 + 900);
  }
  for (const link of links) {
    if (link.a === node || link.b === node) continue;
    cost += clash(overlap(node, link.box, 6), 12) + (pierces(link.a, link.b, node, 6) ? 40 : 0);
  }
  for (const link of own) {
    if (cost > limit) break;
    const { a, b, box } = link;
    cost += clash(overlap(box, a, 22), 26) + clash(overlap(box, b, 22), 26);
    for (const other of nodes) {
      if (other === a || other === b) continue;
      cost += clash(overlap(box, other, 6), 12) + (pierces(a, b, other, 6) ? 40 : 0);
    }
    for (const other of links) {
      if (other === link) continue;
      cost += clash(overlap(box, other.box, 5), 8);
      if (crosses(a, b, other.a, other.b)) cost += 9;
      if (pierces(a, b, other.box, 0)) cost += 5;
      if (pierces(other.a, other.b, box, 0)) cost += 5;
    }
  }
  return cost;
}
