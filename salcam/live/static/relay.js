// Stands in for a WebSocket that the browser refuses. relay.py describes its messages.

const [TEXT, BINARY, HEAD] = [1, 2, 5];

function joined(parts) {
  const whole = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  parts.reduce((start, part) => (whole.set(part, start), start + part.length), 0);
  return whole;
}

export class Relay {
  readyState = WebSocket.CONNECTING;
  /** The bytes of frames that the server has not yet taken. */
  bufferedAmount = 0;
  #url;
  #waiting = [];
  #posting = false;
  #ended = new AbortController();

  constructor(url) {
    this.#url = url;
    this.#listen()
      .catch(() => {}) // as with a WebSocket, any failure is just the end
      .then(() => {
        this.readyState = WebSocket.CLOSED;
        this.onclose();
      });
  }

  async send(message) {
    const isText = typeof message === "string";
    const bytes = isText ? new TextEncoder().encode(message) : message;
    const head = Uint8Array.of(isText ? TEXT : BINARY, 0, 0, 0, 0);
    new DataView(head.buffer).setUint32(1, bytes.length);
    this.#waiting.push(head, bytes);
    if (!isText) this.bufferedAmount += bytes.length;
    if (this.#posting) return; // one request at a time keeps the messages in order
    this.#posting = true;
    while (this.#waiting.length) {
      const [body, frames] = [joined(this.#waiting.splice(0)), this.bufferedAmount];
      const response = await fetch(this.#url, { method: "POST", body }).catch(() => null);
      if (!response?.ok) return this.#ended.abort();
      this.bufferedAmount -= frames;
    }
    this.#posting = false;
  }

  async #listen() {
    const response = await fetch(this.#url, { signal: this.#ended.signal });
    if (!response.ok) return;
    this.readyState = WebSocket.OPEN;
    this.onopen();
    const reader = response.body.getReader();
    let held = new Uint8Array();
    for (let chunk; (chunk = (await reader.read()).value); ) {
      // An answer comes only when asked for, so no two arrive together.
      held = joined([held, chunk]);
      if (held.length < HEAD || held.length < HEAD + new DataView(held.buffer).getUint32(1)) continue;
      this.onmessage({ data: held.buffer.slice(HEAD) });
      held = new Uint8Array();
    }
  }
}
