// Where the unfolded nodes lie. Each subtree has a band to itself, so no two nodes can meet.
// A node's `left` is where its answer begins, `x` its card's left side and `y` the card's middle.

const LEAST_GAP = 2;
const WIDEST_GAP = 20;

const layout = { shown: [], box: null, gap: LEAST_GAP };

function arrange() {
  const shown = unfoldedNodes();
  shown.forEach((node, order) => Object.assign(node, { order }));
  shown.toReversed().forEach(measureBand);
  Object.assign(root, { left: 0, x: 0, y: 0 });
  for (const node of shown) if (node.isOpen) placeBranches(node);
  Object.assign(layout, { shown, box: boxAround(shown) });
}

/** Set the rows further apart, if the fitted tree leaves some of the window's height unused. */
function spreadRows() {
  const { top, bottom } = layout.box;
  const spare = (camera.height - 2 * margin()) / scaleToFit(layout.box) - (bottom - top);
  const nRows = layout.shown.filter(({ isOpen }) => !isOpen).length;
  layout.gap = clamp(layout.gap + spare / nRows, LEAST_GAP, WIDEST_GAP);
  arrange();
}

/** The nodes to show, in reading order. Each one's `branches` are its children among them. */
function unfoldedNodes() {
  const order = [];
  const stack = [root];
  while (stack.length) {
    const node = stack.pop();
    order.push(node);
    const children = node.isOpen ? node.children : [];
    node.branches = children.filter((child) => !child.isLeftOut || revealed.has(child));
    for (const branch of node.branches.toReversed()) stack.push(branch);
  }
  return order;
}

/** How far a node's card and answer reach above its middle. */
function riseOf(node) {
  const { height, lift, answer } = sizeOf(node);
  return Math.max(height / 2, node.parent ? lift + answer.height : 0);
}

/** Stack a node's branches, and find how far its subtree reaches above and below it. */
function measureBand(node) {
  let bottom = 0;
  for (const branch of node.branches) {
    branch.drop = bottom + branch.above;
    bottom = branch.drop + branch.below + layout.gap;
  }
  const middle = node.isOpen ? middleOf(node.branches.map(({ drop }) => drop)) : 0;
  for (const branch of node.branches) branch.drop -= middle;
  node.above = Math.max(riseOf(node), middle);
  node.below = Math.max(sizeOf(node).height / 2, bottom - layout.gap - middle);
}

/** Halfway down some places, or level with one close to that, as a small kink looks untidy. */
function middleOf(places) {
  const middle = (places[0] + places.at(-1)) / 2;
  return places.slice(1, -1).find((place) => Math.abs(place - middle) < 20) ?? middle;
}

function placeBranches(node) {
  node.trunk = Math.max(cardEnd(node) + STEM, node.left + sizeOf(node).answer.width + 8);
  const left = node.trunk + BEND;
  const leaves = node.branches.filter(({ isLeaf }) => isLeaf);
  const words = leaves.reduce((most, leaf) => Math.max(most, sizeOf(leaf).answer.width), 0);
  for (const branch of node.branches) {
    const x = branch.isLeaf ? left + words + 8 : left;
    Object.assign(branch, { left, x, y: node.y + branch.drop });
  }
}

function cardEnd(node) {
  return node.x + sizeOf(node).width;
}

function isShown(node) {
  return layout.shown[node.order] === node;
}

/** The box around some nodes, with the words that lead to them. */
function boxAround(some) {
  const box = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (const node of some) {
    const { answer, toggle, height } = sizeOf(node);
    const end = cardEnd(node) + (node.isOpen ? STEM : toggle);
    box.left = Math.min(box.left, node.left);
    box.right = Math.max(box.right, end, node.left + answer.width);
    box.top = Math.min(box.top, node.y - riseOf(node));
    box.bottom = Math.max(box.bottom, node.y + height / 2);
  }
  return box;
}
