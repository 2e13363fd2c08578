// The switches and folds that are this browser's own, kept over a reload.

import { byId } from "./dom.js";

export function remember(...ids) {
  for (const element of ids.map(byId)) {
    const [property, event] = element.tagName === "DETAILS" ? ["open", "toggle"] : ["checked", "change"];
    const key = `salcam:${element.id}`;
    try {
      element[property] = JSON.parse(localStorage.getItem(key)) ?? element[property];
      element.addEventListener(event, () => localStorage.setItem(key, element[property]));
    } catch {
      // The browser is set to store nothing.
    }
  }
}
