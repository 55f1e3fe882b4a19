"""A run of `chartside bench`: certification's engine, with no service and no verdict."""

import codecs
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from chartside_agent.access.caller import Caller
from chartside_agent.errors import BadInput
from chartside_agent.evals.agentbench import FAITHFUL, NARROWED, ceiling
from chartside_agent.evals.agentbench.questions import load_cases
from chartside_agent.evals.bench import run_bench
from chartside_agent.evals.case_files import read_cases
from chartside_agent.evals.marking import Ask
from chartside_agent.evals.rendering import render
from chartside_agent.evals.results import read_results
from chartside_agent.evals.suite import About, Suite, SuiteName, drawn
from chartside_agent.evals.summary import Summary
from chartside_agent.loop import Agent
from chartside_agent.models.manifest import OWN_AGENT
from chartside_service.assembly import assemble
from chartside_service.client import connect
from chartside_service.evals.judge import open_judge
from chartside_service.evals.published import judgeable, open_published
from chartside_service.evals.suites import site_suite, with_disputes, written_suite
from chartside_service.sandboxes import open_sandbox
from chartside_service.settings import Settings, load_settings
from chartside_service.sources import open_source


@dataclass(frozen=True)
class Order:
    """The command's flags."""

    suite: SuiteName | None
    questions: Path | None
    split: str | None
    sample: int | None
    seed: int
    out: Path | None
    baseline: Path | None
    reference: bool
    settings: Mapping[str, object]
    """Those that are settings too."""
    agent: str = OWN_AGENT
    concurrency: int = 1

    def given(self, *names: str) -> bool:
        return any(self.settings.get(name) for name in names)


@dataclass(frozen=True)
class Report:
    text: str
    answered: bool = True
    """Not every question ended in an error."""
    all_right: bool = False


async def carry_out(order: Order) -> Report:
    settings = load_settings(**order.settings)
    _refuse_idle_flags(order, settings)
    suite = _written(order, settings)
    benchmark = suite is not None and suite.about.name == "agentbench"
    narrowed = benchmark and order.settings.get("profile") == NARROWED
    if suite and suite.about.charts and not order.questions:
        settings = _on_its_charts(suite.about, order, settings)
    if narrowed:  # its score stands beside the faithful one, never in its place
        settings = settings.model_copy(update={"profile": FAITHFUL})
    if order.reference:
        if not (suite and benchmark):
            raise BadInput("Only FHIR-AgentBench's questions have reference programs. Leave out --reference.")
        async with open_source(settings) as source, open_sandbox(settings) as sandbox:
            verdicts = await ceiling.run_references(suite.cases, source, sandbox, out=order.out)
        return Report(_headed(suite.about, ceiling.render(verdicts)))

    baseline = read_results(order.baseline) if order.baseline else None
    if order.agent != OWN_AGENT:
        if suite is None:
            raise BadInput("The site suite is for Chartside's own agent. Name another --suite.")
        async with open_published(order.agent, settings) as judged:
            suite = judgeable(await with_disputes(suite, judged.agent.sandbox))
            summary = await run_bench(
                suite.cases, judged, baseline=baseline, out=order.out, concurrency=order.concurrency
            )
        return _report(suite, summary)
    async with open_judge(settings) as judge, _asker(settings) as asker:
        if judge:
            await judge.model.check()
        if isinstance(asker, Agent):
            suite = await (
                with_disputes(suite, asker.sandbox) if suite else site_suite(asker, order.sample, order.seed)
            )
        elif suite is None:
            raise BadInput("The site suite reads the charts itself. Give --fhir or --data, and no --url.")
        elif any(case.question.follows for case in suite.cases):
            raise BadInput("A follow-up question can't be asked through --url. Give --fhir or --data.")
        summary = await run_bench(
            suite.cases,
            asker,
            judge=judge,
            narrowed=narrowed,
            baseline=baseline,
            out=order.out,
            concurrency=order.concurrency,
        )
    return _report(suite, summary)


def _report(suite: Suite, summary: Summary) -> Report:
    score = summary.overall
    text = _headed(suite.about, render(summary))
    return Report(text, score.error < score.questions, 0 < score.right == score.questions)


def _refuse_idle_flags(order: Order, settings: Settings) -> None:
    if order.reference and (order.baseline or order.given("url", "profile", "model_url", "model")):
        raise BadInput(
            "--reference runs here, with no model, under both mimic and agentbench. "
            "Leave out --url, --profile, --model-url, --model and --baseline."
        )
    if order.agent != OWN_AGENT and (order.reference or order.given("url", "profile")):
        raise BadInput(
            "A published agent runs here, on raw FHIR. Leave out --reference, --url and --profile."
        )
    own_charts = not order.questions and order.suite in (None, "agentbench", "demo")
    if settings.url and not own_charts and order.given("fhir", "data", "profile", "model_url", "model"):
        raise BadInput("The service at --url has its own source, profile and model. Leave out those flags.")
    if order.questions and order.suite not in (None, "sentinels"):
        raise BadInput(f"The {order.suite} suite has its own questions. Give --suite or --questions.")
    if order.out and order.out.resolve() in [
        path.resolve() for path in (order.baseline, order.questions, settings.sentinels) if path
    ]:
        raise BadInput("--out would overwrite a file that this run reads. Name another.")


def _written(order: Order, settings: Settings) -> Suite | None:
    if order.questions and not order.suite:
        return _from_file(order.questions, order, settings)
    settings = settings.model_copy(update={"sentinels": order.questions or settings.sentinels})
    return written_suite(order.suite or "agentbench", settings, order.split, order.sample, order.seed)


def _from_file(path: Path, order: Order, settings: Settings) -> Suite:
    if is_json_lines(path):
        if order.split:
            raise BadInput("A questions file has no splits. Leave out --split.")
        every = read_cases(path)
        cases = drawn(every, order.sample, order.seed)
        return Suite(
            about=About(name=path.name, size=len(every), asked=len(cases), seed=order.seed), cases=cases
        )
    split = order.split or "valid"
    every = load_cases(path, split)
    cases, charts = drawn(every, order.sample, order.seed), None if settings.url else settings.data
    notes = [] if charts or order.reference else ["Disputed golds were not looked for: that takes --data."]
    about = About(
        name="agentbench",
        split=split,
        size=len(every),
        asked=len(cases),
        seed=order.seed,
        charts=charts,
        notes=notes,
    )
    return Suite(about=about, cases=cases)


def is_json_lines(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:  # the reader says what is wrong
        if file.read(4096).removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{"):
            return True
    return path.suffix.lower() in (".jsonl", ".ndjson", ".json")


def _on_its_charts(about: About, order: Order, settings: Settings) -> Settings:
    """The variables that describe the hospital give way. Flags that do are a mistake."""
    if order.given("url", "fhir", "data"):
        raise BadInput(
            f"The {about.name} suite brings its own charts. Leave out --url, --fhir and --data, or name a "
            "--suite that uses them: site or sentinels. To test a running service, use `chartside certify`."
        )
    profile = order.settings.get("profile") or about.profile
    return settings.model_copy(update={"url": None, "fhir": None, "data": about.charts, "profile": profile})


@asynccontextmanager
async def _asker(settings: Settings) -> AsyncIterator[Agent | Ask]:
    if settings.url:
        async with connect(settings.url, settings.api_key) as service:
            await service.check()
            yield lambda case: service.answer(Caller("bench", case.patient), case.question)
    else:
        async with assemble(settings) as parts:
            await parts.check()
            yield parts.agent


def _headed(about: About, text: str) -> str:
    return "\n".join([about.describe(), *about.notes, "", text])
