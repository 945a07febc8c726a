// The tree from content.py, linked up, and what is said about a node.

const tree = JSON.parse(document.getElementById("content").textContent);
const { nodes, classes, features } = tree;
const root = nodes[0];

function linkNodes() {
  let firstChild = 1;
  Object.assign(root, { parent: null, depth: 0, position: 0 });
  nodes.forEach((node, at) => {
    Object.assign(node, { id: tree.ids[at], isOpen: false, isLeaf: !node.nChildren });
    node.children = nodes.slice(firstChild, (firstChild += node.nChildren ?? 0));
    node.children.forEach((child, position) => {
      Object.assign(child, { parent: node, depth: node.depth + 1, position });
    });
  });
}

/** The nodes from the root's child down to this one. */
function pathTo(node) {
  const path = [];
  for (; node.parent; node = node.parent) path.push(node);
  return path.reverse();
}

/** A node's merged conditions: one per feature, in order of first test. */
function ruleOf(node) {
  const steps = pathTo(node).map((step) => [step.parent.feature, step.merged ?? step.condition]);
  return [...new Map(steps).values()];
}

function isEmpty(node) {
  return tree.hasCounts && !node.rows;
}

/** The name and colour of what a leaf, or a case, is predicted to be. */
function labelOf({ label, decision }) {
  return label ?? classes[decision];
}

/** A node's shade by its rate or mean. In a tree coloured by class, only a leaf has a colour. */
function colourOf(node) {
  return node.colour ?? (node.isLeaf ? labelOf(node).colour : null);
}

function titleOf(node) {
  return node.isLeaf ? labelOf(node).name : features[node.feature].name;
}

/** What a card says beside its title and, at a leaf, its rate. */
function noteOf(node) {
  if (!node.rows) return isEmpty(node) ? "no rows" : "";
  const share = node.isLeaf ? `${node.rowShare} of rows` : node.rowShare;
  if (node.rate) return node.isLeaf ? share : `${node.rate} · ${share}`;
  if (node.figures) {
    const [[, mean], [, spread]] = node.figures;
    if (node.isLeaf) return `± ${spread} · ${share}`;
    return IS_NARROW ? `${mean} · ${share}` : `${mean} ± ${spread} · ${share}`;
  }
  if (!node.isLeaf) return node.rows;
  const [, , , correct] = node.tally.find(([label]) => label === node.decision) ?? [];
  return `${node.rows} · ${correct ?? percent(0)}`;
}

function wholeNumber(count) {
  return count.toLocaleString("en");
}
