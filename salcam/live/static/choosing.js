// Asks the server to follow an object, and says how that is going.

import { byId, onChange, write } from "./dom.js";
import { hint } from "./hint.js";
import { isInside } from "./places.js";

const STATES = {
  none: "",
  choosing: "Choosing…",
  following: "Following",
  lost: "Chosen object lost",
  found: "Found again",
};

export class Choosing {
  #send;
  #state = "none";

  constructor(send) {
    this.#send = send;
  }

  /** Without a `part`, the page's own switch says what the point does. */
  choose(place, part = byId("part").querySelector(":checked").value || null) {
    if (isInside(place)) this.#send({ choose: place, part });
  }

  /** "next", "previous" or "release". */
  ask(request) {
    this.#send({ choose: request });
  }

  refusePercept() {
    hint("Choose in the camera’s picture, not in the implant’s.");
  }

  show = onChange((choice, possible, atGaze, wordsOn) => {
    // Also for a new source, another page's doing, or a restart.
    if (choice === "none" && this.#state !== "none") {
      hint("Let go: showing what stands out");
      byId("part").querySelector("input").checked = true;
    }
    const badge = byId("choice");
    this.#state = badge.dataset.state = choice;
    badge.ariaLive = wordsOn ? "off" : "polite"; // the words say it too
    write(badge, STATES[choice]);
    write(byId("choose"), atGaze ? "At gaze" : "At centre");
    byId("part").hidden = choice === "none";
    byId("choosing").disabled = !possible;
    byId("no-choosing").hidden = possible;
  });
}
