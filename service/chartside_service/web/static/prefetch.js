// Has the service read a chart into its cache when it is opened, so that the first question is quick.

const MIN_INTERVAL_MS = 15_000;
/** About the time that it takes to type a question, and for the model to read it. */
const NEEDED_FOR_MS = 30_000;

/**
 * Starts the read, and returns a function to call once a question is asked. The cache is short-lived, so until then
 * the read is repeated if typing in `form` begins when it is about to expire. An idle page reads nothing.
 * `onStarters` is given the starter questions that the chart turns out to answer.
 */
export function prefetchChart(api, patient, form, onStarters) {
  let [expires, notBefore] = [0, 0];
  async function read() {
    const now = Date.now();
    if (now < notBefore || expires - now > NEEDED_FOR_MS) return;
    notBefore = Infinity;
    // A failure is not shown: the question will meet it too, and say what to do.
    const request = { patient: patient.id, fresh: expires > now };
    const { seconds, starters } = await api.json("page/prefetch", request).catch(() => ({ seconds: 0 }));
    if (starters) onStarters(starters);
    if (seconds !== null) [expires, notBefore] = [Date.now() + seconds * 1000, Date.now() + MIN_INTERVAL_MS];
  }
  form.addEventListener("input", read);
  read();
  return () => form.removeEventListener("input", read);
}
