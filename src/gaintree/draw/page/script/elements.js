// Pieces of the document. Text only ever goes in as text nodes, so no value is read as markup.

function byId(id) {
  return document.getElementById(id);
}

/** Make an element from "tag.class". Children that are false, null or "" are left out. */
function element(name, ...children) {
  const [tag, className] = name.split(".");
  const made = document.createElement(tag);
  if (className) made.className = className;
  return fill(made, ...children);
}

function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children.flat()) if (child) parent.append(child);
  return parent;
}

function withAttributes(target, attributes) {
  for (const [name, value] of Object.entries(attributes)) target.setAttribute(name, value);
  return target;
}

function swatch(colour) {
  const made = element("span.swatch");
  made.style.setProperty("--colour", colour);
  return made;
}

function colouredName({ colour, name }) {
  return [swatch(colour), name];
}

function figureTable(figures) {
  const heading = (name) => withAttributes(element("th", name), { scope: "row" });
  const lines = figures.map(([name, text]) => element("tr", heading(name), element("td", text)));
  return element("table", element("tbody", lines));
}

function ruleList(node) {
  return element("ul.rule", ruleOf(node).map((condition) => element("li", condition)));
}

/** A table of [class, share, ...cells] rows, with a gauge for each share. */
function classTable(rows) {
  const lines = rows.map(([label, share, ...cells]) => {
    const gauge = element("div.gauge");
    const { colour } = classes[label];
    gauge.style.background = `linear-gradient(90deg, ${colour} ${100 * share}%, var(--rule) 0)`;
    const name = withAttributes(element("th", colouredName(classes[label])), { scope: "row" });
    return element("tr", name, [gauge, ...cells].map((cell) => element("td", cell)));
  });
  return element("table", element("tbody", lines));
}

/** The classes that have any probability, likeliest first. */
function probabilityTable(probabilities) {
  const rows = probabilities
    .map((share, label) => [label, share])
    .filter(([, share]) => share > 0)
    .sort((a, b) => b[1] - a[1]);
  const figure = (share) => withAttributes(element("data", percent(share)), { value: share });
  return classTable(rows.map(([label, share]) => [label, share, figure(share)]));
}

/** A sentence on why a decision is not the likeliest class, if it is not. */
function decisionNote(decision, probabilities) {
  if (probabilities.every((share) => share <= probabilities[decision] + tree.epsilon)) return null;
  const reason = tree.hasCosts ? "weighs the cost of each mistake" : "decides before smoothing";
  return element("p", `This is not the likeliest class, because the tree ${reason}.`);
}
