// The WebSocket to the server, whose messages viewer.py describes.

const RECONNECT_MS = 500;
const CLOCK_SAMPLES = 200;

/** The address of one of the server's routes, with the page's token if it has one. */
export const route = (name) => new URL(name + location.search, location.href);

export class Link {
  #socket;
  #lags = [];
  #orders = 0;
  #waiting = false;

  /** `onAnswer(status, jpeg)` is awaited before the next picture is asked for. */
  constructor(onAnswer) {
    this.onAnswer = onAnswer;
    this.#connect();
    document.addEventListener("visibilitychange", () => this.#ask());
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

  /** Send a change. Until the server has seen it, a status is not `current`. */
  order(message) {
    this.#orders += 1;
    this.send(message);
  }

  upload(jpeg, takenMs) {
    const message = new Uint8Array(8 + jpeg.byteLength);
    new DataView(message.buffer).setFloat64(0, this.serverTime(takenMs));
    message.set(new Uint8Array(jpeg), 8);
    if (this.open) this.#socket.send(message);
  }

  #connect() {
    this.#socket = new WebSocket(route("stream").href.replace(/^http/, "ws"));
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onopen = () => {
      [this.#orders, this.#waiting] = [0, false];
      this.#ask();
    };
    this.#socket.onmessage = ({ data }) => this.#receive(data);
    this.#socket.onclose = () => {
      this.#lags = [];
      setTimeout(() => this.#connect(), RECONNECT_MS);
    };
  }

  #ask() {
    if (this.#waiting || document.hidden) return;
    this.#waiting = true;
    this.send({ next: true });
  }

  async #receive(data) {
    const arrived = performance.now() / 1000;
    const length = new DataView(data).getUint32(0);
    const status = JSON.parse(new TextDecoder().decode(new Uint8Array(data, 4, length)));
    this.#lags = [...this.#lags.slice(-CLOCK_SAMPLES), arrived - status.now];
    status.current = status.orders === this.#orders;
    try {
      await this.onAnswer(status, new Uint8Array(data, 4 + length));
    } finally {
      this.#waiting = false;
      this.#ask();
    }
  }
}
