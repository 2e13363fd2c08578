// The WebSocket to the server, whose messages clients.py describes.

import { Relay } from "./relay.js";

const RECONNECT_MS = 500;
const CLOCK_SAMPLES = 200;

/** The address of one of the server's routes, with the page's token if it has one. */
export const route = (name) => new URL(name + location.search, location.href);

export class Link {
  #socket;
  #lags = [];
  #changesSent = 0;
  #unsent = []; // changes made while the server was away
  #run = null; // the server's latest account of its run
  /** Whether the latest status takes in every change that this page has sent. */
  current = false;
  /** Whether this page holds a video file that it could play for the server. */
  hasFile = false;
  /** Whether the server is running, but refuses this page's token. */
  refused = false;

  /** `onAnswer(status, jpeg)` is awaited before the next picture is asked for. */
  constructor(onAnswer) {
    this.onAnswer = onAnswer;
    this.#connect();
  }

  get open() {
    return this.#socket.readyState === WebSocket.OPEN;
  }

  /** Whether the server has answered on this connection. */
  get answered() {
    return this.open && this.#lags.length > 0;
  }

  /** Whether all that was sent has left. */
  get idle() {
    return this.answered && this.#socket.bufferedAmount === 0;
  }

  /** A time of `performance.now()`, in seconds on the server's clock. */
  serverTime(ms = performance.now()) {
    // The quickest recent message shows best how the two clocks differ.
    return ms / 1000 - Math.min(...this.#lags);
  }

  send(message) {
    if (this.open) this.#socket.send(JSON.stringify(message));
  }

  /** Send a change that the status will show. One of source or settings waits for a server that is away. */
  change(message) {
    if (this.answered) {
      this.current = false;
      this.#changesSent += 1;
      this.send(message);
    } else if (message.set || message.source) this.#unsent.push(message);
  }

  upload(jpeg, takenMs) {
    const message = new Uint8Array(8 + jpeg.byteLength);
    new DataView(message.buffer).setFloat64(0, this.serverTime(takenMs));
    message.set(new Uint8Array(jpeg), 8);
    if (this.open) this.#socket.send(message);
  }

  #connect(byRelay = false) {
    this.#socket = byRelay
      ? new Relay(route(`relay/${crypto.randomUUID()}`))
      : new WebSocket(route("stream").href.replace(/^http/, "ws"));
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onopen = () => {
      [this.#changesSent, this.refused] = [0, false];
      this.#ask();
    };
    this.#socket.onmessage = ({ data }) => this.#receive(data);
    this.#socket.onclose = async () => {
      const neverAnswered = this.#lags.splice(0).length === 0;
      // A WebSocket does not tell why it failed.
      const probe = location.search ? await fetch(route("schema")).catch(() => null) : null;
      this.refused = probe?.status === 403;
      const onlyRequestsPass = neverAnswered && !byRelay && probe?.ok && location.protocol === "https:";
      setTimeout(() => this.#connect(onlyRequestsPass), RECONNECT_MS);
    };
  }

  /** A hidden tab goes on asking, for the status alone: it must learn when to free its camera. */
  #ask() {
    this.send({ next: true, hidden: document.hidden, has_file: this.hasFile });
  }

  /** If the same command was started again, repeat what was changed in its last run. */
  #resume(run) {
    const last = this.#run;
    const untouched = !run.changed.set && !run.changed.source;
    if (last && last.id !== run.id && last.command === run.command && untouched) {
      const { set, source, gaze } = last.changed;
      if (set) this.change({ set });
      if (source) this.change({ source });
      this.change({ gaze });
    }
    for (const message of this.#unsent.splice(0)) this.change(message);
    this.#run = run;
  }

  async #receive(data) {
    const arrived = performance.now() / 1000;
    const length = new DataView(data).getUint32(0);
    const status = JSON.parse(new TextDecoder().decode(new Uint8Array(data, 4, length)));
    this.#lags = [...this.#lags.slice(-CLOCK_SAMPLES), arrived - status.now];
    this.#resume(status.run);
    this.current = status.changesSeen === this.#changesSent;
    try {
      await this.onAnswer(status, new Uint8Array(data, 4 + length));
    } finally {
      this.#ask();
    }
  }
}
