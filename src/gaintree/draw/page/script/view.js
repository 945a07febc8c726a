// What is selected and marked, the actions that change it, and drawing it at most once a frame.

const view = { selected: root, matches: new Set(), portions: null, isStale: true, isDue: false };

function isMissed(node) {
  return view.portions !== null && !view.portions.has(node);
}

/** Draw again, since the camera has moved. */
function redraw() {
  if (!view.isDue) requestAnimationFrame(paint);
  view.isDue = true;
}

/** Draw again, since the nodes have changed. */
function refresh() {
  let node = view.selected;
  while (!isShown(node)) node = node.parent;
  if (node !== view.selected) select(node);
  view.isStale = true;
  redraw();
}

function paint() {
  const [left, top] = layoutPoint(0, 0);
  const [right, bottom] = layoutPoint(camera.width, camera.height);
  const inSight = layout.shown.filter((node) => {
    const box = boxAround([node]);
    return box.bottom > top && box.top < bottom && box.right > left && box.left < right;
  });
  byId("lost").hidden = inSight.length > 0;
  paintCanvas(inSight);
  placeCards(inSight, view.isStale);
  view.isStale = view.isDue = false;
}

function select(node) {
  view.selected = node;
  showDetails(node);
  markSegments();
  refresh();
}

/** Select a node wherever it is, and bring it into sight. */
function goTo(node) {
  if (!isShown(node)) holdingStill(root, () => reveal([node]));
  select(node);
  lookAt(node);
}

function inspect(node) {
  if (byId("segments-panel").hidden) showTab("details-tab");
  goTo(node);
}

/** Change the layout without moving one node in the window. */
function holdingStill(node, change) {
  const [atX, atY] = [screenX(node.x), screenY(node.y)];
  change();
  aim(node.x, node.y, atX, atY);
}

function toggle(node) {
  if (node.isLeaf) return;
  holdingStill(node, () => setOpen(node, !node.isOpen));
  refresh();
  if (!node.isOpen) return;
  const family = boxAround([node, ...node.branches]);
  panTo(scaleToFit(family) >= camera.scale ? family : { ...family, top: node.y, bottom: node.y });
}

function showLevels(depth) {
  unfoldTo(depth);
  spreadRows();
  refresh();
  fit();
}

function showOpening() {
  if (tree.maxDepth !== null) return showLevels(tree.maxDepth);
  unfoldLegibly();
  spreadRows();
  refresh();
  fit();
  // Only a root with a great many branches is still illegible.
  if (isOverview()) frame(layout.shown, root);
}
