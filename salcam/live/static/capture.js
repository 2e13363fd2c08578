// Sends the browser's own camera, or a video file played in the browser, to the server.

import { fitCanvas } from "./canvas.js";

const RETRY_MS = 1000;
const REPEAT_MS = 200; // a file's frame that stays this long, as a slide does, is sent again
const CAMERA = { width: { ideal: 640 }, height: { ideal: 480 }, facingMode: { ideal: "environment" } };
const FAULTS = { NotAllowedError: "denied", NotFoundError: "missing" }; // any other: busy

export class Capture {
  #link;
  #video = Object.assign(document.createElement("video"), { muted: true, loop: true, playsInline: true });
  #encoder = new Worker(new URL("encoder.js", import.meta.url), { type: "module" });
  #canvas = new OffscreenCanvas(1, 1);
  #encoding = false;
  #sentAt = 0;
  #stoppedAt = 0; // a frame taken before this belongs to the source before
  #stop = new AbortController();

  constructor(link) {
    this.#link = link;
    this.#encoder.onmessage = ({ data }) => {
      this.#encoding = false;
      if (data?.takenMs >= this.#stoppedAt) link.upload(data.jpeg, data.takenMs);
    };
  }

  stop() {
    this.#stoppedAt = performance.now();
    this.#stop.abort();
    this.#stop = new AbortController();
  }

  useFile(file) {
    this.#keepTrying(async (signal) => {
      if (!file) return "no-file";
      const video = this.#video;
      let fault = "unplayable";
      // A browser plays the sound of a file whose picture it cannot decode, and reports no error.
      video.onloadedmetadata = () => {
        if (video.videoWidth || signal.aborted) return;
        fault = "no-picture";
        video.dispatchEvent(new Event("error"));
      };
      video.src = URL.createObjectURL(file);
      const repeat = setInterval(() => {
        if (performance.now() - this.#sentAt >= REPEAT_MS) this.#send(performance.now());
      }, REPEAT_MS / 4);
      await this.#play(signal, video, "error");
      clearInterval(repeat);
      return fault;
    });
  }

  pauseFile(paused) {
    if (!this.#video.src) return;
    if (paused) this.#video.pause();
    else this.#video.play().catch(() => {});
  }

  useCamera() {
    let denied = false;
    this.#keepTrying(async (signal) => {
      if (!navigator.mediaDevices) return "insecure";
      // Asking again after a refusal would nag: wait until the permission is given.
      if (denied && !(await cameraAllowed())) return "denied";
      let stream;
      try {
        stream = await navigator.mediaDevices.getUserMedia({ video: CAMERA });
      } catch ({ name }) {
        denied = FAULTS[name] === "denied";
        return FAULTS[name] ?? "busy";
      }
      const [track] = stream.getVideoTracks();
      if (!signal.aborted && window.MediaStreamTrackProcessor) await this.#read(signal, track);
      else if (!signal.aborted) {
        this.#video.srcObject = stream;
        await this.#play(signal, track, "ended");
      }
      track.stop();
      return "unplugged";
    });
  }

  /** Run `attempt` again and again until stopped, and report each fault that it returns. */
  async #keepTrying(attempt) {
    this.stop();
    const { signal } = this.#stop;
    while (!signal.aborted) {
      const fault = await attempt(signal);
      if (!signal.aborted) this.#link.send({ fault });
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }

  /** Send a camera's frames as they come, without the wait for the screen's refresh that a video has. */
  async #read(signal, track) {
    const frames = new MediaStreamTrackProcessor({ track, maxBufferSize: 1 }).readable;
    const write = (frame) => {
      if (this.#ready) this.#encode(frame, performance.now());
      else frame.close();
    };
    await new Promise((resolve) => {
      track.onended = resolve;
      frames.pipeTo(new WritableStream({ write }), { signal }).then(resolve, resolve);
    });
  }

  /** Send the video's frames until stopped, or until `target` fires `event`. */
  #play(signal, target, event) {
    const video = this.#video;
    return new Promise((resolve) => {
      let request;
      const onFrame = (now, { captureTime }) => {
        request = video.requestVideoFrameCallback(onFrame);
        this.#send(captureTime ?? now);
      };
      const end = () => {
        target.removeEventListener(event, end);
        signal.removeEventListener("abort", end);
        video.cancelVideoFrameCallback(request);
        URL.revokeObjectURL(video.src);
        video.removeAttribute("src");
        video.srcObject = null;
        resolve();
      };
      target.addEventListener(event, end);
      signal.addEventListener("abort", end);
      request = video.requestVideoFrameCallback(onFrame);
      video.play().catch(() => {}); // a failure comes as the event too
    });
  }

  /** A frame that finds the last one still on its way is dropped. */
  get #ready() {
    return !this.#encoding && this.#link.idle && !document.hidden;
  }

  #send(takenMs) {
    if (!this.#ready) return;
    const { readyState, videoWidth } = this.#video;
    if (readyState < HTMLMediaElement.HAVE_CURRENT_DATA || !videoWidth) return; // as when it loops round
    this.#encode(this.#uprightFrame(), takenMs);
  }

  #encode(frame, takenMs) {
    [this.#encoding, this.#sentAt] = [true, performance.now()];
    this.#encoder.postMessage({ frame, takenMs }, [frame]);
  }

  /** In some browsers, only `drawImage` heeds the rotation of a file or of a phone's camera. */
  #uprightFrame() {
    const { videoWidth, videoHeight } = this.#video;
    fitCanvas(this.#canvas, videoWidth, videoHeight);
    this.#canvas.getContext("2d").drawImage(this.#video, 0, 0, this.#canvas.width, this.#canvas.height);
    return new VideoFrame(this.#canvas, { timestamp: 0 });
  }
}

async function cameraAllowed() {
  const permission = await navigator.permissions.query({ name: "camera" }).catch(() => null);
  return permission?.state === "granted";
}
