// Draws a game of Guess Who: the cards, the questions and the opponent's progress.

import { bar, button, figure, fromTemplate, make, setClasses, write } from "/static/dom.js";

export class View {
  questions = [];
  #chosen = null;
  // The traits of the compound question that is being put together.
  #picked = [];

  constructor(table) {
    this.table = table;
    this.element = fromTemplate(`view-${table.game}`);
    this.find = (selector) => this.element.querySelector(selector) ?? table.find(selector);
    table.find(".news").append(this.find(".told"));
    this.characters = table.menu.characters;
    this.cards = this.characters.map((character, row) => this.#card(character, row));
    this.find(".cards").append(...this.cards);
    this.find(".rival-cards").append(...this.characters.map(() => make("i")));
    this.find(".name-it").addEventListener("click", () => {
      table.move({ action: table.state.first_naming + this.#chosen });
    });
    this.find(".ask-it").addEventListener("click", () => table.move({ action: this.#picked }));
    const words = this.characters.flatMap(({ name }) => name.split(/[\s-]/));
    this.find(".cards").style.setProperty("--letters", Math.max(...words.map((word) => word.length)));
  }

  begun(state) {
    return state.turns.some((turn) => turn.mine);
  }

  showHint(hint) {
    if (!hint) return;
    const named = hint.parts[0] - this.table.state.first_naming;
    const marked = named >= 0 ? [this.cards[named]] : hint.parts.map((action) => this.questions[action]);
    marked.forEach((element) => element.classList.add("hinted"));
    if (named < 0) this.#preview(...hint.parts);
  }

  dropChoice() {
    if (this.table.state) this.#choose(null, []);
  }

  show(state, before) {
    if (!before) {
      this.questions = state.questions.map((_, action) => this.#question(action));
      this.find(".questions").replaceChildren(...this.questions);
    }
    const questionsTop = () => this.find(".asking").getBoundingClientRect().top;
    const topBefore = questionsTop();
    this.#showCards(state);
    state.questions.forEach((question, action) => this.#showQuestion(state, question, action));
    if (before?.position !== state.position) this.dropChoice();
    this.#showRival(state.opponent);
    this.#showTurns(state);
    // On a narrow screen the cards shrink, and the questions must stay under the finger.
    if (before && topBefore < innerHeight) scrollBy(0, questionsTop() - topBefore);
  }

  #showCards(state) {
    const standing = new Set(state.standing);
    this.cards.forEach((card, row) => {
      const down = !standing.has(row);
      setClasses(card, { down, sought: row === state.sought });
      card.setAttribute("aria-label", this.characters[row].name + (down ? ", turned down" : ""));
    });
  }

  #card(character, row) {
    const face = make("img");
    Object.assign(face, { alt: "", loading: "lazy", src: character.portrait });
    const name = make("bdi", "name", character.name);
    const flap = make("span", "flap", make("span", "front", face, name), make("span", "back"));
    const card = button("card", () => this.#choose(row === this.#chosen ? null : row, []), flap);
    card.style.setProperty("--place", row / this.characters.length);
    card.title = character.name;
    return card;
  }

  #question(action) {
    const element = button("question", () => this.#press(action));
    element.addEventListener("pointerenter", (event) => {
      if (event.pointerType !== "touch") this.#preview(action);
    });
    element.addEventListener("focus", () => element.matches(":focus-visible") && this.#preview(action));
    element.addEventListener("pointerleave", () => this.#preview());
    element.addEventListener("blur", () => this.#preview());
    return element;
  }

  #showQuestion(state, { label, yes, answer }, action) {
    const element = this.questions[action];
    const no = state.standing.length - yes.length;
    const asked = answer !== null;
    const outcome = asked ? (answer ? "yes" : "no") : `${yes.length} / ${no}`;
    const parts = [make("bdi", "label", label), bar(yes.length / state.standing.length)];
    element.replaceChildren(...parts, make("span", "split", outcome));
    setClasses(element, { asked, useless: !asked && !(yes.length && no) });
    element.setAttribute("aria-disabled", (asked && !this.#joins(action)) || state.over);
    element.setAttribute("aria-label", `${label}: ${asked ? outcome : `${yes.length} yes, ${no} no`}`);
  }

  #joins(action) {
    return this.table.state.combine > 1 && action < this.table.state.traits;
  }

  #press(action) {
    const { state } = this.table;
    if (this.questions[action].ariaDisabled === "true") return;
    if (!this.#joins(action)) return this.table.move({ action });
    const others = this.#picked.filter((one) => one !== action);
    this.#choose(null, this.#picked.includes(action) ? others : [...others, action].slice(-state.combine));
  }

  // A card or some traits, never both, as the dock has room for one button.
  #choose(row, traits) {
    this.#showChosen(row);
    this.#showPicked(traits);
  }

  #showPicked(traits) {
    const { state } = this.table;
    this.#picked = traits;
    this.questions.forEach((question, action) => {
      question.ariaPressed = this.#joins(action) ? traits.includes(action) : null;
    });
    const yes = this.#answeringYes(traits).size;
    const words = traits.map((trait) => state.questions[trait].label).join(" or ");
    const split = `${yes} yes, ${state.standing.length - yes} no`;
    if (traits.length) write(this.find(".traits"), `“${words}?” ${split}`);
    this.find(".ask-it").hidden = !traits.length;
    this.#preview();
  }

  #answeringYes(actions) {
    return new Set(actions.flatMap((action) => this.table.state.questions[action].yes));
  }

  #preview(...pointed) {
    const { state } = this.table;
    const fresh = !state.over && pointed.some((action) => state.questions[action].answer === null);
    const actions = this.#picked.length ? this.#picked : fresh ? pointed : [];
    const yes = this.#answeringYes(actions);
    this.cards.forEach((card, row) => {
      setClasses(card, { "would-yes": yes.has(row), "would-no": actions.length && !yes.has(row) });
    });
  }

  #showChosen(row) {
    const { state } = this.table;
    const character = this.characters[row];
    this.#chosen = row;
    this.cards.forEach((card, one) => card.setAttribute("aria-pressed", one === row));
    const naming = state.official && !state.over;
    const traits = character && `${character.name}: ${character.traits.join(", ") || "no traits"}`;
    const out = character && naming && !state.standing.includes(row);
    const warning = out ? `Your answers rule ${character.name} out, so naming them loses. ` : "";
    write(this.find(".traits"), warning + (traits ?? ""));
    setClasses(this.find(".traits"), { warning: out });
    const nameIt = this.find(".name-it");
    nameIt.hidden = !(character && naming);
    setClasses(nameIt, { primary: !out });
    write(nameIt, out ? "Name anyway" : "Name this one");
  }

  #showRival(opponent) {
    this.find(".rival").hidden = !opponent;
    if (!opponent) return;
    const own = this.characters[opponent.seeks];
    const standing = new Set(opponent.standing);
    this.find(".own-face").src = own.portrait;
    write(this.find(".own-name"), own.name);
    write(this.find(".rival-count"), figure(standing.size));
    [...this.find(".rival-cards").children].forEach((card, row) => {
      setClasses(card, { down: !standing.has(row), own: row === opponent.seeks });
    });
  }

  #showTurns(state) {
    const rows = state.turns.map(({ mine, told }) =>
      make("li", mine ? "mine" : "", make("b", "", mine ? "You" : "Opponent"), make("bdi", "", told)),
    );
    this.find(".turns").replaceChildren(...rows);
    this.find(".record").hidden = !rows.length;
    const goal = state.official
      ? "Name the hidden character. A wrong name loses."
      : `Be ${state.opponent ? "the first" : "quick"} to get down to one card.`;
    const last = state.turns.at(-1);
    write(this.find(".answer"), state.turns.findLast((turn) => turn.mine)?.told ?? goal);
    const asking = state.combine > 1 ? `up to ${state.combine} traits` : "a question";
    const idle = last ? "" : `Pick ${asking}, or a card to ${state.official ? "name it" : "read its traits"}.`;
    write(this.find(".aside"), last && !last.mine ? `Opponent: ${last.told}` : idle);
  }
}
