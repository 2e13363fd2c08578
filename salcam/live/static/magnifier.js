// Magnifies the highlight and moves about in it, by changing the magnifier's settings.

import { CENTRE, isMagnified, moved, toFrame, widthOf } from "./places.js";
import { panels } from "./stage.js";

const STEPS = [1, 1.5, 2, 3, 4, 6, 8];

export class Magnifier {
  #controls;

  constructor(controls) {
    this.#controls = controls;
  }

  /** The part of the frame that is magnified, if any is. */
  get window() {
    return panels.find(isMagnified)?.window;
  }

  /** The place that it is on. By hand, that can be nearer the frame's edge than the window's middle. */
  get place() {
    const { values } = this.#controls;
    if (values["view.magnifier"] === "hand") return [values["view.centre_x"], values["view.centre_y"]];
    return toFrame(this.window, CENTRE);
  }

  /** As last asked for: the picture that shows it may still be on its way. */
  get magnification() {
    const { values } = this.#controls;
    if (values["view.magnifier"] !== "fit") return values["view.magnification"];
    return this.window ? Math.round(4 / widthOf(this.window)) / 4 : 1;
  }

  /** Go one step up or down, in the highlight. */
  step(up) {
    const now = this.magnification;
    const next = up ? STEPS.find((each) => each > now) : STEPS.findLast((each) => each < now);
    const others = {};
    if (this.#controls.values["view.magnifier"] === "fit") others["view.magnifier"] = "follow";
    if (!panels.some(({ name }) => name === "highlight")) others["view.name"] = "highlight";
    this.#controls.announce("view.magnification", next ?? now, others);
  }

  /** Take the magnifier in hand, and put it on a place. */
  put([x, y]) {
    this.#controls.set({
      "view.centre_x": +x.toFixed(4),
      "view.centre_y": +y.toFixed(4),
      "view.magnifier": "hand",
      "view.magnification": this.magnification,
    });
  }

  /** What lay at `from` when the magnifier showed `window` comes to lie at `to`. */
  drag(window, from, to) {
    this.put(moved(toFrame(window, CENTRE), [from[0] - to[0], from[1] - to[1]]));
  }
}
