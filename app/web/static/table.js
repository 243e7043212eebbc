// What all games share: the choices, the requests, hints and the ending.

import { request } from "./api.js";
import { fromTemplate, make, setClasses, write } from "./dom.js";

function fill(select, choice) {
  select.append(...choice.values.map((value) => new Option(value ?? "any", value ?? "")));
  select.selectedIndex = choice.values.indexOf(choice.default);
  return select;
}

export class Table {
  state = null;
  #queue = Promise.resolve();
  #waiting = 0;
  #selects = new Map();

  constructor(game, menu) {
    this.game = game;
    this.menu = menu;
    this.element = fromTemplate("table");
    this.view = new menu.View(this);
    this.find(".game").append(this.view.element);
    this.find(".hints").replaceWith(fromTemplate("hints"));
    this.view.element.hidden = true;

    for (const [name, choice] of Object.entries(menu.choices)) {
      const select = fill(make("select"), choice);
      select.name = name;
      select.addEventListener("change", () => this.#choiceChanged());
      this.#selects.set(name, select);
      this.find(".choices").append(make("label", "", make("span", "", choice.label), select));
    }
    fill(this.find(".adviser"), menu.hints);
    this.find(".ask-hint").addEventListener("click", () => this.hint());
    this.find(".new-game").addEventListener("click", () => this.#inTurn(() => this.#deal()));
    this.find(".again").addEventListener("click", () => this.#inTurn(() => this.#deal()));
    this.#inTurn(() => this.#resume().catch(() => this.#deal()));
  }

  find(selector) {
    return this.element.querySelector(selector);
  }

  move(move) {
    this.#inTurn(async () => {
      if (this.state && !this.state.over) this.#show(await this.#post("moves", move));
    });
  }

  setSwitches(switches) {
    this.#inTurn(async () => this.#show(await this.#post("switches", { switches })));
  }

  hint() {
    this.#inTurn(async () => {
      if (!this.state || this.state.over) return;
      this.advise("Thinking…");
      try {
        const hint = await this.#post("hints", { agent: this.find(".adviser").value });
        this.advise(`${hint.agent} would try “${hint.label}”.`);
        this.view.pointAt(hint.action);
      } catch (refusal) {
        this.advise(refusal.message);
      }
    });
  }

  advise(text) {
    this.find(".hinted")?.classList.remove("hinted");
    write(this.find(".advice"), text);
  }

  #post(what, body) {
    return request(`games/${this.state.id}/${what}`, body);
  }

  // One request at a time, so that quick typing is played in order.
  #inTurn(task) {
    const problem = this.find(".problem");
    this.element.setAttribute("aria-busy", ++this.#waiting > 0);
    this.#queue = this.#queue.then(async () => {
      try {
        await task();
        problem.hidden = true;
      } catch (error) {
        problem.hidden = false;
        write(problem, error.message);
      }
      this.element.setAttribute("aria-busy", --this.#waiting > 0);
    });
  }

  #choiceChanged() {
    if (!this.state || this.state.over || !this.view.begun(this.state)) {
      this.#inTurn(() => this.#deal());
    } else {
      this.#markChoices(true);
    }
  }

  #markChoices(pending) {
    setClasses(this.find(".new-game"), { primary: pending });
    write(this.find(".new-game"), pending ? "New game with these" : "New game");
  }

  async #deal() {
    const choices = {};
    for (const [name, select] of this.#selects) {
      choices[name] = this.menu.choices[name].values[select.selectedIndex];
    }
    const asked = { game: this.game, choices, switches: this.state?.switches };
    const state = await request("games", asked).catch((refusal) => {
      // The old game goes on, so the menus must not name an opponent that refused to play.
      if (this.state) this.#showChoices(this.#kept().choices);
      throw refusal;
    });
    sessionStorage.setItem(this.game, JSON.stringify({ id: state.id, choices }));
    this.#markChoices(false);
    this.#show(state);
  }

  async #resume() {
    const { id, choices } = this.#kept();
    const state = await request(`games/${id}`);
    this.#showChoices(choices);
    this.#show(state);
  }

  #kept() {
    return JSON.parse(sessionStorage.getItem(this.game));
  }

  #showChoices(choices) {
    for (const [name, select] of this.#selects) select.value = choices[name] ?? "";
    this.#markChoices(false);
  }

  #show(state) {
    const before = this.state?.id === state.id ? this.state : null;
    const againHadFocus = document.activeElement === this.find(".again");
    this.state = state;
    this.advise("");
    this.view.element.hidden = false;
    setClasses(this.view.element, { over: state.over, won: state.won });
    this.find(".ending").hidden = !state.over;
    this.find(".hints").hidden = state.over;
    write(this.find(".verdict"), state.verdict ?? "");
    this.view.show(state, before);
    if (state.over && before && !before.over) this.find(".again").focus();
    if (againHadFocus && !state.over) this.view.focusFirst();
  }
}
