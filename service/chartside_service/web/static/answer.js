// An answer: its value first, then all that is needed to check it.

import { calculationsView } from "./calculation.js";
import { copyButton, sharedWarnings } from "./copy.js";
import { button, code, disclosure, el, icon } from "./dom.js";
import { feedbackView } from "./feedback.js";
import { formatAge, pluralize } from "./format.js";
import { trendPlots } from "./plot.js";
import { findSeries } from "./series.js";
import { openSource } from "./source.js";
import { EvidenceLoader, evidenceTable, isUndecided } from "./table.js";
import { valueView } from "./value.js";

const AGE_REFRESH_MS = 20_000;
const CAVEATS = {
  unverified: ["warning", "Unverified", "The model's own program worked this out. Check it against the evidence."],
  incomplete: ["partial", "Incomplete", "Don't take this as a no. Look in the chart itself, or ask again."],
  undecided: ["partial", "Undecided", "Don't take this as a no. Open the undecided records below, and judge them."],
  uncomputed: ["barred", "Not computed", "Nothing was assumed in place of what the formula needs."],
  none_found: ["search", "Nothing found", "This is not a no. Try another name or period, or look in the chart itself."],
  declined: ["barred", "Not answered", "Ask about one thing that this patient's chart records."],
  choices: ["info", "Not answered", "Pick the reading that you meant, or ask it another way."],
  partial: ["partial", "Answered in part", "Each part stands alone. Don't take one that has no answer as a no."],
};
const EVIDENCE_TITLES = { incomplete: "What could be read", undecided: "Records", uncomputed: "Records" };

function outcomeOf({ status, verified, evidence, reason, choices, parts = [] }) {
  if (choices) return "choices";
  if (new Set(parts.map((part) => part.status === "answered")).size > 1) return "partial";
  if (reason === "missing_input" || reason === "outside_population") return "uncomputed";
  // Asking again helps with a chart that was read in part, but not with a record that is unclear.
  if (status === "incomplete" && evidence.some(isUndecided)) return "undecided";
  if (status !== "answered") return status;
  return verified ? "verified" : "unverified";
}

/** Returns the answer as one line of text, with any caveat first. */
export function summarize(answer) {
  const caveat = CAVEATS[outcomeOf(answer)]?.[1];
  const choices = answer.choices?.map(({ reading }, at) => ` Reading ${at + 1}: ${reading}.`).join("") ?? "";
  return `${caveat ? `${caveat}. ` : ""}${answer.text}${choices}`;
}

/**
 * Returns an answer's card. `ask` asks one of its suggestions, `pick` takes the index of one of its choices, and
 * `refresh` asks this question again on a fresh chart. `asked` has the `patient` and the `question`, for a copy.
 */
export function answerView(api, answer, { ask, pick, refresh, asked }, screenSignal) {
  const caveatOf = (finding) => CAVEATS[outcomeOf(finding)]?.[1];
  return el(
    "div",
    answer.parts ? { class: "answer" } : { class: "answer", "data-outcome": outcomeOf(answer) },
    answer.parts ? partsView(api, answer, ask) : findingView(api, answer, ask),
    answer.choices && choicesView(answer.choices, pick),
    programView(answer, asked.offered),
    el(
      "div",
      { class: "part foot" },
      answer.status !== "declined" && ageView(api, answer, refresh, screenSignal),
      answer.status !== "declined" && copyButton(answer, asked, caveatOf),
      feedbackView(api, answer),
    ),
  );
}

/** Returns each part under its own heading, and then the warnings that are about the whole answer. */
function partsView(api, answer, ask) {
  const partView = (part, number) => {
    const askersWords = part.status === "declined" && part.reading && el("q", {}, part.reading);
    const title = part.verified ? part.reading : askersWords;
    const label = title && part.verified ? ", read as " : " ";
    const shown = { ...part, id: answer.id, part: number, headed: Boolean(title) };
    return el(
      "div",
      { class: "answer-part", "data-outcome": outcomeOf(part) },
      el("h3", {}, el("span", { class: "quiet" }, `${number + 1} of ${answer.parts.length}${label}`), title),
      findingView(api, shown, ask),
    );
  };
  const shared = warnings({ ...answer, warnings: sharedWarnings(answer) });
  return [
    outcomeOf(answer) === "partial" && caveatView(...CAVEATS.partial),
    answer.parts.map(partView),
    shared && el("div", { class: "part checks shared" }, shared),
  ];
}

/** Returns the value, checks and evidence of a whole answer, or of one of its parts. */
function findingView(api, answer, ask) {
  const outcome = outcomeOf(answer);
  const open = (row) => openSource(api, answer, row);
  const evidence = new EvidenceLoader(api, answer);
  // The evidence of a calculated value is its inputs, and a plot of those would pass for its own.
  const series = answer.view || (answer.calculations && answer.kind !== "rows") ? [] : findSeries(answer, answer.evidence);
  // Rows that are all in a plot, and all in the evidence below it, need no table of their own.
  const plotted = series.reduce((sum, panel) => sum + panel.points.length, 0);
  const showTable =
    answer.kind === "rows" && !(plotted === answer.value.length && answer.value.every((row) => row.reference));
  return [
    CAVEATS[outcome] && caveatView(...CAVEATS[outcome].slice(0, outcome === "declined" && "part" in answer ? 2 : 3)),
    valueView(answer, showTable, checksView(answer, ask), open),
    series.length > 0 && trendPlots(answer, evidence, open),
    calculationsView(answer, open),
    answer.evidence_total > 0 &&
      disclosure(
        [EVIDENCE_TITLES[outcome] ?? "Evidence", " ", count(answer.evidence_total)],
        // A part's evidence would push the next part off the screen, unless it is what the caveat points to.
        !showTable && !answer.view && !answer.calculations && (answer.part === undefined || outcome === "undecided"),
        evidenceTable(evidence, open),
      ),
  ];
}

function caveatView(iconName, title, advice) {
  return el("p", { class: "caveat" }, icon(iconName), el("span", {}, el("strong", {}, `${title}. `), advice));
}

function count(number) {
  return el("span", { class: "count" }, number.toLocaleString("en-US"));
}

function checksView(answer, ask) {
  const all = [suggestions(answer, ask), reading(answer), warnings(answer)].filter(Boolean);
  return all.length > 0 && el("div", { class: "part checks" }, all);
}

function suggestions(answer, ask) {
  const chips = answer.suggestions.map((text) => button("chip", () => ask(text), text));
  return chips.length > 0 && el("div", { class: "chips", role: "group", "aria-label": "Ask instead" }, chips);
}

function choicesView(choices, pick) {
  const choice = ({ reading }, index) => button("choice", () => pick(index), reading);
  return el("div", { class: "choices", role: "group", "aria-label": "Did you mean" }, choices.map(choice));
}

function reading(answer) {
  if (answer.headed || answer.choices) return null;
  if (!answer.reading || (answer.status === "declined" && answer.text.includes(answer.reading))) return null;
  // An unverified answer's reading is its program.
  const read = outcomeOf(answer) === "unverified" ? code(answer.reading) : el("p", {}, answer.reading);
  return el("div", { class: "reading" }, el("h3", { class: "label" }, "Read as"), read);
}

const ROUTINE_WARNINGS = new Set(["uncertified", "certificate_lapsed", "certificate_unknown"]);

function warnings(answer) {
  // A warning that is on every answer is shown quietly, or it would teach the eye to skip the rest.
  const item = ({ code, text }) =>
    el(
      "li",
      { class: ROUTINE_WARNINGS.has(code) ? "routine" : "warning" },
      icon(ROUTINE_WARNINGS.has(code) ? "info" : "warning"),
      text,
    );
  const isShownAbove = ({ code, text }) =>
    (code === "unverified" && outcomeOf(answer) === "unverified") ||
    (answer.status === "incomplete" && answer.text.includes(text));
  const remaining = answer.warnings.filter((warning) => !isShownAbove(warning));
  return remaining.length > 0 && el("ul", { class: "warnings", "aria-label": "Warnings" }, remaining.map(item));
}

function programView({ steps, model, usage, verified }, offered) {
  const step = (each) => [
    each.code && code(each.code),
    each.output && el("pre", { class: "output", tabindex: 0 }, each.output),
  ];
  const checked = verified ? " The value and the sentence come from the evidence, and not from the model." : "";
  const origin = offered ? "Run as it was offered" : `Written by ${model} in ${pluralize(steps.length, "step")}`;
  const about = `${origin}, ${usage.seconds.toFixed(1)} s.${checked}`;
  return (
    steps.length > 0 &&
    disclosure("Program", false, el("div", { class: "steps" }, steps.map(step), el("p", { class: "quiet" }, about)))
  );
}

function ageView(api, answer, refresh, screenSignal) {
  const time = el("time", { datetime: answer.fetched_at });
  const update = () => (time.textContent = formatAge(api.now() - Date.parse(answer.fetched_at)));
  const timer = setInterval(update, AGE_REFRESH_MS);
  screenSignal.addEventListener("abort", () => clearInterval(timer));
  update();
  return el(
    "p",
    { class: "age" },
    el("span", { class: "quiet" }, "Chart read ", time),
    button("link", refresh, "Read it again"),
  );
}
