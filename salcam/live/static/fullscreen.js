// Gives the picture the whole window and, where the browser allows it, the whole screen.

import { byId } from "./dom.js";

const TOOLS_MS = 4000;
const root = document.documentElement;
let timer;

export const isFull = () => root.classList.contains("full");

export function setFull(on) {
  if (on === isFull()) return;
  root.classList.toggle("full", on);
  byId(on ? "panels" : "full-screen").focus();
  wakeTools();
  if (on) askForScreen();
  else if (document.fullscreenElement) document.exitFullscreen();
}

/** An iPhone has no such call, and any browser refuses it until the user has touched the page. */
const askForScreen = () => root.requestFullscreen?.().catch(() => {});

function wakeTools() {
  byId("tools").classList.remove("resting");
  clearTimeout(timer);
  timer = setTimeout(() => byId("tools").classList.add("resting"), TOOLS_MS);
}

document.onfullscreenchange = () => document.fullscreenElement || setFull(false);
document.addEventListener("keydown", ({ key }) => key === "Escape" && setFull(false));
byId("stage").onpointermove = ({ pointerType }) => pointerType === "mouse" && wakeTools();
byId("stage").onclick = () => {
  wakeTools();
  if (isFull() && !document.fullscreenElement) askForScreen();
};
