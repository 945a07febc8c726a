// The side panel's two tabs.

const tabs = [...byId("tabs").children];

function showTab(id) {
  for (const tab of tabs) {
    const isChosen = tab.id === id;
    Object.assign(tab, { ariaSelected: isChosen, tabIndex: isChosen ? 0 : -1 });
    byId(tab.getAttribute("aria-controls")).hidden = !isChosen;
  }
}

function wireTabs() {
  tabs.forEach((tab, at) => {
    tab.addEventListener("click", () => showTab(tab.id));
    tab.addEventListener("keydown", ({ key }) => {
      if (key !== "ArrowLeft" && key !== "ArrowRight") return;
      showTab(tabs[1 - at].id);
      tabs[1 - at].focus();
    });
  });
}
