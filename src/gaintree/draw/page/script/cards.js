// The nodes as elements. Only those in sight exist, so a frame costs the same in any tree.

const cardLayer = byId("cards");
const cards = new Map();

/** `isStale` says that more than the camera has changed since the last call. */
function placeCards(inSight, isStale) {
  // The selected node always exists, for a screen reader to describe.
  const wanted = new Set(isOverview() ? [] : inSight).add(view.selected);
  for (const [node, card] of cards) {
    if (wanted.has(node)) continue;
    card.remove();
    cards.delete(node);
  }
  let previous = null;
  for (const node of [...wanted].sort((a, b) => a.order - b.order)) {
    const isNew = !cards.has(node);
    if (isNew) {
      cards.set(node, makeCard(node));
      if (previous) previous.after(cards.get(node));
      else cardLayer.prepend(cards.get(node));
    }
    previous = cards.get(node);
    if (isNew || isStale) updateCard(node, previous);
  }
  cardLayer.classList.toggle("overview", isOverview());
  cardLayer.style.transform = `translate(${camera.x}px, ${camera.y}px) scale(${camera.scale})`;
  stage.setAttribute("aria-activedescendant", cards.get(view.selected).id);
}

function makeCard(node) {
  const size = sizeOf(node);
  const lines = (name, text) => element(name, text.lines.map((line) => element("div", line)));
  const face = element(
    "div.card",
    node.isLeaf && node.rate && element("b.rate", node.rate),
    lines("div.title", size.title),
    element("div.note", noteOf(node)),
    shareBar(node),
  );
  const answer = node.parent && lines("div.answer", size.answer);
  if (answer) answer.style.bottom = `${size.height / 2 + size.lift}px`;
  const card = element(
    "div.node",
    answer,
    face,
    !node.isLeaf && withAttributes(element("div.toggle"), { "aria-hidden": true }),
    element("div.portion"),
  );
  card.classList.toggle("leaf", node.isLeaf);
  card.classList.toggle("shaded", Boolean(node.colour));
  card.classList.toggle("empty", isEmpty(node));
  card.style.setProperty("--colour", colourOf(node));
  Object.assign(card.style, { width: `${size.width}px`, height: `${size.height}px` });
  return withAttributes(card, {
    id: `node-${node.id}`,
    role: "treeitem",
    title: describe(node).join("\n"),
    "aria-level": node.depth + 1,
    "aria-posinset": node.position + 1,
    "aria-setsize": node.parent?.nChildren ?? 1,
  });
}

function nodeOfCard(card) {
  return [...cards.keys()].find((node) => cards.get(node) === card);
}

function describe(node) {
  const action = `${node.isLeaf ? "predicts" : "tests"} ${titleOf(node)}`;
  return [node.condition, action, node.isLeaf && node.rate, noteOf(node)].filter(Boolean);
}

function shareBar(node) {
  if (node.band) return spreadBar(node.band);
  if (!node.tally || node.rate) return null;
  let end = 0;
  const stops = node.tally
    .toSorted((a, b) => a[0] - b[0])
    .map(([label, rate]) => `${classes[label].colour} ${end}% ${(end += 100 * rate)}%`);
  const bar = element("div.bar");
  bar.style.background = `linear-gradient(90deg, ${stops})`;
  return bar;
}

/** A mean and a standard deviation on each side of it, on the scale of the whole tree. */
function spreadBar(band) {
  const [low, mean, high] = band.map((place) => `${100 * place}%`);
  const tick = `var(--ink) 0 calc(${mean} + 1px)`;
  const spread = `#7fa6d1 0 calc(${mean} - 1px), ${tick}, #7fa6d1 0 ${high}`;
  const bar = element("div.bar");
  bar.style.background = `linear-gradient(90deg, var(--rule) ${low}, ${spread}, var(--rule) 0)`;
  return bar;
}

function updateCard(node, card) {
  const top = node.y - sizeOf(node).height / 2;
  Object.assign(card.style, { left: `${node.x}px`, top: `${top}px` });
  if (node.parent) card.querySelector(".answer").style.left = `${node.left - node.x}px`;
  if (!node.isLeaf) {
    card.ariaExpanded = node.isOpen;
    card.querySelector(".toggle").textContent = node.isOpen ? "−" : foldedText(node);
  }
  const portion = view.portions?.get(node);
  const badge = card.querySelector(".portion");
  badge.textContent = portion < 1 ? percent(portion) : "";
  badge.hidden = !badge.textContent;
  const reach = portion ? [`reached by ${percent(portion)} of the case`] : [];
  card.ariaLabel = [...describe(node), ...reach].join(", ");
  card.ariaSelected = node === view.selected;
  card.classList.toggle("reached", portion !== undefined);
  card.classList.toggle("missed", isMissed(node));
  card.classList.toggle("match", view.matches.has(node));
}
