// Joins the page's parts: what the server says is shown, and what the user does is sent.

import { Capture } from "./capture.js";
import { Controls } from "./controls.js";
import { byId, make, onChange, write } from "./dom.js";
import { Link, route } from "./link.js";
import { count, showFigures } from "./meter.js";
import { Recordings } from "./recordings.js";
import { draw, onPointer } from "./stage.js";
import { captions } from "./words.js";

const NO_SNAPSHOT = "There is no live picture to save.";

let status = null; // the server's latest
let staleAt = 0; // when the picture shown stops being live, on the server's clock
let shownSource = null;
let wasRecording = false;

const schema = await (await fetch(route("schema"))).json();
const controls = new Controls(schema, (set) => {
  notify("");
  showSettings.forget(); // so that a refused value is put back
  link.change({ set });
});
const link = new Link(onAnswer);
const capture = new Capture(link);
const recordings = new Recordings((record) => {
  notify("");
  link.change({ record });
});

const notify = (message) => write(byId("notice"), message);
/** A notice is about the state in which it came, so it goes when that state does. */
const dropNotice = onChange(() => notify(""));

async function onAnswer(answer, jpeg) {
  const { picture, settings } = (status = answer);
  if (link.current) {
    showSettings(settings);
    showSources(status.sources, status.source);
  }
  if (status.source !== shownSource) [shownSource, staleAt] = [status.source, 0];
  dropNotice(status.run.id, status.source);
  if (status.recording && !wasRecording) notify("");
  wasRecording = Boolean(status.recording);
  if (status.notice) notify(status.notice);
  write(byId("source-warning"), status.warning ?? "");
  if (picture) {
    const [device] = controls.device(settings["implant.name"]);
    const gaze = settings["stimulation.framing"] === "gaze" ? status.gaze : null;
    await draw(jpeg, picture, captions(picture.view, device, settings["stimulation.send"]), gaze);
    staleAt = picture.staleAt;
    count(picture, link.serverTime());
  }
  showState();
}

/** Why the picture is not live, as a state, a title and an explanation; null if it is. */
function whyNotLive() {
  if (!status) return ["waiting", "Connecting…", ""];
  if (link.refused) return ["fault", "This address has expired", "salcam was started again with a new token. Open the address that it printed."];
  if (!link.answered) return ["fault", "salcam has stopped", "Start `salcam live` again, and this page will carry on."];
  if (status.fault) return ["fault", "No picture", status.fault];
  if (status.preparing) return ["waiting", "Preparing…", status.preparing];
  if (link.serverTime() < staleAt) return null;
  if (staleAt) return ["fault", "Not live", "No new picture is arriving."];
  return ["waiting", "Waiting for the picture…", status.upload && status.source === "browser" ? "If the browser asks for the camera, allow it." : ""];
}

function showState() {
  const [state, title, explanation] = whyNotLive() ?? ["live", "", ""];
  const live = state === "live";
  showVeil(state, title, explanation);
  if (live && byId("notice").textContent === NO_SNAPSHOT) notify("");
  write(byId("cue"), live && byId("cue-wanted").checked ? status.cue : "");
  if (!status) return live;
  showRefiner(status.refiner);
  if (!link.answered) recordings.show(null, []);
  else if (link.current) recordings.show(status.recording, status.recordings);
  supplyFrames(link.answered && status.upload && status.source);
  return live;
}

const showSettings = onChange((settings) => controls.show(settings));

const showSources = onChange((sources, source) => {
  showSourceList(sources);
  byId("source").value = source;
  byId("file-field").hidden = source !== "browser-file";
});
const showSourceList = onChange((sources) =>
  byId("source").replaceChildren(...sources.map(([id, label]) => new Option(label, id))),
);

const showVeil = onChange((state, title, explanation) => {
  byId("stage").dataset.state = state;
  write(byId("veil").firstChild, title);
  const parts = explanation.split("`").map((part, i) => (i % 2 ? make("code", {}, part) : part));
  byId("veil").lastChild.replaceChildren(...parts);
  write(byId("lamp"), state === "live" ? "Live" : "Not live");
});

const showRefiner = onChange((refiner) => {
  const name = refiner?.name === "none" ? "none" : `${refiner?.name} on ${refiner?.device}`;
  write(byId("refiner"), !refiner ? "–" : refiner.error ? `${name}, failing` : name);
  write(byId("refiner-fault"), refiner?.error ?? "");
});

/** Turn this browser's camera or file on or off, as the server asks. */
const supplyFrames = onChange((source) => {
  if (source === "browser") capture.useCamera();
  else if (source === "browser-file") capture.useFile(byId("file").files[0]);
  else capture.stop();
});

setInterval(() => {
  showFigures(showState());
  byId("building").hidden = !status?.building;
}, 250);
document.addEventListener("visibilitychange", showState);

byId("source").onfocus = byId("source").onpointerdown = () => link.send({ list_sources: true });
byId("source").onchange = () => {
  showSources.forget();
  link.change({ source: byId("source").value });
};
byId("file").onchange = () => {
  link.hasFile = byId("file").files.length > 0;
  staleAt = 0;
  supplyFrames.forget();
  link.change({ source: "browser-file" });
};

const gazeSliders = [byId("gaze-x"), byId("gaze-y")];
byId("gaze").oninput = () => link.send({ gaze: gazeSliders.map((slider) => slider.value / 100) });
onPointer((gaze) => {
  if (byId("gaze").hidden) return;
  gazeSliders.forEach((slider, axis) => (slider.value = 100 * gaze[axis]));
  link.send({ gaze });
});

const download = (name) => Object.assign(document.createElement("a"), { href: route(name), download: "" }).click();
byId("snapshot").onclick = () => (whyNotLive() ? notify(NO_SNAPSHOT) : download("snapshot"));
byId("save").onclick = () => download("settings");

byId("full-screen").hidden = !document.fullscreenEnabled;
byId("full-screen").onclick = () =>
  document.fullscreenElement ? document.exitFullscreen() : byId("viewer").requestFullscreen();
document.onfullscreenchange = () =>
  write(byId("full-screen").lastElementChild, document.fullscreenElement ? "Leave full screen" : "Full screen");
