// Shows the game that the address names, and passes key presses to it.

import { request } from "./api.js";
import { make } from "./dom.js";
import { Table } from "./table.js";

const main = document.querySelector("main");
const tables = new Map();

// A duplicated tab inherits this storage, and must still get games of its own.
if (performance.getEntriesByType("navigation")[0]?.type !== "reload") sessionStorage.clear();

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
  // AltGr, which types letters on many keyboards, arrives on Windows as Ctrl and Alt together.
  const shortcut = event.metaKey || (event.ctrlKey && !event.altKey);
  if (shortcut || event.repeat) return;
  if (event.key === "?") table.hint();
  else if (event.altKey && !event.ctrlKey && /^[a-z]$/i.test(event.key)) return;
  else if (!table.view.type?.(event.key)) return;
  event.preventDefault();
}

try {
  const menu = await request("menu");
  for (const [game, offer] of Object.entries(menu.games)) {
    offer.View = (await import(`/games/${game}/view.js`)).View;
  }
  show(currentTable(menu));
  addEventListener("hashchange", () => show(currentTable(menu)));
  addEventListener("keydown", (event) => press(event, currentTable(menu)));
} catch (error) {
  main.replaceChildren(make("p", "problem", error.message));
}
