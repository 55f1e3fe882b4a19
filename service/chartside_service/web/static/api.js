// Calls Chartside's API. The token is kept only in memory, so it ends with the page.

const EVIDENCE_PAGE_SIZE = 1000;

/** An RFC 9457 problem. Its status is 0 where no reply came. */
export class ApiError extends Error {
  constructor({ status = 0, detail, part }, retrySeconds) {
    super(detail);
    Object.assign(this, { status, part, retrySeconds });
  }
}

export class ApiClient {
  #token;
  #onRefusal;
  #signal;
  #clockSkew = 0;

  /** `onRefusal` is given the status of each 401 and 403. */
  constructor(token, onRefusal, signal) {
    this.#token = token;
    this.#onRefusal = onRefusal;
    this.#signal = signal;
  }

  /** Returns a copy of the client whose requests are all aborted by `signal`. */
  withSignal(signal) {
    return new ApiClient(this.#token, this.#onRefusal, signal);
  }

  /** Returns the time by the service's clock, since a workstation's may be wrong. */
  now() {
    return Date.now() + this.#clockSkew;
  }

  async json(path, body) {
    return (await this.#request(path, body)).json();
  }

  /** Asks a question at `path` and returns its answer. `onEvent` is given each event that comes before it. */
  async ask(path, question, onEvent, signal) {
    const reply = await this.#request(path, question, "text/event-stream", signal);
    for await (const { name, data } of readEvents(reply.body)) {
      if (name === "answer") return data;
      if (name === "problem") throw new ApiError(data);
      onEvent(name, data);
    }
    throw new ApiError({ detail: "The connection was cut before the answer came." });
  }

  async evidence(answer, offset) {
    const query = `offset=${offset}&limit=${EVIDENCE_PAGE_SIZE}${"part" in answer ? `&part=${answer.part}` : ""}`;
    return (await this.json(`v1/answers/${answer.id}/evidence?${query}`)).evidence;
  }

  async feedback(answer, verdict) {
    await this.#request(`v1/answers/${answer.id}/feedback`, verdict);
  }

  async report(run) {
    return (await this.#request(`v1/certifications/${run}/report?redacted=true`, undefined, "text/html")).blob();
  }

  async #request(path, body, accept = "application/json", signal = undefined) {
    const reply = await fetch(path, {
      method: body ? "POST" : "GET",
      headers: {
        Accept: accept,
        ...(body && { "Content-Type": "application/json" }),
        ...(this.#token && { Authorization: `Bearer ${this.#token}` }),
      },
      body: JSON.stringify(body),
      signal: AbortSignal.any([this.#signal, signal].filter(Boolean)),
    }).catch((error) => {
      throw error.name === "AbortError" ? error : new ApiError({ detail: "Chartside can't be reached." });
    });
    this.#clockSkew = Date.parse(reply.headers.get("Date")) - Date.now() || 0;
    if (reply.ok) return reply;
    if (reply.status === 401 || reply.status === 403) this.#onRefusal?.(reply.status);
    // A proxy's own error is not a problem document.
    const problem = await reply.json().catch(() => null);
    const detail = problem?.detail ?? `The reply was ${reply.status}.`;
    throw new ApiError({ status: reply.status, detail, part: problem?.part }, Number(reply.headers.get("Retry-After")));
  }
}

/** Yields server-sent events. EventSource is of no use here, since it can send neither a body nor a token. */
async function* readEvents(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const blocks = (unread + chunk.value).split("\n\n");
    unread = blocks.pop();
    for (const block of blocks) {
      const [name, data] = [/^event: ?(.*)$/m, /^data: ?(.*)$/m].map((field) => field.exec(block)?.[1]);
      if (name && data) yield { name, data: JSON.parse(data) };
    }
  }
}
