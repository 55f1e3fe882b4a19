"""Turns the flags of `chartside bench` into a plan: which questions to ask, on which charts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from chartside_agent.errors import BadInput
from chartside_agent.models.manifest import OWN_AGENT
from chartside_evals.agentbench.questions import load_cases
from chartside_evals.dataset import (
    AGENTBENCH_PROFILE,
    MIMIC_PROFILE,
    About,
    Suite,
    SuiteName,
    draw_sample,
    is_questions_file,
    read_cases,
)
from chartside_evals.quehry import find_questions, read_quehry
from chartside_evals.results import Result, read_results
from chartside_service.certification.suites import read_suite
from chartside_service.settings import Settings, load_settings


@dataclass(frozen=True)
class BenchOptions:
    """The flags of `chartside bench`."""

    suite: SuiteName | Literal["quehry"] | None = None
    questions: Path | None = None
    split: str | None = None
    sample: int | None = None
    seed: int = 0
    agent: str = OWN_AGENT
    concurrency: int = 1
    out: Path | None = None
    baseline: Path | None = None
    reference: bool = False
    settings: Mapping[str, object] = field(default_factory=dict)
    """The flags that are also settings, by name."""

    def given(self, *names: str) -> bool:
        """Whether any of these flags was given."""
        return any(self.settings.get(name) for name in names)

    @property
    def own_charts(self) -> bool:
        """Whether the suite brings its own charts."""
        return self.suite == "quehry" or (not self.questions and self.suite in (None, "agentbench", "demo"))


@dataclass(frozen=True)
class BenchPlan:
    """What a run will ask, and under which settings."""

    suite: Suite | None
    """None for `site`, whose questions are generated from the server."""
    settings: Settings
    narrowed: bool
    """Whether each question is asked again under the `agentbench` profile."""
    baseline: list[Result] | None


def plan_benchmark(options: BenchOptions) -> BenchPlan:
    """Check the flags, and read the files that they name. Raises `BadInput` before any backend is opened."""
    settings = load_settings(**options.settings)
    _reject_unused_flags(options, settings)
    suite = _read_suite(options, settings)
    benchmark = suite is not None and suite.about.name == "agentbench"
    if options.reference and not benchmark:
        raise BadInput("Only FHIR-AgentBench's questions have reference programs. Leave out --reference.")
    if suite and options.own_charts:
        settings = _use_suite_charts(suite.about, options, settings)
    narrowed = benchmark and options.settings.get("profile") == AGENTBENCH_PROFILE
    if narrowed:  # its score stands beside that under `mimic`, never in its place
        settings = settings.model_copy(update={"profile": MIMIC_PROFILE})
    return BenchPlan(suite, settings, narrowed, _read_baseline(options))


def _read_baseline(options: BenchOptions) -> list[Result] | None:
    results = read_results(options.baseline) if options.baseline else None
    if results and (results[0].agent == OWN_AGENT) != (options.agent == OWN_AGENT):
        raise BadInput(
            "Chartside's agent is graded strictly and a published one by the judge, so neither is a baseline "
            "for the other. Run both with the judge, and give their files to `chartside bench compare`."
        )
    return results


def _reject_unused_flags(options: BenchOptions, settings: Settings) -> None:
    """Raise `BadInput` for flags that contradict each other, or that the run would ignore."""
    if options.reference and (options.baseline or options.given("url", "profile", "model_url", "model")):
        raise BadInput(
            "--reference runs here, with no model, under both mimic and agentbench. "
            "Leave out --url, --profile, --model-url, --model and --baseline."
        )
    if options.agent != OWN_AGENT and (options.reference or options.given("url", "profile")):
        raise BadInput(
            "A published agent runs here, on raw FHIR. Leave out --reference, --url and --profile."
        )
    backends_given = options.given("fhir", "data", "profile", "model_url", "model")
    if settings.url and backends_given and not options.own_charts:
        raise BadInput("The service at --url has its own source, profile and model. Leave out those flags.")
    if options.questions and options.suite not in (None, "sentinels", "quehry"):
        raise BadInput(f"The {options.suite} suite has its own questions. Give --suite or --questions.")
    questions = options.questions and find_questions(options.questions)
    if options.out and options.out.resolve() in [
        path.resolve() for path in (options.baseline, questions, settings.sentinels) if path
    ]:
        raise BadInput("--out would overwrite a file that this run reads. Name another.")


def _read_suite(options: BenchOptions, settings: Settings) -> Suite | None:
    if options.suite == "quehry":
        if not options.questions:
            raise BadInput("quEHRy is not shipped. Give its folder in --questions.")
        return read_quehry(options.questions, options.split, options.sample, options.seed)
    if options.questions and not options.suite:
        return _read_questions_file(options.questions, options, settings)
    settings = settings.model_copy(update={"sentinels": options.questions or settings.sentinels})
    return read_suite(options.suite or "agentbench", settings, options.split, options.sample, options.seed)


def _read_questions_file(path: Path, options: BenchOptions, settings: Settings) -> Suite:
    if is_questions_file(path):
        if options.split:
            raise BadInput("A questions file has no splits. Leave out --split.")
        all_cases = read_cases(path)
        cases = draw_sample(all_cases, options.sample, options.seed)
        return Suite(
            about=About(name=path.name, size=len(all_cases), asked=len(cases), seed=options.seed), cases=cases
        )
    split = options.split or "valid"
    all_cases = load_cases(path, split)
    cases, charts = (
        draw_sample(all_cases, options.sample, options.seed),
        None if settings.url else settings.data,
    )
    notes = [] if charts or options.reference else ["Disputed golds were not looked for: that takes --data."]
    about = About(
        name="agentbench",
        split=split,
        size=len(all_cases),
        asked=len(cases),
        seed=options.seed,
        charts=charts,
        notes=notes,
    )
    return Suite(about=about, cases=cases)


def _use_suite_charts(about: About, options: BenchOptions, settings: Settings) -> Settings:
    """Return the settings, pointed at the suite's own charts.

    Variables that describe the hospital are overridden. Flags that do are an error.
    """
    if options.given("url", "fhir", "data"):
        raise BadInput(
            f"The {about.name} suite brings its own charts. Leave out --url, --fhir and --data, or name a "
            "--suite that uses them: site or sentinels. To test a running service, use `chartside certify`."
        )
    profile = options.settings.get("profile") or about.profile
    return settings.model_copy(update={"url": None, "fhir": None, "data": about.charts, "profile": profile})
