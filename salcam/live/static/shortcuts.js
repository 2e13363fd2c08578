// Single-key shortcuts, which the user can turn off, and their list.

import { byId, make } from "./dom.js";

const SHORTCUTS = [
  ["V", "nextView", "Next view"],
  ["F", "fullScreen", "Full screen"],
  ["P", "freeze", "Freeze, or play on"],
  ["+", "magnify", "Magnify more"],
  ["-", "shrink", "Magnify less"],
  ["M", "nextMagnifier", "Magnifier by hand, or following"],
  ["D", "dim", "Background dimming"],
  ["L", "lift", "Contrast lift"],
  ["R", "nextColours", "Reading colours"],
  ["W", "words", "Say where the object is"],
  ["C", "choose", "Choose at the centre or the gaze"],
  ["A", "add", "Add the part there"],
  ["T", "remove", "Take the part there away"],
  ["N", "next", "Next object"],
  ["B", "previous", "Back one object"],
  ["X", "release", "Let go"],
  ["G", "holdGaze", "Hold the gaze"],
];
const TAKES_LETTERS = "select, [type=number], [type=text]";

export function listenForShortcuts(actions) {
  byId("shortcuts").append(...SHORTCUTS.flatMap(([key, , what]) => [make("dt", {}, key), make("dd", {}, what)]));
  document.addEventListener("keydown", (event) => {
    const pressed = event.key === "=" ? "+" : event.key?.toUpperCase(); // most keyboards have + over =
    const [, action] = SHORTCUTS.find(([key]) => key === pressed) ?? [];
    const meantForOthers = event.ctrlKey || event.metaKey || event.altKey || event.target.matches(TAKES_LETTERS);
    if (!action || meantForOthers || !byId("shortcuts-wanted").checked) return;
    event.preventDefault();
    if (!event.repeat) actions[action]();
    // The arrow keys are wanted next, to move about.
    if (["freeze", "magnify"].includes(action)) byId("panels").focus({ preventScroll: true });
  });
}
