// Shows the game that the address names, and passes on the presses that a person means.

import { MS_BETWEEN_TRIES, request } from "./api.js";
import { make } from "./dom.js";
import { Table } from "./table.js";

const MS_OF_A_DOUBLE_CLICK = 500;
const PIXELS_OF_A_DOUBLE_CLICK = 30;

const main = document.querySelector("main");
const tables = new Map();

// A duplicated tab inherits this storage while the page is open, and must get games of its own.
// A page that crashed or was discarded could not say that it had closed.
const reloaded = document.wasDiscarded || performance.getEntriesByType("navigation")[0]?.type === "reload";
if (sessionStorage.getItem("page open") && !reloaded) sessionStorage.clear();
sessionStorage.setItem("page open", true);
addEventListener("pagehide", () => sessionStorage.removeItem("page open"));
addEventListener("pageshow", (event) => {
  sessionStorage.setItem("page open", true);
  if (event.persisted) tables.forEach((table) => table.refresh());
});

// The second half of a double click would land on whatever the first half put there.
let lastClick = null;
function swallowSecondClick(event) {
  if (!event.detail || event.target.closest("label")) return;
  const { timeStamp, screenX, screenY } = lastClick ?? {};
  const near = Math.hypot(event.screenX - screenX, event.screenY - screenY) < PIXELS_OF_A_DOUBLE_CLICK;
  lastClick = event;
  if (near && event.timeStamp - timeStamp < MS_OF_A_DOUBLE_CLICK) event.stopPropagation();
}
addEventListener("click", swallowSecondClick, { capture: true });

function currentTable(menu) {
  const named = location.hash.slice(1);
  const game = Object.hasOwn(menu.games, named) ? named : menu.first;
  if (!tables.has(game)) tables.set(game, new Table(game, menu.games[game]));
  return tables.get(game);
}

function show(table) {
  main.replaceChildren(table.element);
  for (const link of document.querySelectorAll("nav a")) {
    const current = link.hash === `#${table.game}`;
    link.setAttribute("aria-current", current ? "page" : "false");
    if (current) document.title = `${link.textContent} · guessgym`;
  }
}

function press(event, table) {
  // A held Enter would press each button that takes the focus.
  if (event.repeat && event.key === "Enter") event.preventDefault();
  // AltGr, which types letters on many keyboards, arrives on Windows as Ctrl and Alt together.
  const shortcut = event.metaKey || (event.ctrlKey && !event.altKey);
  if (shortcut || event.repeat || event.target.matches("select")) return;
  if (event.key === "?") table.hint();
  else if (event.altKey && !event.ctrlKey && /^[a-z]$/i.test(event.key)) return;
  else if (!table.view.type?.(event.key)) return;
  event.preventDefault();
  // Typing leaves the last control behind, or Enter and Space would still press it.
  document.activeElement.blur();
}

async function open() {
  let menu;
  try {
    menu = await request("menu");
  } catch (error) {
    main.replaceChildren(make("p", "problem", error.message));
    setTimeout(open, MS_BETWEEN_TRIES);
    return;
  }
  try {
    const load = async ([game, offer]) => (offer.View = (await import(`/games/${game}/view.js`)).View);
    await Promise.all(Object.entries(menu.games).map(load));
  } catch {
    main.replaceChildren(make("p", "problem", "part of the page did not load; reload it to go on"));
    return;
  }
  show(currentTable(menu));
  addEventListener("hashchange", () => show(currentTable(menu)));
  addEventListener("keydown", (event) => press(event, currentTable(menu)));
}

open();
