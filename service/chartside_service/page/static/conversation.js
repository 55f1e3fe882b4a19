// One patient's questions and answers, the newest first.

import { answerView, gist } from "./answer.js";
import { noteState } from "./certification.js";
import { button, el, icon, put } from "./dom.js";
import { progress } from "./progress.js";
import { questionBox } from "./question.js";
import { Problem } from "./service.js";
import { trouble } from "./trouble.js";

const STARTERS = ["Summarise the chart.", "Which medications are active?", "What were the last vital signs?"];

export function conversation(service, patient, ended) {
  const box = questionBox(ask);
  const [current, earlier, ideas] = [el("div", {}), el("div", {}), el("div", { class: "chips" })];
  const history = section("Earlier", earlier);
  const starters = section("Try asking", ideas);
  const said = el("p", { class: "spoken", role: "status" });
  const untried = new Set([...patient.questions, ...STARTERS]);
  let asking = new AbortController();
  let answered = null;

  async function ask(text, follows = null, fresh = false) {
    asking.abort();
    const { signal } = (asking = new AbortController());
    const waiting = progress(said, () => stop(text, follows));
    const card = begin(text, follows, waiting.node);
    try {
      const question = { patient: patient.id, question: text, follows: follows?.id, fresh };
      const answer = await service.ask(question, waiting.hear, signal);
      const actions = { ask, refresh: () => ask(text, follows, true) };
      waiting.node.replaceWith(answerView(service, answer, actions, ended));
      answered = { text, answer, card };
      said.textContent = gist(answer);
      noteState(answer);
      if (answer.status !== "declined") box.mayFollow({ id: answer.id, text });
    } catch (error) {
      if (signal.aborted || ended.aborted) return;
      said.textContent = "";
      box.restore(text, follows);
      waiting.node.replaceWith(el("div", { class: "part" }, failure(error, text, follows, fresh)));
    }
  }

  function failure(error, text, follows, fresh) {
    if (error.status !== 404 || !follows) return trouble(error, () => ask(text, follows, fresh));
    box.mayFollow(null);
    return trouble(
      new Problem({ status: 404, detail: "The earlier answer is no longer kept. Ask the question in full." }),
    );
  }

  function begin(text, follows, body) {
    if (answered) shelve(answered);
    answered = null;
    const after = follows && el("p", { class: "quiet" }, icon("follows"), " Follows ", el("q", {}, follows.text));
    const card = el("article", { class: "card" }, el("div", { class: "asked" }, el("h2", {}, text), after), body);
    put(current, card);
    box.take(text);
    untried.delete(text);
    suggest();
    box.focus();
    scrollTo(0, 0);
    return card;
  }

  function shelve({ text, answer, card }) {
    const summary = el("summary", {}, el("strong", {}, text), " ", el("span", { class: "quiet" }, gist(answer)));
    earlier.prepend(el("details", { class: "shelved" }, summary, card));
    history.hidden = false;
  }

  function stop(text, follows) {
    asking.abort();
    put(current);
    said.textContent = "Stopped.";
    box.restore(text, follows);
    box.focus();
  }

  function suggest() {
    put(
      ideas,
      [...untried].map((text) => button("chip", () => ask(text), text)),
    );
    starters.hidden = !untried.size;
  }

  history.hidden = true;
  suggest();
  const caution = el(
    "p",
    { class: "caution" },
    "Chartside can misread a question. Check how it was read, and the evidence.",
  );
  return el("main", { class: "column conversation" }, box.node, said, current, history, starters, caution);
}

function section(title, body) {
  return el("section", {}, el("h2", { class: "label" }, title), body);
}
