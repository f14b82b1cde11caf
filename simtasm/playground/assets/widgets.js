// Small parts of the page that several others use.

import { button, clamp, element, elementWith } from "./views/dom.js";

export const find = (id) => document.getElementById(id);

/** A sentence, with its backquoted parts as code. */
export const withCode = (text) =>
  text.split("`").map((piece, position) => (position % 2 ? element("code", piece) : piece));

/** Fills a tab list. Each of `tabs` is an id and a title. The arrow keys move along it. */
export function fillTabs(list, tabs, chosen, onChoose) {
  const hadFocus = list.contains(document.activeElement);
  const buttons = tabs.map(([id, title]) => {
    const isChosen = id === chosen;
    const state = { role: "tab", ariaSelected: String(isChosen), tabIndex: isChosen ? 0 : -1 };
    return Object.assign(button("tab", title, "", () => onChoose(id)), state);
  });
  const position = tabs.findIndex(([id]) => id === chosen);
  list.replaceChildren(...buttons);
  list.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    // After a click on a tab, the arrows go on stepping through the run.
    if (!step || list.dataset.byPointer) return;
    event.preventDefault();
    onChoose(tabs.at((position + step) % tabs.length)[0]);
  };
  list.onpointerdown = () => (list.dataset.byPointer = "yes");
  list.onkeyup = ({ key }) => {
    if (key === "Tab") delete list.dataset.byPointer;
  };
  if (hadFocus) buttons[position]?.focus();
  buttons[position]?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** A line above the page's cards, which replaces any of the same `topic`. `actions` are by label. */
export function notify(topic, text, actions = {}) {
  dismiss(topic);
  const act = (action) => () => (dismiss(topic), action());
  const buttons = Object.entries(actions).map(([label, action]) => button("small", label, "", act(action)));
  const close = Object.assign(button("icon", "×", "Dismiss", act(() => {})), { ariaLabel: "Dismiss" });
  const notice = elementWith("p.notice", { id: `notice-${topic}` }, element("span", text), ...buttons, close);
  find("notices").append(notice);
}

export const dismiss = (...topics) => topics.forEach((topic) => find(`notice-${topic}`)?.remove());

export function download(name, contents) {
  const href = URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
  elementWith("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Lets the divider be dragged, or moved with the arrow keys. */
export function makeMovable(divider) {
  const area = divider.parentElement;
  const moveTo = (percent) => {
    divider.ariaValueNow = Math.round(clamp(percent, divider.ariaValueMin, divider.ariaValueMax));
    area.style.setProperty("--source-width", `${divider.ariaValueNow}%`);
  };
  const percentAt = (x) => (100 * (x - area.getBoundingClientRect().left)) / area.clientWidth;
  divider.onpointerdown = (event) => {
    event.preventDefault();
    divider.setPointerCapture(event.pointerId);
  };
  divider.onpointermove = ({ pointerId, clientX }) => {
    if (divider.hasPointerCapture(pointerId)) moveTo(percentAt(clientX));
  };
  divider.onkeydown = (event) => {
    const step = { ArrowLeft: -4, ArrowRight: 4 }[event.key];
    if (!step) return;
    event.preventDefault();
    moveTo(percentAt(divider.getBoundingClientRect().left) + step);
  };
}

/** The panels beside the source, of which one is in sight. */
export class Panels {
  #all = [...find("side").querySelectorAll("[role=tabpanel]")];
  #hasLab = false;
  wasChosen = false; // by the user, since the work was opened

  offerLab(hasLab) {
    this.#hasLab = this.wasChosen = hasLab;
    this.choose(hasLab ? "handout-panel" : "step-panel");
  }

  choose(id) {
    const offered = this.#all.filter(({ dataset }) => this.#hasLab || !("forLabs" in dataset));
    for (const panel of this.#all) {
      Object.assign(panel, { hidden: panel.id !== id, ariaLabel: panel.dataset.title });
    }
    const tabs = offered.map((panel) => [panel.id, panel.dataset.title]);
    fillTabs(find("panel-tabs"), tabs, id, (next) => {
      this.wasChosen = true;
      this.choose(next);
    });
  }
}
