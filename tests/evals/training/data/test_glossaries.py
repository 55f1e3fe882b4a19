from random import Random

import pytest

from chartside_agent.chart.names import Label
from chartside_agent.chart.names.lexicon import shipped_lexicon
from chartside_evals.training.data.glossaries import follow_links, link_example, plant_names

NAMES = {
    "care_plans": [Label("Lymphedema care"), Label("Psoriasis flare plan")],
    "conditions": [Label("Dislocation of shoulder"), Label("Viral laryngitis")],
}


@pytest.mark.parametrize(
    ("question", "written", "taught"),
    [
        ("any lymphedema care", 'procedures("lymphedema care")', 'care_plans("lymphedema care")'),
        (
            "dislocated her shoulder?",
            'conditions("Dislocation of shoulder")',
            'conditions("dislocated her shoulder")',
        ),
        ("was a shoulder ever dislocated", 'conditions("Dislocation of shoulder")', None),
        # A link to part of a name, or to a plan for a problem, must not change what is asked.
        ("any reflux laryngitis", 'conditions("reflux laryngitis")', None),
        ("any psoriasis flare", 'conditions("psoriasis flare")', None),
    ],
)
async def test_a_program_follows_a_link_that_stands_for_its_whole_name(question, written, taught):
    links = await link_example(question, NAMES, shipped_lexicon())
    assert follow_links(f"answer({written})", question, links) == f"answer({taught or written})"


def test_most_names_are_planted_and_the_charts_own_are_left_as_they_were():
    random = Random(0)
    planted = [plant_names('answer(care_plans("gait training"))', NAMES, random) for _ in range(100)]
    assert 70 < sum(Label("Gait training") in names["care_plans"] for names in planted) < 100
    assert len(NAMES["care_plans"]) == 2
