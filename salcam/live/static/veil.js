// Covers a picture that is not live, and says why.

import { byId, make, onChange, write } from "./dom.js";
import { route } from "./link.js";

const SCAN =
  "Scan this code with a phone on the same network. It will warn of an unknown certificate: " +
  "go on to the page, and allow the camera.";

/** A state, a title, an explanation and whether to show the QR code; null if the picture is live. */
export function whyNotLive(link, status, staleAt) {
  if (!status) return ["waiting", "Connecting…", ""];
  if (link.refused) return ["fault", "This address has expired", "salcam was started again with a new token. Open the address that it printed."];
  if (!link.answered) {
    const next = location.search ? "open the new address that it prints" : "this page will carry on";
    return ["fault", "salcam has stopped", `Start \`salcam live\` again, and ${next}.`];
  }
  const fresh = link.serverTime() < staleAt;
  if (status.frozen && fresh) return null;
  if (status.source === "phone" && !status.supplied) return ["waiting", "Use a phone as the camera", SCAN, true];
  if (status.fault) return ["fault", "No picture", status.fault];
  if (status.preparing) return ["waiting", "Preparing…", status.preparing];
  if (fresh) return null;
  if (staleAt) return ["fault", "Not live", "No new picture is arriving."];
  const asksForCamera = status.upload && status.source !== "browser-file";
  return ["waiting", "Waiting for the picture…", asksForCamera ? "If the browser asks for the camera, allow it." : ""];
}

export const showVeil = onChange((state, title = "", explanation = "", withCode = false) => {
  const [heading, text, code] = byId("veil").children;
  byId("stage").dataset.state = state;
  write(heading, title);
  text.replaceChildren(...explanation.split("`").map((part, i) => (i % 2 ? make("code", {}, part) : part)));
  code.hidden = !withCode;
  if (withCode) code.src = route("qr");
});
