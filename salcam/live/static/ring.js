// The keyboard's pointer. It is the gaze where that is used, or else the magnifier's place, or else
// a ring that starts from the centre.

import { byId } from "./dom.js";
import { CENTRE, moved } from "./places.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const [STEP, FINE_STEP] = [0.04, 0.01]; // of the frame
const PAN = 2.5; // a magnified window moves by this many steps of its own width

export class Ring {
  #gaze;
  #magnifier;
  #own = CENTRE;
  #keyed = false; // whether the picture was last used by keyboard

  /** `choose(place, part)` is called for Enter and Delete. */
  constructor(gaze, magnifier, choose) {
    [this.#gaze, this.#magnifier] = [gaze, magnifier];
    const picture = byId("panels");
    picture.onkeydown = (event) => {
      const { key, shiftKey } = event;
      if (event.altKey || event.ctrlKey || event.metaKey) return;
      if (key in ARROWS) {
        const step = (shiftKey ? FINE_STEP : STEP) * (magnifier.window ? PAN / magnifier.magnification : 1);
        this.#put(moved(this.place, ARROWS[key].map((sign) => sign * step)));
      } else if (key === "Home") this.#put(CENTRE);
      else if (key === "Enter") choose(this.place, shiftKey ? "add" : undefined);
      else if (key === "Delete" || key === "Backspace") choose(this.place, "remove");
      else return;
      this.#keyed = true;
      event.preventDefault();
    };
    picture.onkeyup = ({ key }) => {
      if (key === "Tab") this.#keyed = true;
    };
    picture.onblur = () => ([this.#own, this.#keyed] = [CENTRE, false]);
    picture.addEventListener("pointerdown", picture.onblur);
  }

  get place() {
    if (this.#gaze.used) return this.#gaze.place;
    return this.#magnifier.window ? this.#magnifier.place : this.#own;
  }

  get visible() {
    return this.#gaze.used || this.#keyed;
  }

  #put(place) {
    this.#own = place;
    this.#gaze.put(place);
    if (this.#magnifier.window) this.#magnifier.put(place);
  }
}
