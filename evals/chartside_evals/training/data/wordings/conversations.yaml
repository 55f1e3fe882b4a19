# What a follow-up keeps of the question before it, and what it drops. Model-written; grammar.py describes the format.

what_about: [{say: "(and|what about|how about)", weight: 5}, "(and what about|ok and|now|same for|same thing for|and for|also|&|and how about)"]
what_about_then: [{say: "(and|what about|how about)", weight: 5}, "(and what about|ok and|same but|same thing|now|just|only|I meant|no,|sorry,|make that)"]
moving_on: ["(ok|okay,|thanks.|thanks,|got it.|next:|also,|also|and|new question:|different question,|separately,|unrelated, but|one more:|btw|right,|moving on,|good.)"]
new_question:
  - {code: "{terse_part}", say: "{terse_part}", weight: 5}
  - {code: "{full_part}", say: "{full_part}", weight: 4}
  - {code: "{full_part}", say: "{moving_on} {full_part}", weight: 1.2}
  - {code: "{short_measure}.last()", say: "({short_measure}|{newest} {short_measure}|what's (his|her|the) {short_measure}|{short_measure} now)", weight: 1.5}

follow_up:
  # A new subject keeps the period and a plain pick
  - follows: &in_period {say: "(|what was {his}) {newest} {short_measure} {when_part}(?|)", code: "answer({short_measure}{when_part}.last())"}
    say: "{what_about} {his} {short_measure2}"
    code: answer({short_measure2}{when_part}.last())
    weight: 3
  - follows: &extreme {say: "(|what was the) {extreme} {short_measure} {when_part}(?|)", code: "answer({short_measure}{when_part}{extreme})"}
    say: "{what_about} {his} {short_measure2}"
    code: answer({short_measure2}{when_part}{extreme})
    weight: 2
  - follows: &trend {say: "({short_measure} trend|how has {his} {short_measure} trended|trend {short_measure}) {when_short}(?|)", code: "answer({short_measure}{when_short}.trend())"}
    say: "{what_about} {his} {short_measure2}"
    code: answer({short_measure2}{when_short}.trend())
    weight: 2
  - follows: &latest {say: "(|{whats} {his}) {newest} {short_measure}(?|)", code: "answer({short_measure}.last())"}
    say: "{what_about} {his} {ward_lab}( and|,|/) {ward_lab2}"
    code: answer(labs("{ward_lab}", "{ward_lab2}").last())
  - {follows: *latest, say: "{what_about} {his} {calculated}", code: 'answer(calculate("{calculated}"))'}
  - {follows: *in_period, say: "{what_about} the {panel}", code: 'answer(labs("{panel}"){when_part}.last())', weight: 0.6}
  - {follows: *in_period, say: "{what_about} {his} {output} output", code: 'answer(outputs("{output}"){when_part}.sum())', weight: 0.6}
  - {follows: *extreme, say: "{what_about} the {extreme2} {short_measure2}", code: "answer({short_measure2}{when_part}{extreme2})"}
  - {follows: *extreme, say: "{what_about} {short_measure2} {when_part2}", code: "answer({short_measure2}{when_part2}{extreme})", weight: 0.6}
  - follows: {say: "{some_last} {short_measure} (values|results|readings)", code: "answer({short_measure}{some_last})"}
    say: "{what_about} {his} {short_measure2}"
    code: answer({short_measure2}{some_last})
  - follows: {say: "(|what was the) {short_measure} (on|at) {arrival}?", code: 'answer({short_measure}.during("{arrival}").first())'}
    say: "{what_about} {his} {short_measure2}"
    code: answer({short_measure2}.during("{arrival}").first())
    weight: 0.7
  - follows: {say: "when was {his} {short_measure} last (checked|done|measured)?", code: "answer({short_measure}.last().time)"}
    say: "{what_about} {his} {short_measure2}"
    code: answer({short_measure2}.last().time)
    weight: 0.7
  - follows: {say: "{what_about} {short_measure}?", code: "answer({short_measure}{extreme})"}
    say: "{what_about} {short_measure2}"
    code: answer({short_measure2}{extreme})
    weight: 0.5

  # A new subject takes no threshold
  - follows: &over {say: "(any|was {his}|did {he} have a) {short_measure} {limit} {when_part}?", code: "answer({short_measure}{when_part}{limit}.any())"}
    say: "{what_about} {his} {short_measure2}"
    code: answer({short_measure2}{when_part})
    weight: 2.5
  - follows: &times_over {say: "how many times was {his} {short_measure} {limit} {when_part}?", code: "answer({short_measure}{when_part}{limit}.count())"}
    say: "{what_about} {his} {short_measure2}"
    code: answer({short_measure2}{when_part})
  - follows: &now_over {say: "is {his} (last|latest) {short_measure} {limit}?", code: "answer({short_measure}.last(){limit}.any())"}
    say: "{what_about} {his} {short_measure2}"
    code: answer({short_measure2}.last())
    weight: 1.5
  - follows: &last_over {say: "when was {his} {short_measure} last {limit}?", code: "answer({short_measure}{limit}.last().time)"}
    say: "{what_about} {his} {short_measure2}"
    code: answer({short_measure2}.last())
    weight: 0.7
  - {follows: *over, say: "({what_about}|or|any) {short_measure2} {limit2}", code: "answer({short_measure2}{when_part}{limit2}.any())", weight: 1.5}
  - {follows: *over, say: "({what_about_then}|or|any) {limit2}", code: "answer({short_measure}{when_part}{limit2}.any())"}
  - {follows: *over, say: "(|and|what was) the {extreme} (|one|value|it got)", code: "answer({short_measure}{when_part}{extreme})"}
  - {follows: *over, say: "(when|when was that|when was the last time|what time|when did that happen)", code: "answer({short_measure}{when_part}{limit}.last().time)"}
  - {follows: *over, say: "(show (them|me|those)|which ones|list them|what were they|what were the values)", code: "answer({short_measure}{when_part}{limit})", weight: 0.6}
  - {follows: *over, say: "(what is it now|and now|what's it now|and the latest|where is it now|current value)", code: "answer({short_measure}.last())"}
  - {follows: *now_over, say: "(what is it|what was it exactly|what's the number|the actual value)", code: "answer({short_measure}.last())", weight: 0.5}

  # Only what is added up keeps a total
  - follows: &output {say: "(|total|how much|what was the total) {output} output {when_part}(?|)", code: 'answer(outputs("{output}"){when_part}.sum())'}
    say: "{what_about} {his} {short_measure}"
    code: answer({short_measure}{when_part}.last())
    weight: 2.5
  - {follows: *output, say: "{what_about} (|the|from the) {output2} (||output)", code: 'answer(outputs("{output2}"){when_part}.sum())', weight: 1.5}
  - {follows: *output, say: "{what_about} (|the) {intake} intake", code: 'answer(intake("{intake}"){when_part}.sum())', weight: 0.6}
  - {follows: *output, say: "({what_about} (|the|total) intake|and how much went in)", code: "answer(intake(){when_part}.sum())", weight: 0.6}
  - {follows: *output, say: "{what_about} (|the) (net|fluid balance|net balance|overall balance)", code: "answer(fluid_balance(){when_part}.sum())", weight: 0.7}
  - follows: &total_dose {say: "(how much {ward_drug} did {he} get|total {ward_drug} given|how much {ward_drug} has {he} had) {when_part}?", code: 'answer(given("{ward_drug}"){when_part}.dose.sum())'}
    say: "{what_about} (|the) {ward_drug2}"
    code: answer(given("{ward_drug2}"){when_part}.dose.sum())
    weight: 1.5
  - {follows: *total_dose, say: "{what_about} {his} {short_measure}", code: "answer({short_measure}{when_part}.last())", weight: 1.5}
  - {follows: *total_dose, say: "{what_about} {his} {output} output", code: 'answer(outputs("{output}"){when_part}.sum())', weight: 0.7}
  - follows: &balance {say: "(fluid balance|net I/O|what was {his} fluid balance) {when_part}(?|)", code: "answer(fluid_balance(){when_part}.sum())"}
    say: "{what_about} {his} {short_measure}"
    code: answer({short_measure}{when_part}.last())
  - {follows: *balance, say: "({what_about} (|just|the) {output} output|how much of that was {output})", code: 'answer(outputs("{output}"){when_part}.sum())', weight: 0.6}

  # A new period keeps the subject and the operation
  - {follows: *in_period, say: "({what_about_then}|what was it|) {when_part2}", code: "answer({short_measure}{when_part2}.last())", weight: 1.5}
  - {follows: *extreme, say: "({what_about_then}|) {when_part2}", code: "answer({short_measure}{when_part2}{extreme})", weight: 1.5}
  - {follows: *extreme, say: "(and|what about|) (ever|overall|of all time|across the whole record)", code: "answer({short_measure}{extreme})", weight: 0.5}
  - {follows: *trend, say: "{what_about_then} {when_part}", code: "answer({short_measure}{when_part}.trend())"}
  - {follows: *over, say: "({what_about_then}|or|any) {when_part2}", code: "answer({short_measure}{when_part2}{limit}.any())"}
  - {follows: *times_over, say: "{what_about_then} {when_part2}", code: "answer({short_measure}{when_part2}{limit}.count())", weight: 0.6}
  - {follows: *output, say: "({what_about_then}|and how much|) {when_part2}", code: 'answer(outputs("{output}"){when_part2}.sum())', weight: 1.5}
  - {follows: *total_dose, say: "({what_about_then}|and how much|) {when_part2}", code: 'answer(given("{ward_drug}"){when_part2}.dose.sum())', weight: 1.2}
  - {follows: *balance, say: "({what_about_then}|) {when_part2}", code: "answer(fluid_balance(){when_part2}.sum())"}
  - follows: &got {say: "(did {he} (get|receive) {medicine}|was {medicine} given) {when_part}?", code: 'answer(given("{medicine}"){when_part}.any())'}
    say: "({what_about_then}|or) {when_part2}"
    code: answer(given("{medicine}"){when_part2}.any())
  - follows: &stays {say: "(how many|number of) {stay_of}s {when_clinic}?", code: "answer({stay_of}{when_clinic}.count())"}
    say: "{what_about_then} {when_clinic2}"
    code: answer({stay_of}{when_clinic2}.count())
    weight: 0.7
  - follows: &abnormal {say: "(|any|which) abnormal labs {when_part}?", code: "answer(labs(){when_part}.abnormal())"}
    say: "{what_about_then} {when_part2}"
    code: answer(labs(){when_part2}.abnormal())
    weight: 0.5

  # The same result, another operation
  - {follows: *extreme, say: "(and now|what is it now|what's it now|and the (latest|current one)|where is it now|and currently)", code: "answer({short_measure}.last())", weight: 1.2}
  - {follows: *extreme, say: "(|and|what about) the (average|mean)", code: "answer({short_measure}{when_part}.mean())", weight: 0.5}
  - follows: {say: "(highest|max|peak) {short_measure} {when_short}?", code: "answer({short_measure}{when_short}.max())"}
    say: "((|and|what about|what was) the (lowest|min|minimum|nadir)|and how low (|did it go))"
    code: answer({short_measure}{when_short}.min())
  - {follows: *trend, say: "(|and|what was) the {extreme} (|one|value)", code: "answer({short_measure}{when_short}{extreme})"}
  - {follows: *trend, say: "(when did it peak|when was it highest|when was the peak)", code: "answer({short_measure}{when_short}.max().time)", weight: 0.5}
  - {follows: *in_period, say: "(show (them all|all of them|every one)|all of them|list them all|and the rest)", code: "answer({short_measure}{when_part})", weight: 0.5}
  - {follows: *latest, say: "(how long ago was that|how old is (that|it)|how many days ago)", code: 'answer({short_measure}.last().ago("days"))', weight: 0.5}
  - {follows: *latest, say: "(is that|was (it|that)) (abnormal|flagged|out of range)", code: "answer({short_measure}.last().abnormal().any())", weight: 0.5}
  - {follows: *latest, say: "how many times (has it been|was it) (checked|measured|drawn) {when_part}", code: "answer({short_measure}{when_part}.count())", weight: 0.5}
  - {follows: *latest, say: "(when was it last|when did it last go|last time it was) {limit}", code: "answer({short_measure}{limit}.last().time)", weight: 0.5}
  - follows: *latest
    say: (how much (did it change|has it changed)|what's the (change|delta)) (from|since) the (one before|previous one|prior)
    code: |-
      q = {short_measure}
      answer(q.last() - q.nth(-2))
    weight: 0.5
  - {follows: *output, say: "((break it down|split that|show it) by day|per day|and day by day|daily totals)", code: 'answer(outputs("{output}"){when_part}.per("day").sum())', weight: 0.5}

  # The same drug, another kind of entry or field
  - follows: &drug
      say: "(is {he} (|still) (on|taking) {drug}|on {drug})?"
      code: 'answer(orders("{drug}").active().any())'
    say: "(|and|what's|what is|what about) (his|her|the) home dose"
    code: answer(home_meds("{drug}").last().dose)
  - follows: &dose {say: "({drug} dose|what dose of {drug} is {he} on|what's {his} {drug} dose)(?|)", code: 'answer(orders("{drug}").last().dose)'}
    say: "((|and|what's|what about) (his|her|the) home dose|and at home|how much (does|did) {he} take at home|what was it at home)"
    code: answer(home_meds("{drug}").last().dose)
    weight: 1.5
  - {follows: *drug, say: "(is (it|that) a home med|(does|did) {he} take (it|that) at home|was {he} on it at home|and at home)", code: 'answer(home_meds("{drug}").any())'}
  - {follows: *drug, say: "(was it (|actually) given|did {he} (|actually) (get|receive) it|has {he} (had|received) any|has it been given) {when_seldom}", code: 'answer(given("{drug}"){when_seldom}.any())', weight: 1.5}
  - {follows: *dose, say: "(was (it|that) given|did {he} get (it|that)|has it been (given|administered)) {when_short}", code: 'answer(given("{drug}"){when_short}.any())'}
  - {follows: *dose, say: "(when (was it last given|did {he} last (get|have) it|was the last dose)|last given (|when))", code: 'answer(given("{drug}").last().time)'}
  - {follows: *dose, say: "(why|why is {he} on (it|that)|what's (it|that) for|what is the indication|for what)", code: 'answer(orders("{drug}").last().reason)'}
  - {follows: *dose, say: "(how often|how many times a day|and the frequency|how often does {he} take it)", code: 'answer(orders("{drug}").last().frequency)', weight: 0.7}
  - {follows: *dose, say: "(what route|which route|by what route|how is it given|and the route)", code: 'answer(orders("{drug}").last().route)', weight: 0.5}
  - {follows: *dose, say: "{what_about} (|the|his|her) {drug2}", code: 'answer(orders("{drug2}").last().dose)'}
  - {follows: *dose, say: "(what was it before|and before that|the previous dose|what was the dose before that)", code: 'answer(orders("{drug}").nth(-2).dose)', weight: 0.4}
  - {follows: *drug, say: "(was it (|ever) held|has {he} missed any (|doses)|any (held|missed) doses of it) {when_seldom}", code: 'answer(held("{drug}"){when_seldom}.any())', weight: 0.6}
  - {follows: *drug, say: "(when did {he} last (fill it|pick it up)|when was it last (filled|dispensed))", code: 'answer(dispensed("{drug}").last().time)', weight: 0.4}
  - {follows: *drug, say: "(is {he} allergic to (it|that)|any allergy to it)", code: 'answer(allergies("{drug}").any())', weight: 0.4}
  - follows: &started {say: "when (was {medicine} started|did {he} start {medicine})?", code: 'answer(orders("{medicine}").first().time)'}
    say: "(|and) (when did it (end|stop|finish)|when was it (stopped|discontinued)|stopped when|until when|the stop date)"
    code: answer(orders("{medicine}").last().end)
    weight: 1.2
  - {follows: *started, say: "(is {he} still (on|taking) it|still on it|is it still (active|ordered))", code: 'answer(orders("{medicine}").active().any())', weight: 0.7}
  - follows: &last_given {say: "when (was {medicine} last given|did {he} last (get|have) {medicine})?", code: 'answer(given("{medicine}").last().time)'}
    say: "(how much|what dose|how much did {he} get|how much was (it|that)|and the dose)"
    code: answer(given("{medicine}").last().dose)
    weight: 1.2
  - {follows: *last_given, say: "{what_about} (|the|his|her) {medicine2}", code: 'answer(given("{medicine2}").last().time)'}
  - {follows: *last_given, say: "(how many (times|doses)|how many times (has {he} had it|was it given)) {when_short}", code: 'answer(given("{medicine}"){when_short}.count())'}
  - {follows: *last_given, say: "(and the first (dose|one)|when was the first (dose|one)|when did {he} first get it)", code: 'answer(given("{medicine}").first().time)', weight: 0.5}
  - {follows: *last_given, say: "(is it still (ordered|active)|is {he} still on it|is there an active order)", code: 'answer(orders("{medicine}").active().any())', weight: 0.5}
  - {follows: *total_dose, say: "(how many doses (|was that)|in how many doses|how many times)", code: 'answer(given("{ward_drug}"){when_part}.count())', weight: 0.7}
  - {follows: *total_dose, say: "(what's ordered|what is the (ordered|prescribed) dose|what dose is it written for)", code: 'answer(orders("{ward_drug}").last().dose)', weight: 0.5}
  - {follows: *total_dose, say: "(|and|what's) (his|her|the) home dose", code: 'answer(home_meds("{ward_drug}").last().dose)', weight: 0.7}
  - {follows: *got, say: "({what_about}|or) (|the) {medicine2}", code: 'answer(given("{medicine2}"){when_part}.any())'}
  - {follows: *got, say: "(why not|why was it held|why wasn't it given|why didn't {he} get it)", code: 'answer(held("{medicine}"){when_part}.last().reason)', weight: 0.6}
  - follows: {say: "was (|the) {ward_drug} held {when_short}?", code: 'answer(held("{ward_drug}"){when_short}.any())'}
    say: (why|what for|for what reason|why was that|reason)
    code: answer(held("{ward_drug}"){when_short}.last().reason)
    weight: 0.6
  - follows: &at_home {say: "(home {ward_drug} dose|how much {ward_drug} does {he} take at home)?", code: 'answer(home_meds("{ward_drug}").last().dose)'}
    say: (and here|and in hospital|what's ordered (here|now)|what is {he} on now|and the inpatient dose)
    code: answer(orders("{ward_drug}").last().dose)
    weight: 0.7
  - {follows: *at_home, say: "{what_about} {ward_drug2}", code: 'answer(home_meds("{ward_drug2}").last().dose)', weight: 0.5}
  - follows: {say: "(last|latest) {drug_level} level?", code: 'answer(labs("{drug_level}").last())'}
    say: (when was the last dose|when was it last given|when did {he} last get it)
    code: answer(given("{drug_level}").last().time)
    weight: 0.5
  - follows: &drip {say: "({infusion} (drip|gtt) rate|what's the {infusion} running at)?", code: 'answer(infusions("{infusion}").last())'}
    say: "(|and|what was) the {extreme} (|rate) {when_short}"
    code: answer(infusions("{infusion}"){when_short}{extreme})
    weight: 0.5
  - {follows: *drip, say: "{what_about} {his} {ward_vital}", code: 'answer(vitals("{ward_vital}").last())', weight: 0.5}

  # Problems, procedures, vaccines and allergies
  - follows: &problem {say: "(does {he} have|has {he} ever had|any history of) {condition}?", code: 'answer(conditions("{condition}").any())'}
    say: (is it (still active|ongoing|current)|does {he} still have it|still active|still)
    code: answer(conditions("{condition}").active().any())
  - {follows: *problem, say: "(how many times|how many episodes|how often has {he} had it|how many times has {he} had (it|that))", code: 'answer(conditions("{condition}").count())', weight: 0.7}
  - {follows: *problem, say: "(is {he} on {medicine} for (it|that)|on {medicine} for it)", code: 'answer(orders("{medicine}").active().any())', weight: 0.5}
  - {follows: *problem, say: "(what do the notes say about (it|that)|is it mentioned in the notes|any notes on (it|that))", code: 'answer(notes("{condition}"))', weight: 0.4}
  - follows: &onset {say: "when (was {his} {condition} diagnosed|did {his} {condition} (start|begin))?", code: 'answer(conditions("{condition}").first().time)'}
    say: (|and) when did it (end|resolve|clear up|go away)
    code: answer(conditions("{condition}").last().end)
  - {follows: *onset, say: "(how long did it (last|go on)|for how long|how long did {he} have it)", code: 'answer(conditions("{condition}").last().duration("days"))', weight: 0.6}
  - {follows: *onset, say: "{what_about} {his} {condition2}", code: 'answer(conditions("{condition2}").first().time)', weight: 0.6}
  - follows: &had {say: "(has {he} (|ever) had a|any prior) {done_to}?", code: 'answer(procedures("{done_to}").any())'}
    say: (when|when was (it|that|the last one)|what date|when did {he} have it|when was it done)
    code: answer(procedures("{done_to}").last().time)
    weight: 1.2
  - {follows: *had, say: "({what_about}|or) (|a) {done_to2}", code: 'answer(procedures("{done_to2}").any())', weight: 0.6}
  - follows: &done {say: "when was {his} (|last) {procedure}?", code: 'answer(procedures("{procedure}").last().time)'}
    say: (why|what for|why was it done|what was the (indication|reason)|why did {he} (have|need) (it|that))
    code: answer(procedures("{procedure}").last().reason)
  - {follows: *done, say: "(how many times|how many has {he} had|how many in all|how many times was it done)", code: 'answer(procedures("{procedure}").count())', weight: 0.7}
  - {follows: *done, say: "(what did (it show|they find)|and the (findings|report)|what does the report say)", code: 'answer(procedures("{procedure}").last().report())', weight: 0.7}
  - {follows: *done, say: "(and the one before (|that)|and before that|the previous one)", code: 'answer(procedures("{procedure}").nth(-2).time)', weight: 0.5}
  - {follows: *done, say: "(|what was the) first {short_measure} after (it|that)", code: 'answer({short_measure}.after(procedures("{procedure}").last()).first())', weight: 0.5}
  - follows: &shot {say: "(has {he} had|did {he} get) (a|the) {immunized}?", code: "answer({immunized}.any())"}
    say: (when|when was (it|that|the last one)|what date|when did {he} get it|when was it given)
    code: answer({immunized}.last().time)
  - {follows: *shot, say: "(how many (|doses|times)|how many has {he} had)", code: "answer({immunized}.count())", weight: 0.6}
  - {follows: *shot, say: "({what_about}|or) (|the) {vaccine2}", code: 'answer(vaccines("{vaccine2}").any())', weight: 0.8}
  - follows: &allergy {say: "(is {he}|) allergic to {allergen}?", code: 'answer(allergies("{allergen}").any())'}
    say: (how (bad|severe) (|is it)|is it (severe|serious)|severity)
    code: answer(allergies("{allergen}").severity)
    weight: 0.5
  - {follows: *allergy, say: "(any others|anything else|any other allergies|what else is {he} allergic to)", code: 'answer(allergies().without("{allergen}"))', weight: 0.5}

  # Cultures, reports, lines and stays
  - follows: &grew {say: "what (grew|is growing) in the {cultured}?", code: "answer({cultured}.last().organism)"}
    say: (when was (it|that) (|sent|drawn|collected)|when|from when|what date)
    code: answer({cultured}.last().time)
    weight: 0.8
  - {follows: *grew, say: "{what_about} (|the|in the) {specimen2}", code: 'answer(cultures("{specimen2}").last().organism)'}
  - follows: &positive {say: "any positive {cultured} {when_short}?", code: "answer({cultured}{when_short}.positive().any())"}
    say: (what grew|with what|which (organism|bug)|for what|growing what)
    code: answer({cultured}{when_short}.positive().organism)
    weight: 0.8
  - {follows: *positive, say: "(how many|how many times|how many were positive)", code: "answer({cultured}{when_short}.positive().count())", weight: 0.4}
  - follows: &report {say: "(what did the (|last) {report} show|{report} result)?", code: 'answer(reports("{report}").last())'}
    say: (when was (it|that) (|done)|when|what date|from when)
    code: answer(reports("{report}").last().time)
    weight: 0.7
  - {follows: *report, say: "{what_about} the {report2}", code: 'answer(reports("{report2}").last())', weight: 0.8}
  - {follows: *report, say: "(who (read|reported|signed) (it|that)|read by whom)", code: 'answer(reports("{report}").last().author)', weight: 0.3}
  - follows: &line {say: "(does {he} (|still) have a {device}|is the {device} still in)?", code: 'answer(devices("{device}").active().any())'}
    say: (since when|when (was it (placed|put in)|did it go in)|placed when)
    code: answer(devices("{device}").last().time)
    weight: 0.7
  - {follows: *line, say: "(when (did it come out|was it (removed|pulled))|removed when)", code: 'answer(devices("{device}").last().end)', weight: 0.4}
  - {follows: *line, say: "(where|where is it|which side|what site)", code: 'answer(devices("{device}").last().site)', weight: 0.4}
  - follows: &stay {say: "when was {his} last {stay_of}?", code: "answer({stay_of}.last().time)"}
    say: (when did it end|until when|and when did {he} leave)
    code: answer({stay_of}.last().end)
    weight: 0.5
  - {follows: *stay, say: "(how long (|was it|did it last|did {he} stay)|for how long|how many days)", code: 'answer({stay_of}.last().duration("days"))', weight: 0.6}
  - {follows: *stays, say: "(what for|why|what were they for|for what reasons)", code: "answer({stay_of}{when_clinic}.reason)", weight: 0.5}
  - {follows: *stays, say: "{what_about} {stay_of2}s", code: "answer({stay_of2}{when_clinic}.count())", weight: 0.5}

  # After a calculator, a view or a list
  - follows: &calculated {say: "(|{whats} {his}) {calculated_series}?", code: 'answer(calculate("{calculated_series}"))'}
    say: "(and|what about|what was it|how about) {when_part}"
    code: answer(calculate("{calculated_series}"){when_part}.last())
  - {follows: *calculated, say: "(trend (it|that)|and the trend|how has it (changed|been trending)|is it (improving|getting worse)) {when_seldom}", code: 'answer(calculate("{calculated_series}"){when_seldom}.trend())', weight: 0.7}
  - {follows: *calculated, say: "{what_about} {his} {calculated}", code: 'answer(calculate("{calculated}"))', weight: 0.7}
  - {follows: *calculated, say: "{what_about} {his} {short_measure}", code: "answer({short_measure}.last())"}
  - follows: &critical {say: "(|show|which) critical (labs|results|values) {when_part}?", code: 'answer(view("critical"){when_part})'}
    say: "{what_about_then} {when_part2}"
    code: answer(view("critical"){when_part2})
    weight: 0.5
  - follows: &prn {say: "(prn use|what prn meds did {he} get|prn doses) {when_part}?", code: 'answer(view("prn"){when_part})'}
    say: "{what_about_then} {when_part2}"
    code: answer(view("prn"){when_part2})
    weight: 0.5
  - {follows: *prn, say: "how much (|of that was) {prn_drug} (|in total)", code: 'answer(given("{prn_drug}"){when_part}.dose.sum())', weight: 0.5}
  - follows: &news {say: "(what's new|anything new) {when_part}?", code: 'answer(view("new"){when_part})'}
    say: "{what_about_then} {when_part2}"
    code: answer(view("new"){when_part2})
    weight: 0.5
  - follows: &med_rec {say: "(|show the|do a) med rec", code: 'answer(view("med rec"))'}
    say: (which (|ones|of those) (were|are) not ordered|what was not ordered|just the ones not ordered)
    code: answer(view("med rec").where(status="not ordered"))
    weight: 0.4
  - {follows: *med_rec, say: "(what about|how about|just|and) (|the) {ward_drug}", code: 'answer(view("med rec", "{ward_drug}"))', weight: 0.4}
  - follows: &lines {say: "(lines and drains|what lines does {he} have|lines)?", code: 'answer(view("lines"))'}
    say: when (did the {device} go in|was the {device} placed)
    code: answer(devices("{device}").last().time)
    weight: 0.4
  - follows: &courses {say: "(antibiotics so far|history of antibiotics|courses of antibiotics)?", code: 'answer(view("antibiotics"))'}
    say: (which (|ones|of those) are (still going|active|current)|just the (current|active) ones)
    code: answer(view("antibiotics").active())
    weight: 0.4
  - follows: &meds {say: "(current meds|med list|what is {he} (on|taking))?", code: answer(orders().active())}
    say: (and at home|what about at home|and (|his|her) home meds)
    code: answer(home_meds())
    weight: 0.5
  - {follows: *meds, say: "((which|which of (them|those)) are {medicines}|(just|only) the {medicines})", code: 'answer(orders("{medicines}").active())', weight: 0.6}
  - follows: {say: "(last|latest) {panel}?", code: 'answer(labs("{panel}").last())'}
    say: (which (|ones|of those) (are|were) abnormal|(just|only) the abnormal ones|what was out of range)
    code: answer(labs("{panel}").last().abnormal())
    weight: 0.5

  # A pronoun in a request that is declined
  - {follows: *dose, say: "(|so|and) {about_a_drug}", code: 'decline("advice")', weight: 0.7}
  - {follows: *last_given, say: "(|so) {about_another_dose}", code: 'decline("advice")', weight: 0.4}
  - {follows: *grew, say: "(|so) {about_a_culture}", code: 'decline("advice")', weight: 0.4}
  - {follows: *trend, say: "(|and) {forecast_of_a_result}", code: 'decline("prognosis")', weight: 0.3}
  - {follows: *latest, say: "{what_about} {someone_else}", code: 'decline("other_patient")', weight: 0.4}

  # A complete new question takes nothing from the one before
  - {follows: *in_period, weight: 4, <<: &anew {say: "{new_question}", code: "answer({new_question})"}}
  - {follows: *extreme, weight: 5, <<: *anew}
  - {follows: *trend, weight: 2, <<: *anew}
  - {follows: *over, weight: 5, <<: *anew}
  - {follows: *times_over, weight: 2, <<: *anew}
  - {follows: *now_over, <<: *anew}
  - {follows: *last_over, <<: *anew}
  - {follows: *output, weight: 5, <<: *anew}
  - {follows: *total_dose, weight: 4, <<: *anew}
  - {follows: *balance, weight: 2, <<: *anew}
  - {follows: *got, weight: 2, <<: *anew}
  - {follows: *stays, <<: *anew}
  - {follows: *abnormal, <<: *anew}
  - {follows: *positive, <<: *anew}
  - {follows: *critical, weight: 0.6, <<: *anew}
  - {follows: *prn, weight: 0.6, <<: *anew}
  - {follows: *news, <<: *anew}
  - {follows: *med_rec, weight: 0.4, <<: *anew}
  - {follows: *lines, weight: 0.4, <<: *anew}
  - {follows: *courses, weight: 0.4, <<: *anew}
  - {follows: *calculated, <<: *anew}
  - {follows: *last_given, <<: *anew}
  - {follows: *dose, <<: *anew}
  - {follows: *onset, weight: 0.6, <<: *anew}
  - {follows: *done, weight: 0.6, <<: *anew}
  - {follows: *shot, weight: 0.5, <<: *anew}
  - {follows: *grew, weight: 0.6, <<: *anew}
  - {follows: {say: "{part}?", code: "answer({part})"}, weight: 6, <<: *anew}
  - {follows: {say: "{related_parts}?", code: "answer({related_parts})"}, weight: 1.5, <<: *anew}
  - {follows: {say: "{tmax} {when_part}?", code: 'answer(vitals("{tmax}"){when_part}.max())'}, weight: 2, <<: *anew}
  - {follows: {say: "vitals {when_part}", code: 'answer(view("vitals"){when_part})'}, <<: *anew}
  - {follows: {say: "{what_about} {when_part}?", code: "answer({short_measure}{when_part}{aggregate})"}, <<: *anew}
  - {follows: {say: "average {short_measure} {when_given}?", code: "answer({short_measure}{when_given}.mean())"}, <<: *anew}
  - {follows: {say: "daily {aggregate} {short_measure} {when_part}", code: 'answer({short_measure}{when_part}.per("day"){aggregate})'}, weight: 0.6, <<: *anew}
  - {follows: {say: "how many doses of {medicine} {when_part}?", code: 'answer(given("{medicine}"){when_part}.count())'}, <<: *anew}
  - {follows: {say: "total {intake} intake {when_part}", code: 'answer(intake("{intake}"){when_part}.sum())'}, weight: 0.6, <<: *anew}
  - {follows: {say: "any held doses {when_part}?", code: "answer(held(){when_part})"}, weight: 0.5, <<: *anew}
  - {follows: {say: "what procedures did {he} have {when_clinic}?", code: "answer(procedures(){when_clinic})"}, weight: 0.6, <<: *anew}
  - {follows: {say: "lowest {calculated_series} {when_part}?", code: 'answer(calculate("{calculated_series}"){when_part}.min())'}, weight: 0.5, <<: *anew}
  - {follows: {say: "first {short_measure} after {milestone}?", code: "answer({short_measure}.after({milestone}).first())"}, weight: 0.7, <<: *anew}
  - {follows: {say: "summarize {short_stay}", code: 'answer(summary().during("{short_stay}"))'}, weight: 0.5, <<: *anew}
  - {follows: *extreme, say: "(|what's {his}|what is {his}) (latest|current|most recent) {short_measure}", code: "answer({short_measure}.last())"}
  - {follows: *over, say: "({short_measure} trend|how is {his} {short_measure} trending)", code: "answer({short_measure}.trend())", weight: 0.6}
  - {follows: *over, say: "(has {his} {short_measure2} ever been|ever had a {short_measure2}) {limit2}", code: "answer({short_measure2}{limit2}.any())", weight: 0.6}
  - {follows: *extreme, say: "(|what is {his}) {extreme2} {short_measure2} (ever|on record)", code: "answer({short_measure2}{extreme2})", weight: 0.6}
  - {follows: *total_dose, say: "is {he} (|still) on {medicine}", code: 'answer(orders("{medicine}").active().any())'}
  - {follows: *got, say: "when (was {medicine2} last given|did {he} last get {medicine2})", code: 'answer(given("{medicine2}").last().time)'}
  - {follows: *output, say: "({newest} {short_measure}|{short_measure}|what's (his|her) {short_measure})", code: "answer({short_measure}.last())", weight: 2}
  - {follows: *output, say: "{two_parts}", code: "answer({two_parts})", weight: 0.7}
  - {follows: *extreme, say: "{related_parts}", code: "answer({related_parts})", weight: 0.7}
  - {follows: *over, say: "{advice_words}", code: 'decline("advice")', weight: 0.5}
