// Where the unfolded nodes lie: a column per depth, and a row per leaf or folded node.
// A node's `x` is its card's left side and `y` its middle.

const layout = { shown: [], columns: [], box: null };

function arrange() {
  const shown = depthFirst((node) => node.isOpen);
  const columns = measureColumns(shown);
  let nRows = 0;
  shown.forEach((node, order) => {
    const column = columns[node.depth];
    Object.assign(node, { order, x: column.x, width: Math.max(column.card, sizeOf(node).card) });
    if (!node.isOpen) node.y = ROW_HEIGHT * nRows++;
  });
  for (const node of shown.toReversed()) {
    if (node.isOpen) node.y = middleOf(node.children);
  }
  Object.assign(layout, { shown, columns, box: boxAround(shown) });
}

/** Halfway down some children, or level with one close to that, as a small kink looks untidy. */
function middleOf(children) {
  const middle = (children[0].y + children.at(-1).y) / 2;
  const near = children.slice(1, -1).find(({ y }) => Math.abs(y - middle) < 0.75 * ROW_HEIGHT);
  return near?.y ?? middle;
}

function measureColumns(shown) {
  const columns = [];
  for (const node of shown) {
    const column = (columns[node.depth] ??= { x: 0, trunk: 0, card: 0, answer: 0 });
    // A leaf has its row to itself from here on, so a long class name need not widen the column.
    if (!node.isLeaf) column.card = Math.max(column.card, sizeOf(node).card);
    column.answer = Math.max(column.answer, sizeOf(node).answer);
  }
  for (let depth = 1; depth < columns.length; depth++) {
    const [before, column] = [columns[depth - 1], columns[depth]];
    column.trunk = before.x + before.card + STEM;
    column.x = column.trunk + BEND + column.answer + 8;
  }
  return columns;
}

function isShown(node) {
  return layout.shown[node.order] === node;
}

/** The box around some nodes, with the words that lead to them. */
function boxAround(some) {
  const box = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (const node of some) {
    const { answer, toggle } = sizeOf(node);
    box.left = Math.min(box.left, node.x - (answer && answer + BEND));
    box.right = Math.max(box.right, node.x + node.width + (node.isOpen ? 0 : toggle));
    box.top = Math.min(box.top, node.y - ROW_HEIGHT / 2);
    box.bottom = Math.max(box.bottom, node.y + ROW_HEIGHT / 2);
  }
  return box;
}
