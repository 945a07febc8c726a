// Which nodes are unfolded. Each function leaves the layout up to date.

/** The scales down to which a tree is shown whole, and down to which a larger one is unfolded. */
const WHOLE_SCALE = 0.7;
const UNFOLDING_SCALE = IS_NARROW ? WHOLE_SCALE : 0.8;
const MOST_TRIED = 300;

/** Nodes opened only to show a match or a case, which close again when the next is shown. */
const borrowed = new Set();
/** The nodes last asked for, which are shown even if no training row took their branch. */
let revealed = new Set();

function unfoldTo(depth) {
  borrowed.clear();
  revealed.clear();
  layout.gap = LEAST_GAP;
  for (const node of nodes) node.isOpen = !node.isLeaf && node.depth < depth;
  arrange();
}

function setOpen(node, isOpen) {
  for (const step of pathTo(node)) borrowed.delete(step.parent);
  borrowed.delete(node);
  node.isOpen = isOpen;
  arrange();
}

function reveal(targets) {
  for (const node of borrowed) node.isOpen = false;
  borrowed.clear();
  revealed = new Set(targets);
  const passed = new Set();
  for (const target of targets) {
    for (let node = target.parent; node && !passed.has(node); node = node.parent) {
      passed.add(node);
      if (!node.isOpen) borrowed.add(node);
      node.isOpen = true;
    }
  }
  arrange();
}

/** A node's share of the rows, and of the events. */
function importanceOf({ weight = 0, lift = "0" }) {
  return weight * (1 + Number(lift.replaceAll(",", "")));
}

/** Unfold the most important nodes for as long as the tree stays legible in the window. */
function unfoldLegibly() {
  if (nodes.length <= MOST_TRIED) {
    unfoldTo(Infinity);
    if (scaleToFit(layout.box) >= WHOLE_SCALE) return;
  }
  unfoldTo(1);
  const least = Math.min(UNFOLDING_SCALE, Math.max(scaleToFit(layout.box), WHOLE_SCALE));
  if (scaleToFit(layout.box) < least) return;
  const waiting = [...root.children];
  for (let tried = 0; waiting.length && tried < MOST_TRIED; tried++) {
    const node = waiting.sort((a, b) => importanceOf(b) - importanceOf(a)).shift();
    if (node.isLeaf || node.nChildren > MOST_TRIED) continue;
    setOpen(node, true);
    if (scaleToFit(layout.box) >= least) waiting.push(...node.children);
    else setOpen(node, false);
  }
}
