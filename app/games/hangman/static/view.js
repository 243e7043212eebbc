// Draws a game of Hangman: the gallows, the word and the keys.

import { Backstage } from "./backstage.js";
import { button, fromTemplate, make, setClasses, write } from "/static/dom.js";
import { Replay } from "./replay.js";

export class View {
  #drawn = "";

  constructor(table) {
    this.table = table;
    this.element = fromTemplate(`view-${table.game}`);
    const find = (selector) => this.element.querySelector(selector);
    this.keys = table.menu.alphabet.map((letter, action) =>
      button("key", () => table.move({ action }), letter),
    );
    find(".keys").append(...this.keys);
    if (table.menu.choices.adversary) {
      this.replay = new Replay(find(".replay"), (step) => this.#draw(step, true));
      this.backstage = new Backstage(find(".backstage"), table, this.replay);
    } else {
      find(".backstage").remove();
    }
  }

  begun(state) {
    return state.turns.length > 1;
  }

  // True if the key is a letter, and so is ours.
  type(key) {
    if (!/^[\p{L}\p{M}]$/u.test(key)) return false;
    this.table.move({ text: key });
    return true;
  }

  showHint(hint) {
    const chances = new Map(hint?.moves.map(([action, , figures]) => [action, figures.chance]));
    this.keys.forEach((key, action) => (key.dataset.chance = chances.get(action) ?? ""));
    this.keys[hint?.parts[0]]?.classList.add("hinted");
    if (hint) this.table.uncover(this.element.querySelector(".keys"));
  }

  show(state, before) {
    const last = state.turns.length - 1;
    this.replay?.show(state, before);
    const replaying = state.over && before?.over && this.replay;
    this.#draw(replaying ? this.replay.step : last, before && before.turns.length <= last);
  }

  #draw(step, moving) {
    const { state } = this.table;
    const turn = state.turns[step];
    this.element.querySelectorAll(".part").forEach((part, index) => {
      setClasses(part, { drawn: index < turn.body_parts });
    });
    write(this.table.find(".lives"), `${turn.lives_left} of ${state.lives} lives`);
    this.table.menu.alphabet.forEach((letter, action) => {
      const hit = turn.shown.includes(letter);
      const miss = turn.misses.includes(letter);
      const key = this.keys[action];
      setClasses(key, { hit, miss, latest: letter === turn.letter });
      key.setAttribute("aria-disabled", hit || miss || state.over);
      key.setAttribute("aria-label", letter + (hit ? ", in the word" : miss ? ", a miss" : ""));
    });
    this.#speak(state, turn);
    this.#drawWord(state, turn, moving);
    this.backstage?.show(state, step);
  }

  #speak(state, turn) {
    const opening = `My word has ${turn.shown.length} letter${turn.shown.length > 1 ? "s" : ""}.`;
    write(this.table.find(".answer"), turn.answer ?? opening);
    const aside = this.table.find(".aside");
    setClasses(aside.parentElement, { lying: turn.given_up });
    if (turn.given_up) {
      const marked = (letter) => (letter === turn.letter ? make("mark", "", letter) : letter);
      const old = make("bdi", "", ...turn.given_up.map(marked));
      const taken = turn.held ? make("bdi", "", turn.held.join("")) : "another";
      aside.replaceChildren("I was holding ", old, ", but I swapped it for ", taken, ".");
    } else if (!turn.letter) {
      write(aside, state.over ? "This is the one I began with." : "Type a letter, or pick one.");
    } else {
      write(aside, turn.open ? "And that is the truth: I kept my word." : "");
    }
  }

  #drawWord(state, turn, moving) {
    // A redraw of the same word would cut its animation short.
    const drawn = JSON.stringify([state.id, turn]);
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    const word = this.table.find(".word");
    const dropped = moving && turn.given_up;
    const boxes = turn.shown.map((shown, place) => {
      const box = make("span", "box");
      box.style.setProperty("--place", place / turn.shown.length);
      if (shown !== "_") {
        box.append(make("span", moving && shown === turn.letter ? "found fresh" : "found", shown));
      } else if (turn.held) {
        box.append(make("span", "ghost", turn.held[place]));
      }
      if (dropped && (shown === "_" || shown === turn.letter)) {
        const letter = dropped[place];
        box.append(make("span", letter === turn.letter ? "dropped caught" : "dropped", letter));
      }
      return box;
    });
    word.replaceChildren(...boxes);
    word.style.setProperty("--letters", boxes.length);
    setClasses(word, { swapping: dropped });
    const spoken = turn.shown.map((shown) => (shown === "_" ? "blank" : shown)).join(" ");
    word.setAttribute("aria-label", spoken + (turn.held ? `; held: ${turn.held.join("")}` : ""));
  }
}
