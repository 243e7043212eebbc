// What all games share: the choices, the requests, hints and the ending.
// What has just happened is told in the dock, which is always in view.

import { MS_BETWEEN_TRIES, request } from "./api.js";
import { figure, fromTemplate, make, offerFocus, setClasses, write } from "./dom.js";
import { Menu } from "./menu.js";

const MS_TO_SEE_THE_RESULT = 1000;
const MOVES_LISTED = 3;
const PIXELS_ABOVE_THE_DOCK = 6;
const MS_BETWEEN_INQUIRIES = 400;
const MS_OF_INQUIRIES = 120_000;

export class Table {
  state = null;
  #queue = Promise.resolve();
  #waiting = 0;
  #menus = new Map();
  // Whether the server may know more than the page does.
  #behind = true;
  #awaitedHint = new AbortController();
  // The new game that has been asked for and has not come yet.
  #awaitedDeal = null;
  #retryTimer;

  constructor(game, menu) {
    this.game = game;
    this.menu = menu;
    this.element = fromTemplate("table");
    this.view = new menu.View(this);
    this.find(".game").append(this.view.element);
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
    this.find(".new-game").addEventListener("click", () => this.#newGame());
    this.find(".cancel").addEventListener("click", () => this.#cancelDeal());
    this.find(".dock .again").addEventListener("click", ({ target }) => {
      if (target.ariaDisabled !== "true" && !this.#awaitedDeal) this.#newGame();
    });
    this.element.addEventListener("click", ({ target }) => {
      // These are pressed once, and a later Enter is not meant for them.
      if (target.ariaDisabled !== "true") target.closest(".new-game, .ask-hint, .offer")?.blur();
    });
    this.refresh();
  }

  find(selector) {
    return this.element.querySelector(selector);
  }

  // Scrolls just enough to bring an element out from under the dock.
  uncover(element) {
    const covered = element.getBoundingClientRect().bottom - this.find(".dock").getBoundingClientRect().top;
    if (covered > 0) scrollBy(0, covered + PIXELS_ABOVE_THE_DOCK);
  }

  refresh() {
    this.#behind = true;
    this.#inTurn(() => {});
  }

  // A move is for the game on show, but a letter that is typed ahead is for the game on its way.
  move(move) {
    const meant = (move.text && this.#awaitedDeal) || { id: this.state?.id };
    if (meant.typed) {
      meant.typed.push(move.text);
      this.#showAwaitedDeal();
    }
    this.#inTurn(async () => {
      if (meant.id && meant.id === this.state.id && !this.state.over) this.#show(await this.#post("moves", move));
    });
  }

  setSwitches(switches) {
    this.#keep({ switches: { ...this.#kept.switches, ...switches } });
    this.#inTurn(async () => this.#show(await this.#post("switches", { switches })));
  }

  // A hint waits for the moves before it, but no move waits for a hint.
  async hint() {
    this.view.dropChoice?.();
    await this.#queue;
    if (!this.state || this.state.over) return;
    const agent = this.adviser.value;
    if (!this.#behind) this.#complain("");
    this.#advise(`${agent} is thinking…`);
    const { signal } = this.#awaitedHint;
    try {
      const hint = await this.#post("hints", { agent }, signal);
      if (!signal.aborted) this.#advise(`${agent} would try “${hint.label}”.`, hint);
    } catch (refusal) {
      if (signal.aborted) return;
      this.#advise(refusal.status === 400 ? refusal.message : "");
      if (refusal.status !== 400) this.refresh();
    }
  }

  #advise(text, hint) {
    // A browser keeps only a few connections, and the moves need one too.
    this.#awaitedHint.abort();
    this.#awaitedHint = new AbortController();
    this.element.querySelectorAll(".hinted").forEach((marked) => marked.classList.remove("hinted"));
    write(this.find(".advice"), text);
    const hinted = ([, label]) => label === hint.label;
    const moves = (hint?.moves ?? []).toSorted((one, other) => hinted(other) - hinted(one));
    const rows = moves.slice(0, MOVES_LISTED).map(([, label, figures]) => {
      const told = Object.entries(figures).map(([name, value]) => `${name} ${value}`);
      return make("li", "", make("bdi", "", label), ` ${told.join(", ")}`);
    });
    if (hint) {
      const more = hint.fitting_count > hint.fitting.length ? ["…"] : [];
      const names = [...hint.fitting, ...more].join(", ") || "nothing on the list";
      rows.push(make("li", "still", `Still fitting${this.source} (${figure(hint.fitting_count)}): ${names}`));
    }
    this.find(".ranking").replaceChildren(...rows);
    this.view.showHint(hint);
    const take = this.find(".take-hint");
    take.hidden = !hint;
    if (!hint) return;
    take.onclick = () => this.move({ action: hint.parts });
    offerFocus(take);
  }

  #post(what, body, signal) {
    return request(`games/${this.state.id}/${what}`, body, signal);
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
    return this.#queue;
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
    this.find(".problem").hidden = !text;
    write(this.find(".problem"), text);
  }

  #choiceChanged() {
    this.#limitChoices();
    if (this.#awaitedDeal || !this.state || this.state.over || !this.view.begun(this.state)) {
      this.#newGame();
    } else {
      this.#markChoices(true);
    }
  }

  // One menu's value may settle another's, as an opponent that needs name questions does.
  #limitChoices() {
    for (const menu of this.#menus.values()) {
      for (const [name, limits] of Object.entries(menu.choice.limits)) {
        this.#menus.get(name).limit(limits[menu.value]);
      }
    }
  }

  #markChoices(pending) {
    setClasses(this.find(".new-game"), { primary: pending });
    write(this.find(".new-game"), pending ? "New game with these" : "New game");
  }

  #showChoices() {
    for (const [name, menu] of this.#menus) menu.value = this.#kept.choices?.[name];
    this.#limitChoices();
    this.#markChoices(false);
  }

  #explain(open) {
    const menus = [...this.#menus.values(), this.adviser];
    this.find(".about").replaceChildren(...menus.flatMap((menu) => menu.explanation()));
    this.find(".about").hidden = !open;
    this.find(".explain").setAttribute("aria-expanded", open);
  }

  // It takes the place of one that has not come yet, which may be waiting for a long search.
  #newGame() {
    this.#awaitedDeal?.request.abort();
    const deal = { request: new AbortController(), typed: [], id: null };
    this.#awaitedDeal = deal;
    this.#showAwaitedDeal();
    const dealt = this.#inTurn(async () => {
      try {
        await this.#deal(deal.request.signal);
        deal.id = this.state.id;
      } catch (error) {
        if (error.name !== "AbortError") throw error;
      }
    });
    dealt.then(() => {
      if (this.#awaitedDeal === deal) this.#awaitedDeal = null;
      this.#showAwaitedDeal();
    });
  }

  #cancelDeal() {
    this.#awaitedDeal?.request.abort();
    this.#showChoices();
  }

  #showAwaitedDeal() {
    this.find(".dealing").hidden = !this.#awaitedDeal;
    const typed = this.#awaitedDeal?.typed ?? [];
    write(this.find(".typed"), typed.length ? `Then you guess ${typed.join(", ")}.` : "");
  }

  async #deal(signal) {
    const choices = Object.fromEntries([...this.#menus].map(([name, menu]) => [name, menu.value]));
    const asked = { game: this.game, choices, switches: this.#kept.switches };
    const state = await request("games", asked, signal).catch((refusal) => {
      // The old game goes on, so the menus must not name an opponent that refused to play.
      if (this.state && !signal?.aborted) this.#showChoices();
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
      for (const [name, refusers] of Object.entries(found.menus)) this.#menus.get(name)?.withhold(refusers);
      this.adviser.withhold(found.menus.hints);
      this.adviser.value = found.menus.hints.includes(this.#kept.adviser) ? undefined : this.#kept.adviser;
      this.#explain(!this.find(".about").hidden);
      if (found.complete) return;
      await new Promise((resolve) => setTimeout(resolve, MS_BETWEEN_INQUIRIES));
    }
  }

  // Names the list that the game was dealt from, where it has one.
  get source() {
    const words = this.#kept.choices?.words;
    return words ? ` in “${words}”` : "";
  }

  get #kept() {
    return JSON.parse(sessionStorage.getItem(this.game)) ?? {};
  }

  #keep(changes) {
    sessionStorage.setItem(this.game, JSON.stringify({ ...this.#kept, ...changes }));
  }

  #show(state) {
    const before = this.state?.id === state.id ? this.state : null;
    this.state = state;
    this.view.element.hidden = false;
    setClasses(this.view.element, { over: state.over, won: state.won });
    setClasses(this.find(".dock"), { lost: state.over && !state.won, won: state.won });
    write(this.find(".dock .verdict"), state.verdict ?? "");
    this.view.show(state, before);
    if (before?.position !== state.position) this.#advise("");
    if (!before) this.#withholdRefusers(state.id);
    const again = this.find(".dock .again");
    again.hidden = !state.over;
    this.find(".ask-hint").ariaDisabled = state.over;
    if (state.over && before && !before.over) {
      again.ariaDisabled = "true";
      setTimeout(() => (again.ariaDisabled = "false"), MS_TO_SEE_THE_RESULT);
      offerFocus(again);
    }
  }
}
