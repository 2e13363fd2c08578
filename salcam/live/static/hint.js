// A few words over the picture, which go by themselves.

import { byId, write } from "./dom.js";

const [LEAST_MS, MS_PER_LETTER] = [1500, 80];
let timer;

export function hint(text) {
  write(byId("hint"), text);
  clearTimeout(timer);
  timer = setTimeout(() => write(byId("hint"), ""), LEAST_MS + MS_PER_LETTER * text.length);
}
