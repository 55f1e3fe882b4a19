# More questions that lean on the one before. Model-written; grammar.py describes the format.

follow_up:
  - follows: &latest {say: "(|{whats} {his}) {newest} {short_measure}(?|)", code: "answer({short_measure}.last())"}
    say: (and|and his|and her|&|what about the|how about the|now|also|ok and|same for) {short_measure2} (||too|pls)
    code: answer({short_measure2}.last())
    weight: 1.5
  - follows: *latest
    say: (before that|prior|previous|and the previous|what was it before|the one before that|and before|prior to that|what was the prior one|up from what|down from)
    code: answer({short_measure}.nth(-2))
  - follows: *latest
    say: (when|when was that|when was it (drawn|done|taken|checked)|what time|what date|from when|date)
    code: answer({short_measure}.last().time)
  - follows: *latest
    say: (|and|and the|what was the|what about the) {aggregate} (||one|value)
    code: answer({short_measure}{when_short}{aggregate})
  - follows: *latest
    say: (and|what about|what was it|how about) {when_recent}
    code: answer({short_measure}{when_recent}.last())
    weight: 0.7
  - follows: *latest
    say: (and|what was it|vs) (on|at) {arrival}
    code: answer({short_measure}.during("{arrival}").first())
    weight: 0.3
  - follows: *latest
    say: (trend it|show the trend|trending|better or worse|up or down|is that improving|over time|plot it)
    code: answer({short_measure}{when_seldom}.trend())
    weight: 0.6
  - follows: *latest
    say: (|show the|give me the|and the) {some_last}
    code: answer({short_measure}{some_last})
    weight: 0.5
  - follows: *latest
    say: (has it (|ever) been|ever|was it ever|any) {limit}
    code: answer({short_measure}{limit}.any())
    weight: 0.4
  - follows: *latest
    say: (should I (treat|replete|worry about|recheck) (it|that)|why is it (so high|low|up)|what does that mean|is that dangerous|what should I (do|give))
    code: decline("advice")
    weight: 0.6
  - follows: *latest
    say: (repeat it|recheck it in the morning|order another|replete it|send another one)
    code: decline("action")
    weight: 0.3
  - follows: {say: "any {short_measure} {limit} {when_recent}?", code: "answer({short_measure}{when_recent}{limit}.any())"}
    say: (how many|how many times|how often)
    code: answer({short_measure}{when_recent}{limit}.count())
    weight: 0.3
  - follows: &taking {say: "(|is {he}) (|still) on {medicine}?", code: 'answer(orders("{medicine}").active().any())'}
    say: (since when|when was it started|started when|when did (we|{he}) start (it|that))
    code: answer(orders("{medicine}").first().time)
    weight: 0.5
  - {follows: *taking, say: "(why|what for|for what|indication|what's it for)", code: 'answer(orders("{medicine}").last().reason)', weight: 0.3}
  - {follows: *taking, say: "(which one|which|what exactly|which ones)", code: 'answer(orders("{medicine}").active())', weight: 0.4}
  - {follows: *taking, say: "(how often|frequency)", code: 'answer(orders("{medicine}").last().frequency)', weight: 0.2}
  - {follows: *taking, say: "(when was it last given|when did {he} last get it|last given)", code: 'answer(given("{medicine}").last().time)', weight: 0.4}
  - {follows: *taking, say: "(ever|has {he} ever been|in the past|was {he} ever)", code: 'answer(orders("{medicine}").any())', weight: 0.2}
  - {follows: *taking, say: "(stop it|hold it|d/c it|start one|increase it|refill it)", code: 'decline("action")', weight: 0.3}
  - follows: &got {say: "did {he} get {medicine} {when_recent}?", code: 'answer(given("{medicine}"){when_recent}.any())'}
    say: (how many doses|how many times|how many)
    code: answer(given("{medicine}"){when_recent}.count())
    weight: 0.3
  - {follows: *got, say: "(how much|how much in total|total dose)", code: 'answer(given("{medicine}"){when_recent}.dose.sum())', weight: 0.3}
  - {follows: *got, say: "(when|what time|when was the last one)", code: 'answer(given("{medicine}"){when_recent}.last().time)', weight: 0.3}
  - follows: &history {say: "(hx of|h/o|does {he} have) {condition}?", code: 'answer(conditions("{condition}").any())'}
    say: (since when|when was it diagnosed|diagnosed when|when did it start)
    code: answer(conditions("{condition}").first().time)
    weight: 0.4
  - {follows: *history, say: "(and|what about|or|how about) {condition2}", code: 'answer(conditions("{condition2}").any())', weight: 0.4}
  - follows: {say: "(|any) {allergen} allergy?", code: 'answer(allergies("{allergen}").any())'}
    say: (and|what about|how about) {allergen2}
    code: answer(allergies("{allergen2}").any())
    weight: 0.3
  - follows: {say: "last {immunized}?", code: "answer({immunized}.last().time)"}
    say: (and|what about|and the) {immunized2}
    code: answer({immunized2}.last().time)
    weight: 0.3
  - follows: {say: "when was the last {report}?", code: 'answer(reports("{report}").last().time)'}
    say: (what did it show|result|and the read|findings)
    code: answer(reports("{report}").last())
    weight: 0.3
  - follows: {say: "when was the last {stay_of}?", code: "answer({stay_of}.last().time)"}
    say: (why|what for|reason|what was it for)
    code: answer({stay_of}.last().reason)
    weight: 0.3
  - follows: {say: "what grew in the {cultured}?", code: "answer({cultured}.last().organism)"}
    say: (|is it) (sensitive|susceptible|resistant) to {antibiotic}
    code: answer({cultured}.positive().last().susceptibility.named("{antibiotic}"))
    weight: 0.3
