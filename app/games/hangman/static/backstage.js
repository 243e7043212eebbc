// The cheater's side of the game: its switches, the answers it chose among, and its swaps.

import { bar, button, figure, make, setClasses, write } from "/static/dom.js";

export class Backstage {
  #listed = "";

  constructor(element, table, replay) {
    this.find = (selector) => element.querySelector(selector);
    this.table = table;
    this.replay = replay;
    this.boxes = [...element.querySelectorAll("input")];
    for (const box of this.boxes) {
      box.addEventListener("change", () => table.setSwitches({ [box.name]: box.checked }));
    }
  }

  show(state, step) {
    for (const box of this.boxes) box.checked = state.switches[box.name];
    const turn = state.turns[step];
    write(this.find(".fitting strong"), figure(turn.fitting));
    const { source } = this.table;
    write(this.find(".fitting span"), turn.fitting === 1 ? `word${source} still fits` : `words${source} still fit`);
    this.#showFamilies(turn);
    this.#showSwaps(state, step);
  }

  #showFamilies(turn) {
    const families = turn.families ?? [];
    const chose = families.length > 0;
    write(this.find(".families-title"), chose ? `Answers it could give to “${turn.letter}”` : "");
    const rows = families.map((family) => {
      const miss = !family.board.includes(turn.letter);
      const row = make(
        "li",
        "",
        make("span", miss ? "reply" : "reply pattern", miss ? `no “${turn.letter}”` : family.board),
        bar(family.words / families[0].words),
        make("span", "size", figure(family.words)),
        make("span", "tag", family.given ? "said" : family.true ? "truth" : ""),
      );
      setClasses(row, { given: family.given, true: family.true });
      return row;
    });
    this.find(".families").replaceChildren(...rows);
    const more = turn.other_families ? `and ${figure(turn.other_families)} more` : "";
    const promise = "Each guess sorts them by the answer they would give. See which it picks.";
    const bound = `It was not free to cheat, so it told the truth about “${turn.letter}”.`;
    write(this.find(".other-families"), chose ? more : turn.letter ? bound : promise);
  }

  #showSwaps(state, step) {
    const list = this.find(".swaps");
    const steps = [...state.turns.keys()].filter((one) => state.turns[one].given_up);
    // Left in place where nothing changed, so that a focused row keeps its focus.
    const listed = JSON.stringify([state.id, state.over, steps]);
    if (listed !== this.#listed) {
      this.#listed = listed;
      list.replaceChildren(...steps.map((one) => this.#swapRow(state, one)));
    }
    steps.forEach((one, row) => setClasses(list.children[row], { current: one === step }));
    const unseen = state.turns.some((turn) => turn.letter && !turn.open);
    const secret = !state.over && (unseen || !state.switches.transparent);
    const owning = "It will own up at the end to any swap made while Transparent is off.";
    const none = state.over ? "It never swapped." : "None yet.";
    write(this.find(".no-swaps"), secret ? owning : steps.length ? "" : none);
  }

  #swapRow(state, step) {
    const turn = state.turns[step];
    const parts = [make("b", "", turn.letter), make("s", "", turn.given_up.join(""))];
    if (!state.over) return make("li", "", make("span", "swap", ...parts));
    const taken = [make("span", "note", " → "), make("bdi", "", turn.held.join(""))];
    return make("li", "", button("swap", () => this.replay.jumpTo(step), ...parts, ...taken));
  }
}
