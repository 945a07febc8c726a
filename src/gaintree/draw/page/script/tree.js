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

/** The nodes in reading order, going below only those for which `descends` holds. */
function depthFirst(descends) {
  const order = [];
  const stack = [root];
  while (stack.length) {
    const node = stack.pop();
    order.push(node);
    if (!descends(node)) continue;
    for (let at = node.children.length - 1; at >= 0; at--) stack.push(node.children[at]);
  }
  return order;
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

function titleOf(node) {
  return node.isLeaf ? labelOf(node).name : features[node.feature].name;
}

/** A node's rows with their mean and spread or, at a leaf, the share of the class it predicts. */
function noteOf(node) {
  if (!node.rows) return isEmpty(node) ? "no rows" : "";
  if (node.figures) return `${node.rows} · ${node.figures[0][1]} ± ${node.figures[1][1]}`;
  if (!node.isLeaf) return node.rows;
  const [, , , share] = node.tally.find(([label]) => label === node.decision) ?? [];
  return `${node.rows} · ${share ?? percent(0)}`;
}
