# Questions that lean on the one before. Model-written; grammar.py describes the format.

follow_up:
  - follows: {say: "{pick} {short_measure} {when_short}", code: "answer({short_measure}{when_short}{pick})"}
    say: (and|what about|how about|and the|same for) {short_measure2}
    code: answer({short_measure2}{when_short}{pick})
    weight: 2
  - follows: {say: "(what was the|) {aggregate} {short_measure} {when_recent}?", code: "answer({short_measure}{when_recent}{aggregate})"}
    say: (and|what about|how about) {when_recent2}
    code: answer({short_measure}{when_recent2}{aggregate})
    weight: 1.5
  - follows: {say: "{aggregate} {short_measure} {when_recent}?", code: "answer({short_measure}{when_recent}{aggregate})"}
    say: (and|what about) {short_measure2}
    code: answer({short_measure2}{when_recent}{aggregate})
  - follows: {say: "{latest} {short_measure} {when_short}", code: "answer({short_measure}{when_short}.last())"}
    say: (and|what about) the {aggregate}
    code: answer({short_measure}{when_short}{aggregate})
  - follows: {say: "(what was the|) {latest} {short_measure}?", code: "answer({short_measure}.last())"}
    say: (and (the one|) before that|the one before|previous one|and prior)
    code: answer({short_measure}.nth(-2))
  - follows: {say: "(what was the|) {latest} {short_measure}?", code: "answer({short_measure}.last())"}
    say: (trend|and the trend|how is it trending|is it going (up|down)) {when_short}
    code: answer({short_measure}{when_short}.trend())
  - follows: {say: "{extreme} {short_measure} {when_short}", code: "answer({short_measure}{when_short}{extreme})"}
    say: (when|when was that|at what time)
    code: answer({short_measure}{when_short}{extreme}.time)
  - follows: {say: "What was {whose} {pick} {measure} {when}", code: "answer({measure}{when}{pick})"}
    say: (when|when was that|when was it taken)
    code: answer({measure}{when}{pick}.time)
    weight: 0.6
  - follows: {say: "Was {patient} {treated} {when}", code: "answer({treated}{when}.any())"}
    say: (how many times|how often)
    code: answer({treated}{when}.count())
    weight: 0.6
  - follows: {say: "Has {patient} had a {dated_thing} {when}", code: "answer({dated_thing}{when}.any())"}
    say: when was the {pick} (one|)
    code: answer({dated_thing}{when}{pick}.time)
    weight: 0.6
  - follows: {say: "(is {patient}|) on {medicine}?", code: 'answer(orders("{medicine}").active().any())'}
    say: (what dose|dose|how much)
    code: answer(orders("{medicine}").last().dose)
    weight: 0.6
  - follows: {say: "(is {patient}|) on {medicine}?", code: 'answer(orders("{medicine}").active().any())'}
    say: (and|what about) {medicine2}
    code: answer(orders("{medicine2}").active().any())
    weight: 0.6
  - follows: {say: "allergic to {allergen}?", code: 'answer(allergies("{allergen}").any())'}
    say: (what reaction|what happens|what's the reaction)
    code: answer(allergies("{allergen}").reaction)
    weight: 0.4
  - follows: {say: "what grew in the {specimen}?", code: 'answer(cultures("{specimen}").last().organism)'}
    say: (sensitivities|what is it sensitive to|susceptibilities)
    code: answer(cultures("{specimen}").positive().last().susceptibility)
    weight: 0.4
  # A new question, which must take nothing from the one before
  - follows: {say: "{note}?", code: "{note}"}
    say: "{note2}"
    code: "{note2}"
    weight: 3
