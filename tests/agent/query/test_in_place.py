import pytest

from tests.agent.chart.fhir_builders import at, cited, find, named, ref, resource


def done(name, day):
    return resource("Procedure", code=named(name), performedDateTime=at(day))


def ventilated(start, end=None):
    period = {"start": at(start), "end": end and at(end)}
    status = "completed" if end else "in-progress"
    return resource("Procedure", status=status, code=named("Invasive ventilation"), performedPeriod=period)


PACEMAKER = resource("Device", status="active", type=named("Pacemaker"))
AIRWAYS = ['devices("ETT")', 'devices("ventilator")', 'procedures("intubation")', 'procedures("ventilation")']


@pytest.mark.parametrize("source", AIRWAYS)
def test_a_period_of_ventilation_answers_for_the_airway(source):
    chart = [PACEMAKER, done("Intubation", 9), running := ventilated(9)]
    found = find(f"{source}.active().any()", *chart)
    assert (found.value, cited(found)) == (True, {ref(running)})
    assert find(f"{source}.day()", *chart).value == 4
    assert find(f"{source}.active().any()", PACEMAKER, done("Intubation", 2), ventilated(2, 5)).value is False


@pytest.mark.parametrize("source", AIRWAYS)
def test_an_intubation_that_nothing_closes_prevents_a_no(source):
    chart = [PACEMAKER, ventilated(2, 5), done("Intubation", 10)]
    assert find(f"{source}.active().any()", *chart).status == "incomplete"
    assert find(f"{source}.active().any()", *chart, done("Extubation", 11)).value is False


def test_a_ventilator_is_no_sign_of_a_breathing_tube_after_a_tracheostomy():
    chart = [PACEMAKER, ventilated(2), done("Tracheostomy", 8)]
    assert find('devices("ETT").active().any()', *chart).status == "incomplete"
    assert find('devices("ventilator").active().any()', *chart).value is True


def test_a_placement_with_no_device_record_prevents_a_no_until_a_removal():
    ask, chart = 'devices("chest tube").active().any()', [PACEMAKER, done("Chest tube placement", 8)]
    assert find(ask, *chart).status == "incomplete"
    assert find(ask, *chart, done("Removal of chest tube", 10)).value is False
    assert find('devices("Foley").active().any()', *chart).value is False


@pytest.mark.parametrize("source", AIRWAYS)
def test_an_extubation_prevents_a_yes_from_a_period_that_was_left_open(source):
    ask = f"{source}.active().any()"
    assert find(ask, PACEMAKER, ventilated(9), done("Extubation", 11)).status == "incomplete"
    assert find(ask, PACEMAKER, done("Extubation", 5), ventilated(9)).value is True
