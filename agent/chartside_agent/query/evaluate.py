"""Evaluates a query against a chart: fetches its kinds, rewrites it, and applies each operation in turn."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from chartside_agent.chart.caveats import CaveatCode
from chartside_agent.chart.chart import Chart
from chartside_agent.chart.kinds import CHART_KINDS, KINDS
from chartside_agent.chart.times import Clock, TimePhraseError, parse_time_phrase
from chartside_agent.query import elapsed, overviews, see_also, supplements
from chartside_agent.query.calculators.calculator import CALCULATE
from chartside_agent.query.calculators.source import calculate_instead, evaluate_calculation, warn_if_outdated
from chartside_agent.query.clinical import (
    dose_units,
    ended_orders,
    fluids,
    gases,
    judgements,
    rates,
    transfusions,
)
from chartside_agent.query.clinical.anticoagulation import doubt_prophylaxis
from chartside_agent.query.clinical.drips import drips_instead, drips_turned_off
from chartside_agent.query.clinical.insertions import date_from_insertion
from chartside_agent.query.clinical.medications import (
    deny_if_held,
    deny_if_switched_off,
    select_medication_list,
    settle_home_drugs,
    warn_of_held_doses,
)
from chartside_agent.query.clinical.prescriptions import prescriptions_instead, say_prescribed
from chartside_agent.query.clinical.ventilation import warn_if_superseded
from chartside_agent.query.derangements import expand_derangement
from chartside_agent.query.fields import FIELDS
from chartside_agent.query.in_place import account_for_use
from chartside_agent.query.name_filter import select_by_name
from chartside_agent.query.notes.reports import add_reports_unasked
from chartside_agent.query.notes.search import redirect_to_notes, search_notes
from chartside_agent.query.numeric import convert_values
from chartside_agent.query.operations import METHODS, OPERATIONS, Argument, OperationRole, check_follows
from chartside_agent.query.rewrites import expand_periods, rewrite
from chartside_agent.query.selection import ResultType, Selection, select_all
from chartside_agent.query.syntax import Call, QueryError, RecordedQuery, call
from chartside_agent.query.unit_and_tense import QuestionWording
from chartside_agent.query.views.table import VIEW_SOURCE, evaluate_view, view_kinds
from chartside_agent.query.windows import STAY_KINDS

_KINDS_BY_SOURCE = {
    "chart": CHART_KINDS,
    "summary": overviews.SUMMARY_KINDS,
    "fluid_balance": fluids.FLUID_KINDS,
}
_CLINICAL_SOURCES = {
    "transfusions": (transfusions.TRANSFUSIONS, transfusions.select_transfusions),
    "tolerance": (judgements.TOLERANCE, judgements.select_tolerance),
    "control": (judgements.CONTROL, judgements.select_control),
}
"""Sources that gather the names that they are given from several kinds of entry."""
_SUPPLEMENTS = (
    supplements.add_bedside_tests,
    supplements.keep_to_blood,
    supplements.add_procedures,
    supplements.add_episodes,
    supplements.add_visit_reasons,
    supplements.add_dialysis,
    supplements.add_frequencies,
    doubt_prophylaxis,
)
_UNREAD_DETAILS = ("name", "address", "phone", "email", "medical record number", "emergency contact")
"""The patient's identifiers, which are kept out of answers."""


def kinds_to_prefetch(query: RecordedQuery, clock: Clock) -> Iterator[str]:
    """Yield the kinds that a query is sure to read, so that they can be fetched together.

    A kind too few costs only time. A kind too many would be fetched, and audited, for nothing.
    """
    source, *calls = query.calls
    yield from [source.name] if source.name in KINDS else _KINDS_BY_SOURCE.get(source.name, ())
    yield from view_kinds(source)
    # A named or active drug is always looked for among the home medications too.
    if source.name == "orders" and (source.args or any(step.name == "active" for step in calls)):
        yield "home_meds"
    for step in calls:
        for given in (*step.args, *step.keywords.values()):
            if isinstance(given, RecordedQuery):
                yield from kinds_to_prefetch(given, clock)
            elif step.name == "during" and isinstance(given, str):
                with suppress(TimePhraseError):
                    yield from STAY_KINDS if parse_time_phrase(given, clock).needs_stays else ()


SOURCES = {
    kind.name: kind.description
    for kind in (
        *KINDS.values(),
        overviews.CHART,
        fluids.FLUID_BALANCE,
        overviews.SUMMARY,
        VIEW_SOURCE,
        CALCULATE,
    )
}
"""The calls that can start a query, each with its line of the reference. The order is fingerprinted."""
SOURCES |= {name: kind.description for name, (kind, _) in _CLINICAL_SOURCES.items()}
_MAX_CALLS = 200


async def evaluate(query: RecordedQuery, chart: Chart) -> Selection:
    """Evaluate a query, and any that are nested in it. Raises `QueryError` if the query is invalid."""
    await asyncio.sleep(0)  # let other questions run, and this one's deadline fire
    if query.size() > _MAX_CALLS:
        raise QueryError(f"A query can have at most {_MAX_CALLS} calls.")
    await chart.prefetch(kinds_to_prefetch(query, chart.clock))
    source, *calls = elapsed.drop_today_before_day(expand_derangement(expand_periods(query.calls)))
    calls = elapsed.look_at_every_line(source, calls)
    if elapsed.counts_courses(source, calls):
        return await _apply_operations(*await elapsed.select_counted_courses(chart, source, calls))
    source = redirect_to_notes(source, chart)
    if source.name == "summary":
        return await _evaluate_summary(source, calls, chart)
    if source.name == "view":
        return await evaluate_view(source, calls, chart, _apply_operations)
    wording = QuestionWording.from_question(chart.question)
    calls = rewrite(source, wording.apply(source, calls))
    if source.name == CALCULATE.name:
        return await evaluate_calculation(source, calls, chart, _apply_operations)
    return await _evaluate_entries(source, calls, chart, wording)


async def _evaluate_entries(
    source: Call, calls: Sequence[Call], chart: Chart, wording: QuestionWording
) -> Selection:
    """Select the source's entries, or what the chart has in their place, and apply the operations."""
    found = await _evaluate_source(source, chart, wording.medication_sources(source, calls))
    found = await drips_instead(found, source) or found
    if drips := await drips_turned_off(found, source, calls):
        found, calls = drips, [call("last"), calls[-1]]
    for supplement in _SUPPLEMENTS:
        found = await supplement(found, source, calls)
    if prescribed := await prescriptions_instead(found, source, calls, _apply_operations):
        return say_prescribed(await _apply_operations(prescribed, calls))
    found = await date_from_insertion(found) if source.name == "devices" else found
    found = gases.select_vessel(await account_for_use(found, source, calls), source, calls)
    if wording.is_about_now and ended_orders.asks_for_regimen(source, calls):
        found = await ended_orders.select_present_regimen(found, source, calls[-1].name)
        if found.entries and all(order.active for order in found.entries):
            calls = [call("active"), calls[-1]]  # a morning and an evening order are both the dose
    if calculated := await calculate_instead(found, source, calls, _apply_operations):
        return calculated
    found = convert_values(found, wording.units_asked_for)
    found = dose_units.convert_doses(found, calls, wording.mass_asked_for)
    selection = (
        await rates.date_from_rate_change(found, calls, _apply_operations)
        or await rates.average_per_hour(found, calls, _apply_operations)
        or await _apply_operations(found, calls)
    )
    selection = dose_units.warn_of_other_units(selection, calls, wording.mass_asked_for)
    selection = await _qualify(selection, found, source, calls)
    selection = await add_reports_unasked(selection, source)
    return await _check_still_given(selection, source, wording) if call("active") in calls else selection


async def _check_still_given(selection: Selection, source: Call, wording: QuestionWording) -> Selection:
    """Keep an active order from passing for a drug that is being given."""
    selection = await warn_of_held_doses(selection)
    if source.name != "orders":
        return selection
    if not wording.asks_if_ordered:
        selection = await deny_if_switched_off(selection)
        selection = selection if wording.mentions_home else await settle_home_drugs(selection)
    return await deny_if_held(selection) if wording.asks_if_given else selection


async def _qualify(result: Selection, found: Selection, source: Call, calls: Sequence[Call]) -> Selection:
    """Add the warnings without which a true result would mislead. `found` is what the first call gave."""
    result = ended_orders.warn_if_ended(await warn_if_outdated(result, source), calls)
    if source.args:
        result = await warn_if_superseded(gases.warn_of_vessels(result))
    result = see_also.mention_later_value(result, found, calls)
    result = see_also.name_earliest(see_also.state_span_of_count(result, calls), calls)
    result = await see_also.mention_other_cultures(result, found, calls)
    result = see_also.mention_part_day(see_also.count_transfusions(result, calls), found, calls)
    result = await see_also.mention_this_admission(result, found, calls, _apply_operations)
    return await see_also.state_span(result, found, calls, _apply_operations)


async def _evaluate_source(source: Call, chart: Chart, medication_sources: Sequence[str]) -> Selection:
    """Evaluate a query's first call. Given `medication_sources`, it selects from their reconciled list."""
    if source.name not in SOURCES:
        raise QueryError(f"There is no {source.name}(). The kinds are {', '.join(SOURCES)}.")
    names = [name for name in source.args if isinstance(name, str)]
    if len(names) < len(source.args) or source.keywords:
        raise QueryError(f'{source.name}() takes only names. For a field use .where(route="iv").')
    if source.name == "notes":
        return await search_notes(chart, names)
    if source.name in _CLINICAL_SOURCES:
        return await _CLINICAL_SOURCES[source.name][1](chart, names)
    if medication_sources:
        return await select_by_name(await select_medication_list(chart, medication_sources), names)
    if source.name in KINDS:
        return _doubt_identifiers(
            await select_by_name(await select_all(chart, KINDS[source.name]), names), names
        )
    if names:
        raise QueryError(f"{source.name}() takes no names.")
    return await (
        overviews.select_whole_chart(chart) if source.name == "chart" else fluids.select_volumes(chart)
    )


def _doubt_identifiers(found: Selection, names: Sequence[str]) -> Selection:
    """Keep a phone number that is never read from passing for one that the chart lacks."""
    if found.kind.name != "demographics":
        return found
    concepts = (found.chart.profile.names.concept(name, "demographics") for name in names)
    if not any(concept and concept.name in _UNREAD_DETAILS for concept in concepts):
        return found
    text = "Chartside does not read names, record numbers or contact details, so look in the EHR."
    return found.warn_and_doubt(CaveatCode.UNREAD_RESULT, text)


async def _evaluate_summary(source: Call, calls: Sequence[Call], chart: Chart) -> Selection:
    periods = [await _evaluate_argument(arg, chart) for step in calls for arg in step.args]
    if source.args or source.keywords or any(step.name != "during" or len(step.args) != 1 for step in calls):
        raise QueryError("summary() takes no names, and only .during() after it.")
    summary = await overviews.select_summary(
        chart, [p if isinstance(p, Selection) else str(p) for p in periods]
    )
    return summary if periods else await warn_of_held_doses(summary)


async def _apply_operations(selection: Selection, calls: Sequence[Call]) -> Selection:
    reductions = 0
    aggregate: str | None = None
    for step in calls:
        await asyncio.sleep(0)
        if (operation := OPERATIONS.get(step.name)) is None:
            raise QueryError(f"There is no .{step.name}. Use {', '.join((*METHODS, *FIELDS))}.")
        if aggregate:
            check_follows(step.name, aggregate)
        reductions = 0 if step.name == "per" else reductions + operation.per_period
        if reductions > 1:  # per() governs one reduction; the next is over its results
            selection = replace(selection, period=None)
        args = [await _evaluate_argument(arg, selection.chart) for arg in step.args]
        keywords = {key: await _evaluate_argument(arg, selection.chart) for key, arg in step.keywords.items()}
        selection = await operation.apply(selection, args, keywords)
        # Any step may follow results by period, which have times, or entries that came back uncounted.
        if (
            operation.role is OperationRole.AGGREGATE
            and selection.result_type is not ResultType.ENTRIES
            and not selection.period
        ):
            aggregate = step.name
    return selection


async def _evaluate_argument(given: RecordedQuery | str | int | float, chart: Chart) -> Argument:
    return await evaluate(given, chart) if isinstance(given, RecordedQuery) else given
