// Where the wearer looks. The pointer leads the gaze, which stays where the pointer last rested.

import { byId } from "./dom.js";
import { hint } from "./hint.js";
import { CENTRE, clamp } from "./places.js";

const REST_MS = 300;
const REST_SHARE = 0.02; // a pointer that stays within this much of the picture is resting

export class Gaze {
  place = CENTRE;
  #send;
  #sliders = [byId("gaze-x"), byId("gaze-y")];
  #hover = null; // where the gaze last rested, and where and when the pointer last made a move

  constructor(send) {
    this.#send = send;
    const [x, y] = this.#sliders;
    byId("gaze").oninput = ({ target }) => {
      if (target === x) this.put([x.value / 100, this.place[1]]);
      if (target === y) this.put([this.place[0], 1 - y.value / 100]);
    };
  }

  get used() {
    return !byId("gaze").hidden;
  }

  show(place, used) {
    byId("gaze").hidden = !used;
    this.place = place;
    this.#sliders[0].value = 100 * place[0];
    this.#sliders[1].value = 100 * (1 - place[1]); // so that the Up key looks up
  }

  put(place) {
    this.#hover = null;
    if (!this.used) return;
    this.show(clamp(place), true);
    this.#send(this.place);
  }

  hover(place) {
    if (!this.used || byId("gaze-held").checked) return;
    const hover = { at: place, since: performance.now(), ...this.#hover, rest: this.#rest() };
    if (Math.hypot(place[0] - hover.at[0], place[1] - hover.at[1]) > REST_SHARE) {
      Object.assign(hover, { at: place, since: performance.now() });
    }
    this.put(place);
    this.#hover = hover;
  }

  /** The pointer has left the picture, so its last stretch was only its way out. */
  leave() {
    if (this.#hover) this.put(this.#rest());
  }

  #rest() {
    return !this.#hover || performance.now() - this.#hover.since > REST_MS ? this.place : this.#hover.rest;
  }

  toggleHold() {
    if (!this.used) return;
    this.#hover = null;
    byId("gaze-held").click();
    hint(byId("gaze-held").checked ? "Gaze held" : "Gaze follows the pointer");
  }
}
