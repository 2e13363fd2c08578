// The Record button, its clock, and the list of this run's recordings.

import { byId, make, onChange, write } from "./dom.js";
import { route } from "./link.js";

const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

export class Recordings {
  #button = byId("record");

  /** `record(on)` asks the server to start or stop. */
  constructor(record) {
    this.#button.onclick = ({ detail: clicks }) => {
      if (clicks > 1) return; // a double click's second half would undo its first
      const on = !this.#button.classList.contains("on");
      this.#showButton(on); // at once, so that the next click does the opposite
      record(on);
    };
  }

  /** `running` is null, or how much is recorded so far and whether pictures have stopped. */
  show(running, finished) {
    this.#showButton(running !== null);
    const state = running?.paused ? "No picture: recording paused at" : "Recording";
    write(byId("recording"), running ? `${state} ${clock(running.seconds)}` : "");
    showList(finished);
  }

  #showButton(on) {
    this.#button.classList.toggle("on", on);
    this.#button.ariaLabel = on ? "Stop recording" : null;
    write(this.#button.lastElementChild, on ? "Stop" : "Record");
  }
}

const showList = onChange((recordings) => {
  const items = recordings.map(({ name, seconds, cutShort }) => {
    const text = "Download the recording";
    const link = make("a", { href: route(`recording/${name}`), download: "", ariaLabel: `${text} ${name}` }, text);
    return make("li", {}, link, make("small", {}, `${name}, ${seconds.toFixed(1)} s${cutShort ? ", cut short" : ""}`));
  });
  byId("recordings").replaceChildren(...items.reverse());
  byId("recordings").hidden = !items.length;
});
