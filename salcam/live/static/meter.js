// The status line's figures, over the pictures drawn lately, and its refiner.

import { byId, onChange, write } from "./dom.js";

const WINDOW_S = 2;
let recent = [];

/** Note that `picture` was drawn at `now`, on the server's clock. */
export function count(picture, now) {
  const delay = now - picture.takenAt;
  recent = [...recent.filter((each) => each.now > now - WINDOW_S), { now, delay, age: picture.keyframeAge }];
  // For benchmarks and for curious users, who can listen for this in the console.
  document.dispatchEvent(new CustomEvent("salcam:drawn", { detail: { delayMs: 1000 * delay } }));
}

export function showFigures(live) {
  const shown = live && recent.length > 1;
  const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];
  const duration = (seconds) => (seconds < 1 ? `${Math.round(1000 * seconds)} ms` : `${seconds.toFixed(1)} s`);
  const ages = recent.map((each) => each.age).filter((age) => age !== null);
  write(byId("rate"), shown ? `${Math.round((recent.length - 1) / (recent.at(-1).now - recent[0].now))} fps` : "–");
  write(byId("delay"), shown ? duration(median(recent.map((each) => each.delay))) : "–");
  write(byId("keyframe"), shown && ages.length ? duration(median(ages)) : "–");
}

export const showRefiner = onChange((refiner) => {
  const name = refiner?.name === "none" ? "none" : `${refiner?.name} on ${refiner?.device}`;
  write(byId("refiner"), !refiner ? "–" : refiner.error ? `${name}, failing` : name);
  write(byId("refiner-fault"), refiner?.error ?? "");
});
