// One document as linked objects. What can be selected is an "item": an entity, relation or event.
// A "mark" is a range of the text with a role; an item's `marks` light up when it is selected.

const HUES = [255, 155, 55, 345, 200, 100, 20, 225, 130, 320];
const USUAL_HUES = new Map([
  ["PER", 255], ["PERSON", 255], ["LOC", 155], ["GPE", 155], ["ORG", 55], ["MISC", 345],
  ["TIME", 200], ["DATE", 200], ["NUM", 100], ["CARDINAL", 100],
]);

function readDocument(data) {
  const marks = new Map();
  const mark = (role, [start, end], item, identity = "") => {
    const key = `${role} ${start} ${end} ${identity}`;
    if (!marks.has(key)) marks.set(key, { role, start, end, item, elements: [] });
    return marks.get(key);
  };
  const words = ([start, end]) => data.text.slice(start, end);
  const hues = huesFor(data.entities.map((entity) => entity.label));

  const entities = data.entities.map(({ text, label, kb_id, mentions }, i) => {
    const entity = { kind: "entity", text, label, id: kb_id, hue: hues.get(label), relations: [] };
    entity.words = [text, label, kb_id ?? "", ...new Set(mentions.map(words))].join(" ");
    entity.marks = mentions.map((at) => mark("mention", at, entity, i));
    return entity;
  });
  const labels = [...new Set(data.relations.map((relation) => relation.label))];
  const labelHues = new Map(labels.map((label, i) => [label, (255 + 137.5 * i) % 360]));
  const relations = data.relations.map(({ label, directed, score, ...given }) => {
    const head = entities[given.head], tail = entities[given.tail];
    const relation = {
      kind: "relation", head, tail, label, directed, score, hue: labelHues.get(label),
      words: `${head.text} ${label} ${tail.text}`,
      evidence: given.evidence.map((at) => mark("evidence", at)),
      get marks() { return [...this.evidence, ...head.marks, ...tail.marks]; },
    };
    for (const end of new Set([head, tail])) end.relations.push(relation);
    return relation;
  });
  const pronouns = data.pronouns.map(({ score, ...at }, lane) => {
    const event = { kind: "event", score, lane, names: [words(at.pronoun), words(at.clause)] };
    event.pronoun = mark("pronoun", at.pronoun, event);
    event.trigger = mark("trigger", at.antecedent, event);
    event.marks = [event.pronoun, event.trigger, mark("clause", at.clause)];
    return event;
  });
  const linked = new Set(data.pronouns.map((link) => `${link.antecedent},${link.pronoun}`));
  const clusters = data.clusters.filter((cluster) => !linked.has(`${cluster}`)).map((cluster) => {
    const event = { kind: "event", names: cluster.map(words) };
    event.marks = cluster.map((at) => mark("trigger", at, event));
    return event;
  });
  const events = [...pronouns, ...clusters];
  for (const event of events) event.words = event.names.join(" ");
  relations.sort((a, b) => b.score - a.score);
  const { text, lang, annotated } = data;
  return { text, lang, annotated, hues, entities, relations, pronouns, events, marks: [...marks.values()] };
}

/** The common types keep their colours from page to page; the others take those left over. */
function huesFor(labels) {
  const names = [...new Set(labels)].sort();
  const taken = names.map((name) => USUAL_HUES.get(name));
  const free = HUES.filter((hue) => !taken.includes(hue));
  let next = 0;
  return new Map(names.map((name, i) => [name, taken[i] ?? free[next++ % free.length]]));
}

const passes = (item, threshold) => (item.score ?? 1) >= threshold;
