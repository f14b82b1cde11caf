// Starts the playground, and joins its buttons and keys to the session.

import { NativeChannel, PyodideChannel } from "./channels.js";
import { Engine } from "./engine.js";
import { addFile, downloadFile, editFile, GivenFile, pickFiles } from "./files.js";
import { Library } from "./library.js";
import { fragmentOf, workIn } from "./link.js";
import { Session } from "./session.js";
import { element, elementWith, number } from "./views/dom.js";
import { followTheme } from "./views/views.js";
import { find, makeMovable, notify } from "./widgets.js";
import { fromExample, hasSuffix, newWork, Shelf } from "./work.js";

const LONG_LINK = 8000; // characters

const toggleTheme = followTheme(() => session.results.player?.redraw());
const catalog = await (await fetch("catalog.json")).json();
const { native: isNative, suffixes } = catalog;
const engine = new Engine(isNative ? NativeChannel : PyodideChannel, (share) => session.showLoading(share));
// The server's token is part of its path, and is new at each start.
const shelf = new Shelf(isNative ? "native" : new URL(".", location).pathname, () =>
  notify("storage", "This browser cannot keep this work past a reload. Ctrl+S saves the file in sight."),
);
const givenFile = isNative ? await GivenFile.of(shelf) : null;
const session = new Session({ catalog, shelf, engine, givenFile });
const library = new Library(catalog, shelf, session);

/** Opens the link in the address, beside any work that there is. Returns whether there was one. */
async function followLink(earlier) {
  let work = null;
  try {
    work = await workIn(location.hash, catalog);
  } catch ({ message }) {
    notify("damaged", message);
  }
  // A reload must bring back the user's edits, and not the link's program again.
  history.replaceState(null, "", location.pathname + location.search);
  if (!work) return false;
  const begun = shelf.find(work.id);
  session.open(begun?.isEdited || begun?.hints ? begun : work);
  if (earlier?.isEdited && earlier.id !== work.id) {
    const text = `This is the link's program. Your work on ${earlier.title} is kept, under Open.`;
    notify("link", text, { "Go back to it": () => session.open(shelf.find(earlier.id) ?? earlier) });
  }
  return true;
}

function workAtStart() {
  const isReload = shelf.read("sessionStorage", "current") !== null;
  const current = shelf.current();
  if (givenFile && (!isReload || !current || current.id === givenFile.id)) return givenFile.work();
  return current ?? fromExample(catalog.starters[0]);
}

async function share() {
  const link = location.origin + location.pathname + (await fragmentOf(session.work, catalog));
  const notes = [
    isNative &&
      "It opens only on this computer, while this playground runs. For a class, put the part from # " +
        "after the address of a site that “simtasm playground --export” wrote.",
    link.length > LONG_LINK && `It has ${number(link.length)} characters, and some mail programs may cut it.`,
  ];
  find("link").value = link;
  find("link-note").textContent = notes.filter(Boolean).join(" ");
  find("copy").textContent = "Copy";
  find("sharing").showModal();
}

async function copyLink() {
  find("link").select();
  try {
    await navigator.clipboard.writeText(find("link").value);
    find("copy").textContent = "Copied";
  } catch {
    find("link-note").textContent = "Press Ctrl+C to copy it.";
  }
}

async function save() {
  const { work } = session;
  const file = work.files.find(({ name }) => name === work.active);
  if (work.id !== givenFile?.id || givenFile.textIn(work) === undefined) return downloadFile(file);
  if (givenFile.isUnsaved(work)) await givenFile.save(work);
  session.keep();
}

function upload() {
  find("library").close();
  pickFiles([], suffixes, (files) => {
    const rank = ({ name }) => Number(!hasSuffix(name, suffixes.program));
    session.open(newWork({ files: files.sort((a, b) => rank(a) - rank(b)), isEdited: true }));
  });
}

function wrap(isWanted) {
  find("wrap").ariaPressed = String(isWanted);
  session.editor.wrap(isWanted);
  shelf.write("localStorage", "wrap", isWanted);
}

const setFiles = (files, active) => session.setFiles(files, active);
const actions = {
  open: () => library.show(),
  run: () => session.run(),
  stop: () => session.stop(),
  help: () => find("keys").showModal(),
  theme: toggleTheme,
  wrap: () => wrap(find("wrap").ariaPressed !== "true"),
  copy: copyLink,
  save,
  share,
  upload,
  "add-file": () => addFile(session.work, suffixes, setFiles),
  "edit-file": () => editFile(session.work, suffixes, setFiles),
};
for (const [id, action] of Object.entries(actions)) find(id).onclick = action;
for (const close of document.querySelectorAll("[data-closes]")) {
  close.onclick = () => close.closest("dialog").close();
}
find("machine").onchange = ({ target }) => {
  session.configure({ machine: target.value });
  // Host code that has just been run, and is unchanged, needs no second asking.
  const { project, results } = session;
  const wasRun = JSON.stringify(results.project?.files) === JSON.stringify(project.files);
  session.run({ byUser: wasRun && results.project.main === project.main, keepsMoment: false });
};
find("options").oninput = ({ target }) => session.configure({ options: target.value });
find("options").onkeydown = ({ key }) => {
  if (key === "Enter") session.run();
};
makeMovable(find("divider"));
wrap(shelf.read("localStorage", "wrap") !== false);

function takeShortcut(event) {
  const withControl = { Enter: actions.run, ".": actions.stop, o: actions.open, s: save };
  const step = (direction) => () => session.results.player?.move(direction);
  const alone = { F1: actions.help, F8: step(-1), F9: step(1) };
  const isCapsLocked = !event.shiftKey && /^[A-Z]$/.test(event.key);
  const key = isCapsLocked ? event.key.toLowerCase() : event.key;
  const action = (event.ctrlKey || event.metaKey ? withControl : alone)[key];
  if (!action || event.altKey || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  event.stopPropagation();
  action();
}
window.addEventListener("keydown", takeShortcut, { capture: true });
// The player takes the keys that reach the window. Menus, dialogs and scrolling need theirs.
document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  const scrolls = /^Arrow(Up|Down)/.test(key) ? "#side, #problems" : "#side .scroll, #side pre";
  const isScrolling = key.startsWith("Arrow") && target.closest(scrolls);
  if (isScrolling || target.closest("dialog, #machine, #format")) event.stopPropagation();
});

window.addEventListener("hashchange", () => followLink(session.work));
window.addEventListener("focus", async () => {
  if ((await givenFile?.refresh()) && session.work.id === givenFile.id) session.open(givenFile.work());
});

const engineCredit = elementWith("a", { href: "engine/LICENSES.txt" }, "Pyodide");
const where = isNative ? ["on this computer."] : ["in your browser, on ", engineCredit, "."];
find("about").replaceWith(element("span", `simtasm ${catalog.version} runs `, ...where));
if (givenFile) find("save").title = `Save to ${givenFile.file.path} (Ctrl+S)`;
find("unstarted").hidden = true;
find("app").hidden = false;
if (!(await followLink(shelf.current()))) session.open(workAtStart());
