// Joins the page's parts: what the server says is shown, and what the user does is sent.

import { caption } from "./captions.js";
import { Choosing } from "./choosing.js";
import { Controls } from "./controls.js";
import { byId, make, onChange, write } from "./dom.js";
import { usesGaze } from "./fields.js";
import { isFull, setFull } from "./fullscreen.js";
import { Gaze } from "./gaze.js";
import { hint } from "./hint.js";
import { Link, route } from "./link.js";
import { Magnifier } from "./magnifier.js";
import { count, showFigures, showRefiner } from "./meter.js";
import { followPointer } from "./pointer.js";
import { remember } from "./preferences.js";
import { Recordings } from "./recordings.js";
import { Ring } from "./ring.js";
import { listenForShortcuts } from "./shortcuts.js";
import { Sources } from "./sources.js";
import { draw } from "./stage.js";
import { showVeil, whyNotLive } from "./veil.js";

const NO_SNAPSHOT = "There is no live picture to save.";

let status = null; // the server's latest
let staleAt = 0; // when the picture shown stops being live, on the server's clock
let frozen = false;

remember("cue-wanted", "shortcuts-wanted", "more-view", "research");
const schema = await (await fetch(route("schema"))).json();
const link = new Link(onAnswer);
const controls = new Controls(schema, (set) => link.change({ set }));
const sources = new Sources(link, () => (staleAt = 0));
const gaze = new Gaze((place) => link.change({ gaze: place }));
const magnifier = new Magnifier(controls);
const choosing = new Choosing((request) => link.send(request));
const ring = new Ring(gaze, magnifier, (place, part) => choosing.choose(place, part));
const recordings = new Recordings((record) => {
  notify("");
  link.change({ record });
});

const notify = (message) => write(byId("notice"), message);
/** A notice is about the state in which it came, so it goes when that state does. */
const dropNotices = onChange(() => {
  notify("");
  controls.dropRefusal();
});
const onRecording = onChange((on) => on && notify(""));
const onSource = onChange(() => (staleAt = 0));

async function onAnswer(answer, jpeg) {
  const { picture, notice, noticeTopic } = (status = answer);
  if (link.current) {
    controls.show(status.settings);
    sources.show(status.sources, status.source);
    gaze.show(status.gaze, usesGaze(status.settings));
    showFrozen((frozen = status.frozen));
  }
  choosing.show(status.choice, status.refiner?.name !== "none", gaze.used, byId("cue-wanted").checked);
  onSource(status.source);
  dropNotices(status.run.id, status.source);
  onRecording(Boolean(status.recording));
  if (noticeTopic === "settings") controls.refuse(notice);
  else if (notice) (noticeTopic === "choice" ? hint : notify)(notice);
  write(byId("source-warning"), status.warning ?? "");
  if (picture) {
    await draw(jpeg, picture.panels, (panel) => caption(panel, picture, controls.fields), ring.visible ? ring.place : null);
    staleAt = picture.staleAt;
    count(picture, link.serverTime());
  }
  showState();
}

function showState() {
  const reason = whyNotLive(link, status, staleAt);
  const live = !reason;
  showVeil(...(reason ?? ["live"]));
  write(byId("lamp"), !live ? "Not live" : frozen ? "Frozen" : "Live");
  if (live && byId("notice").textContent === NO_SNAPSHOT) notify("");
  write(byId("cue"), live && byId("cue-wanted").checked ? status.cue : "");
  if (!status) return live;
  showRefiner(status.refiner);
  if (!link.answered) recordings.show(null, []);
  else if (link.current) recordings.show(status.recording, status.recordings);
  sources.supply(link.answered && status.upload && status.source);
  return live;
}

const showFrozen = onChange((on) => {
  for (const button of document.querySelectorAll("[data-action=freeze]")) button.ariaPressed = on;
  write(byId("frozen"), on ? "Frozen" : "");
  sources.freeze(on);
});

let wasBuilding = false; // a build that ends within a tick is not worth a mention
setInterval(() => {
  showFigures(showState());
  byId("building").hidden = !(wasBuilding && status?.building);
  wasBuilding = status?.building;
}, 250);
document.addEventListener("visibilitychange", showState);

/** What the buttons with a data-action, and the shortcuts, do. */
const actions = {
  fullScreen: () => setFull(!isFull()),
  freeze: () => link.change({ freeze: (frozen = !frozen) }),
  magnify: () => magnifier.step(true),
  shrink: () => magnifier.step(false),
  nextView: () => controls.cycle("view.name"),
  nextMagnifier: () => controls.cycle("view.magnifier"),
  nextColours: () => controls.cycle("view.colours"),
  dim: () => controls.cycle("view.strength", 0.25),
  lift: () => controls.cycle("view.lift", 0.25),
  words: () => {
    byId("cue-wanted").click();
    hint(byId("cue-wanted").checked ? "Words on" : "Words off");
  },
  chooseHere: () => choosing.choose(ring.place),
  choose: () => choosing.choose(ring.place, null),
  add: () => choosing.choose(ring.place, "add"),
  remove: () => choosing.choose(ring.place, "remove"),
  next: () => choosing.ask("next"),
  previous: () => choosing.ask("previous"),
  release: () => choosing.ask("release"),
  holdGaze: () => gaze.toggleHold(),
};
for (const button of document.querySelectorAll("[data-action]")) button.onclick = actions[button.dataset.action];
listenForShortcuts(actions);
followPointer({ gaze, magnifier, choosing });

const download = (name) => make("a", { href: route(name), download: "" }).click();
byId("snapshot").onclick = () => (showState() ? download("snapshot") : notify(NO_SNAPSHOT));
byId("save").onclick = () => download("settings");

// A phone that comes by the QR code is held as a viewfinder.
if (location.protocol === "https:" && matchMedia("(pointer: coarse)").matches) setFull(true);
