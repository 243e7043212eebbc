// What all games share: the choices, the requests, hints and the ending.

import { MS_BETWEEN_TRIES, request } from "./api.js";
import { figure, fromTemplate, make, setClasses, write } from "./dom.js";
import { Menu } from "./menu.js";

const MS_TO_READ_A_PROBLEM = 6000;
const MS_TO_SEE_THE_RESULT = 700;
const MOVES_LISTED = 3;
const MS_BETWEEN_INQUIRIES = 400;
const MS_OF_INQUIRIES = 120_000;

export class Table {
  state = null;
  #queue = Promise.resolve();
  #waiting = 0;
  #menus = new Map();
  // Whether the server may know more than the page does.
  #behind = true;
  #hints = 0;
  #problemTimer;
  #retryTimer;

  constructor(game, menu) {
    this.game = game;
    this.menu = menu;
    this.element = fromTemplate("table");
    this.view = new menu.View(this);
    this.find(".game").append(this.view.element);
    this.find(".hints").replaceWith(fromTemplate("hints"));
    this.view.element.hidden = true;

    for (const [name, choice] of Object.entries(menu.choices)) {
      const one = new Menu(name, choice, () => this.#choiceChanged());
      this.#menus.set(name, one);
      this.find(".choices").append(make("label", "", make("span", "", choice.label), one.element));
    }
    this.adviser = new Menu("hints", menu.hints, () => this.#keep({ adviser: this.adviser.value }));
    this.adviser.value = this.#kept.adviser;
    this.adviser.element.setAttribute("aria-label", "Hints from");
    this.find(".hints label").append(this.adviser.element);
    this.#showChoices();

    this.find(".ask-hint").addEventListener("click", () => this.hint());
    this.find(".explain").addEventListener("click", () => this.#explain(this.find(".about").hidden));
    this.find(".new-game").addEventListener("click", () => this.#inTurn(() => this.#deal()));
    this.find(".again").addEventListener("click", ({ target }) => {
      if (target.ariaDisabled !== "true") this.#inTurn(() => this.state.over && this.#deal());
    });
    this.refresh();
  }

  find(selector) {
    return this.element.querySelector(selector);
  }

  refresh() {
    this.#behind = true;
    this.#inTurn(() => {});
  }

  move(move) {
    // A move that was made in one game is not for the next.
    const meant = this.state?.id;
    this.#inTurn(async () => {
      if (meant && meant === this.state.id && !this.state.over) this.#show(await this.#post("moves", move));
    });
  }

  setSwitches(switches) {
    this.#inTurn(async () => this.#show(await this.#post("switches", { switches })));
  }

  // A hint waits for the moves before it, but no move waits for a hint.
  async hint() {
    await this.#queue;
    if (!this.state || this.state.over) return;
    const agent = this.adviser.value;
    const asked = this.#advise(`${agent} is thinking…`);
    try {
      const hint = await this.#post("hints", { agent });
      if (asked !== this.#hints) return;
      this.#advise(`${agent} would try “${hint.label}”.`, hint);
    } catch (refusal) {
      if (refusal.status !== 400) this.refresh();
      else if (asked === this.#hints) this.#advise(refusal.message);
    }
  }

  #advise(text, hint) {
    this.find(".hinted")?.classList.remove("hinted");
    write(this.find(".advice"), text);
    const rows = (hint?.moves ?? []).slice(0, MOVES_LISTED).map(([, label, figures]) => {
      const told = Object.entries(figures).map(([name, value]) => `${name} ${value}`);
      return make("li", "", make("bdi", "", label), ` ${told.join(", ")}`);
    });
    if (hint) {
      const more = hint.fitting_count > hint.fitting.length ? ", …" : "";
      const names = hint.fitting.join(", ") || "nothing on the list";
      rows.push(make("li", "still", `Still fitting (${figure(hint.fitting_count)}): ${names}${more}`));
    }
    this.find(".ranking").replaceChildren(...rows);
    this.view.showHint(hint);
    return ++this.#hints;
  }

  #post(what, body) {
    return request(`games/${this.state.id}/${what}`, body);
  }

  // One request at a time, so that quick typing is played in order.
  #inTurn(task) {
    this.element.setAttribute("aria-busy", ++this.#waiting > 0);
    this.#queue = this.#queue.then(async () => {
      try {
        if (!this.#behind || (await this.#catchUp())) {
          await task();
          this.#complain("");
        }
      } catch (error) {
        this.#behind = error.status !== 400;
        this.#complain(error.message);
        clearTimeout(this.#retryTimer);
        if (this.#behind) this.#retryTimer = setTimeout(() => this.#behind && this.refresh(), MS_BETWEEN_TRIES);
      }
      this.element.setAttribute("aria-busy", --this.#waiting > 0);
    });
  }

  // True if the game goes on. Only the server's own word that it is gone starts another.
  async #catchUp() {
    const { id } = this.#kept;
    const gone = (error) => {
      if (error.status !== 404) throw error;
    };
    const state = id && (await request(`games/${id}`).catch(gone));
    if (state) this.#show(state);
    else await this.#deal();
    this.#behind = false;
    if (!state) this.#complain(id ? "The server no longer has your game, so this is a new one." : "");
    return Boolean(state);
  }

  #complain(text) {
    const problem = this.find(".problem");
    problem.hidden = !text;
    write(problem, text);
    clearTimeout(this.#problemTimer);
    if (!text || this.#behind) return;
    problem.scrollIntoView({ block: "nearest" });
    this.#problemTimer = setTimeout(() => this.#complain(""), MS_TO_READ_A_PROBLEM);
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

  #showChoices() {
    for (const [name, menu] of this.#menus) menu.value = this.#kept.choices?.[name];
    this.#markChoices(false);
  }

  #explain(open) {
    const menus = [...this.#menus.values(), this.adviser];
    this.find(".about").replaceChildren(...menus.flatMap((menu) => menu.explanation()));
    this.find(".about").hidden = !open;
    this.find(".explain").setAttribute("aria-expanded", open);
  }

  async #deal() {
    const choices = Object.fromEntries([...this.#menus].map(([name, menu]) => [name, menu.value]));
    const asked = { game: this.game, choices, switches: this.state?.switches };
    const state = await request("games", asked).catch((refusal) => {
      // The old game goes on, so the menus must not name an opponent that refused to play.
      if (this.state) this.#showChoices();
      throw refusal;
    });
    this.#keep({ id: state.id, choices });
    this.#markChoices(false);
    this.#show(state);
  }

  // The server finds out in the background which agents cannot play this game.
  async #withholdRefusers(id) {
    for (const end = Date.now() + MS_OF_INQUIRIES; Date.now() < end; ) {
      const found = await request(`games/${id}/refusals`).catch(() => null);
      if (!found || this.state.id !== id) return;
      for (const [name, menu] of this.#menus) menu.withhold(found.menus[name] ?? []);
      this.adviser.withhold(found.menus.hints);
      this.adviser.value = found.menus.hints.includes(this.#kept.adviser) ? undefined : this.#kept.adviser;
      this.#explain(!this.find(".about").hidden);
      if (found.complete) return;
      await new Promise((resolve) => setTimeout(resolve, MS_BETWEEN_INQUIRIES));
    }
  }

  get #kept() {
    return JSON.parse(sessionStorage.getItem(this.game)) ?? {};
  }

  #keep(changes) {
    sessionStorage.setItem(this.game, JSON.stringify({ ...this.#kept, ...changes }));
  }

  #show(state) {
    const before = this.state?.id === state.id ? this.state : null;
    const again = this.find(".again");
    const againHadFocus = document.activeElement === again;
    // Over the speech, a problem covers no button and moves none.
    if (!this.state) this.find(".speech").append(this.find(".problem"));
    this.state = state;
    this.view.element.hidden = false;
    setClasses(this.view.element, { over: state.over, won: state.won });
    this.find(".ending").hidden = !state.over;
    this.find(".hints").hidden = state.over;
    write(this.find(".verdict"), state.verdict ?? "");
    this.view.show(state, before);
    this.#advise("");
    if (!before) this.#withholdRefusers(state.id);
    if (state.over && before && !before.over) {
      again.ariaDisabled = "true";
      setTimeout(() => (again.ariaDisabled = "false"), MS_TO_SEE_THE_RESULT);
      again.focus();
    }
    // On no button, which a second Enter would press.
    if (againHadFocus && !state.over) this.find(".game").focus({ preventScroll: true });
  }
}
