// Steps through a finished game, lingering on the guesses at which the cheater swapped.

import { write } from "/static/dom.js";

const MS_FOR_A_SWAP = 2600;
const MS_FOR_THE_TRUTH = 800;

export class Replay {
  step = 0;
  #turns = [];
  #timer = null;

  constructor(element, draw) {
    this.element = element;
    this.draw = draw;
    this.button = element.querySelector(".replay-button");
    this.slider = element.querySelector(".replay-position");
    this.button.addEventListener("click", () => (this.#timer ? this.#pause() : this.#play()));
    this.slider.addEventListener("input", () => this.jumpTo(this.slider.valueAsNumber));
  }

  show(state, before) {
    if (state.over && before?.over) return;
    this.element.hidden = !state.over;
    this.#turns = state.turns;
    this.slider.max = this.#last;
    this.#pause();
    this.#mark(this.#last);
  }

  jumpTo(step) {
    this.#pause();
    this.#mark(step);
    this.draw(step);
  }

  get #last() {
    return this.#turns.length - 1;
  }

  #mark(step) {
    this.step = this.slider.value = step;
    write(this.element.querySelector(".replay-step"), `${step} of ${this.#last}`);
  }

  #play() {
    this.jumpTo(this.step === this.#last ? 0 : this.step + 1);
    if (this.step === this.#last) return;
    const lingering = this.#turns[this.step].given_up;
    this.#timer = setTimeout(() => this.#play(), lingering ? MS_FOR_A_SWAP : MS_FOR_THE_TRUTH);
    write(this.button, "Pause");
  }

  #pause() {
    clearTimeout(this.#timer);
    this.#timer = null;
    write(this.button, "Replay the swaps");
  }
}
