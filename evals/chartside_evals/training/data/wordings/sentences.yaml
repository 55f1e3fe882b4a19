# Questions in full sentences, without their closing mark. Model-written; grammar.py describes the format.

sentence:
  # Any kind of event
  - code: answer({dated_thing}{when}.any())
    weight: 5
    say: |-
      has {patient} @ (had|had|received|undergone|gotten) (a|any|any) {dated_thing}
      did {patient} @ {have} (a|any) {dated_thing}(|s)
      (was|is) there (a|any) {dated_thing} @ (for|on record for|recorded for) {them}
      (have|were) (any|) {dated_thing}s (been|) {done} @ (for|on) {them}
      (has there been|does the chart show) (a|any) {dated_thing} (result|) {of_them}
      (can you tell me|do you know|check) (if|whether) {patient} {had} (a|any) {dated_thing}
  - code: answer({dated_thing}{when}.count())
    weight: 7
    say: |-
      how many {dated_thing}s @ (did {patient} {have}|has {patient} had|were {done} for {them})
      how (many times|many times|often) @ (did {patient} {have}|has {patient} had|has {patient} received) (a|the|) {dated_thing}
      {count_of} times @ (that|) {patient} {had} (a|the|) {dated_thing}
      {count_of} {dated_thing}s @ ({of_them}|that {patient} {had}|{patient} has had)
      how many times was (a|the) {dated_thing} {done} @ (for|on) {them}
  - code: answer({dated_thing}{when}{pick}.time)
    weight: 6
    say: |-
      when @ was {whose} {pick} {dated_thing}
      {at_what_time} was the {pick} {dated_thing} {of_them} (|{done})
      (when|when|what) was the {pick} time @ (that|) {patient} {had} (a|a|the|any) {dated_thing}
      {at_what_time} @ did {patient} {have} (a|the|any) {dated_thing} @ for the {pick} time
      {at_what_time} did {patient} {have} (the|their) {pick} {dated_thing}
      {what} the (time|date|date and time) of {whose} {pick} {dated_thing}
  - code: answer({dated_thing}{when}{end}.time)
    weight: 2
    say: "{at_what_time} @ did {patient} {end} {have} (a|the|any) {dated_thing}"
  - code: answer({any_event}{when}{pick}.name)
    weight: 7
    say: |-
      {what} the name of the {pick} {any_event} @ (that|which|) {patient} {had}
      {what} the name of {whose} {pick} {any_event}
      {what} the name of the {any_event} (that|) @ {patient} {had} (for the {pick} time|{pick})
      {what} the name of the {any_event} (that|) {patient} {pick} {had}
      (what|which) {any_event} did {patient} @ ({pick} {have}|{have} {pick}|{have} for the {pick} time)
      (what|which) {any_event} was ({pick} {done}|{done} {pick}|{pick} given) @ (for|on|to) {them}
      what was the {pick} {any_event} (that|) {patient} {had}
  - code: answer({any_event}{when}.distinct())
    weight: 1.5
    say: |-
      (what|which) {any_event}s @ (did {patient} {have}|has {patient} had|were {done})
      {list_of} (names of the|) {any_event}s (that {patient} {had}|{of_them})
  - code: answer({any_event}{when}.distinct().count())
    say: |-
      how many (different|distinct|unique|kinds of) {any_event}s did {patient} {have}
      {count_of} (different|distinct|unique) {any_event}s {of_them}
  - code: answer({dated_thing}{when_now}{end}.ago({unit}))
    weight: 4
    say: |-
      how many {unit} {passed} @ since {patient} (|has) {end} {had} (a|the) {dated_thing}
      how many {unit} {passed} since the {end} time @ (that|) {patient} {had} (a|the) {dated_thing}
      how many {unit} {passed} since {whose} {end} {dated_thing}
      how many {unit} {passed} since {patient} {had} (a|the) {dated_thing} @ for the {end} time
      {what} the number of {unit} since the {end} {dated_thing} {of_them}
  - code: answer({dated_thing}{end}.ago({unit}))
    say: |-
      how many {unit} (ago was|since|{passed} since) {whose} {end} {dated_thing}
      how long ago, in {unit}, did {patient} {end} {have} a {dated_thing}
  - code: answer({dated_thing}{when_series}{per}.count())
    weight: 0.5
    say: how many {dated_thing}s did {patient} {have} {per}
  - code: answer({treated}{when}.any())
    weight: 4
    say: |-
      has {patient} @ (|ever) been {treated}
      was {patient} @ {treated}
      (can you tell me|do you know|check) (if|whether) {patient} (was|has been) {treated}
  - code: answer({treated}{when}.count())
    weight: 3.5
    say: |-
      how (many times|many times|often) @ (was {patient}|has {patient} been) {treated}
      {count_of} times @ (that|) {patient} (was|has been) {treated}
  - code: answer({treated}{when}{end}.time)
    weight: 4.5
    say: |-
      {at_what_time} @ was {patient} {end} {treated}
      (when|when|what) was the {end} time @ (that|) {patient} was {treated}
      {at_what_time} was {patient} {treated} @ for the {end} time
  - code: answer({treated}{when_now}{end}.ago({unit}))
    weight: 1.5
    say: |-
      how many {unit} {passed} since {patient} was {end} {treated}
      how many {unit} {passed} since the {end} time @ {patient} was {treated}

  # Measurements
  - code: answer({measure}{when}{pick})
    weight: 4
    say: |-
      {what} {whose} {pick} (|measured|recorded) {measure} (|{value})
      {what} the {pick} {value} of {measure} @ {of_them}
      {what} the {measure} {of_them} @ (when it was|when|as) {pick} {measured}
  - code: answer({measure}{when}{several})
    weight: 0.7
    say: "{list_of} {several} {measure} {value}s {of_them}"
  - code: answer({measure}{when})
    say: |-
      {list_of} {measure} {value}s {of_them}
      (show|list|give me) all (of|) {whose} {measure} {value}s
  - code: answer({measure}.during("{moment}"))
    weight: 0.5
    say: "{what} {whose} {measure} (|{value}|{measured}) at {moment}"
  - code: answer({measure}{when}{aggregate})
    weight: 3.2
    say: |-
      {what} {whose} {aggregate} {measure} (|{value})
      {what} the {aggregate} ({measure} (|{value})|{value} of {measure}) @ {of_them}
  - code: answer({measure}{when_series}{periodic}{aggregate})
    weight: 6
    say: |-
      ({what}|{what}|list) {whose} {periodic} {aggregate} {measure} (|{value}|{value}s)
      ({what}|list) the {periodic} {aggregate} ({measure} (|{value})|{value} of {measure}|of {measure}) @ {of_them}
      {what} the {aggregate} {periodic} {measure} {of_them}
  - code: answer(labs("{lab}"){when}.sum())
    weight: 0.3
    say: "{what} the (total|sum) of {whose} {lab} {value}s"
  - code: answer({weight}{when_series}{periodic}{aggregate})
    weight: 1.2
    say: |-
      ({what}|{what}|list) {whose} {periodic} {aggregate} {weight}
      ({what}|list) the {periodic} {aggregate} {weight} {of_them}
  - code: answer({measure}{when_series}{per}{aggregate})
    weight: 1.3
    say: |-
      {what} {whose} {aggregate} {measure} (|{value}) {per}
      {what} the {aggregate} {measure} {of_them} {per}
  - code: answer({measure}{when}{end}.time)
    weight: 2.5
    say: |-
      {at_what_time} @ was {whose} {measure} ({end} {measured}|{measured} for the {end} time)
      (when|what) was the {end} time @ (that|) ({whose} {measure} was|the {measure} of {them} was|{patient} had their {measure}) {measured}
  - code: answer({measure}{when}.count())
    say: |-
      how (many times|often) was {whose} {measure} {measured}
      {count_of} times (that|) the {measure} {of_them} was {measured}
  - code: answer({measure}{when}.any())
    weight: 0.8
    say: (was {whose} {measure}|has {whose} {measure} been|has the {measure} of {them} been) {measured}
  - code: answer({measure}{when}{extreme}{end}.time)
    weight: 1.5
    say: |-
      (when|what) was the {end} time @ (that|) {patient} had (the|their|a) {extreme} ({measure}|{value} of {measure})
      when @ did {patient} {end} (have|reach) the {extreme} {measure} (|{value})
      when was {whose} {measure} at its {extreme} for the {end} time
  - code: answer({measure}{when}{extreme}.time)
    weight: 0.7
    say: |-
      {at_what_time} was {whose} {extreme} {measure} (|{value})
      when was {whose} {measure} (at its|the) {extreme}
  - code: answer({measure}{when}{threshold}{end}.time)
    weight: 2
    say: |-
      (when|what) was the {end} time @ (that|) ({whose} {measure} was|the {measure} of {them} was|{patient} had a {measure}) {threshold}
      {at_what_time} @ was {whose} {measure} ({end} (|{measured}) {threshold}|{threshold} for the {end} time)
  - code: answer({measure}{when}{threshold}.any())
    weight: 2
    say: |-
      (was {whose} {measure} (|ever)|has {whose} {measure} (|ever) been|has the {measure} of {them} been) {threshold}
      (did {patient} have|has {patient} had) (a|any) {measure} (|{value}) {threshold}
  - code: answer({measure}{when}{threshold}.count())
    weight: 1.3
    say: |-
      how (many times|often) was {whose} {measure} {threshold}
      {count_of} ({measure} {value}s|times {whose} {measure} was) {threshold}
  - code: answer({measure}{when}.abnormal().any())
    weight: 0.5
    say: (was {whose} {measure} (|ever) (abnormal|out of range)|has {patient} had (an|any) abnormal {measure})
  - code: answer({measure}{when}.trend())
    weight: 0.7
    say: |-
      how (has {whose} {measure} (trended|been trending)|is {whose} {measure} trending)
      {what} the trend (in|of) {whose} {measure}
      is {whose} {measure} (going up or down|rising|falling|improving|getting worse)
  - code: |-
      q = {measure}{when_given}
      answer(q{later_pick} - q{earlier_pick})
    weight: 2
    say: |-
      {what} the (change|difference) in {whose} {measure} (from the|) {later_pick} (value|) measured {when_given} compared (to|with) the ({earlier_pick} value|value {earlier_pick}) measured {when_given}
      (by how much|how much) did {whose} {measure} change from the {earlier_pick} to the {later_pick} {value}
      {what} the difference between the {later_pick} and the {earlier_pick} {measure} {of_them}
  - code: |-
      q = {measure}{when_given}
      answer(q{later_pick} {comparison} q{earlier_pick})
    weight: 2
    say: |-
      (is|was) ({whose} {measure}|the {measure} of {them}) {later_pick} measured {when_given} {comparison} than (the {earlier_pick} value|the value {earlier_pick}|when {earlier_pick}) measured {when_given}
      (is|was) {whose} {later_pick} {measure} {comparison} than the {earlier_pick} (one|{value})
  - code: |-
      q = {measure}
      answer(q.during("{moment1}") - q.during("{moment2}"))
    weight: 0.6
    say: "{what} the (change|difference) in {whose} {measure} (|measured) at {moment1} compared (to|with) (the value|that) measured at {moment2}"
  - code: |-
      q = {measure}
      answer(q.during("{moment1}") {comparison} q.during("{moment2}"))
    weight: 0.6
    say: (is|was) {whose} {measure} (|measured) at {moment1} {comparison} than (the value measured|it was|that measured) at {moment2}
  - code: |-
      q = {measure}
      answer(q.during("{near}"){aggregate} {comparison} q.during("{day}"){aggregate})
    weight: 0.2
    say: was {whose} {aggregate} {measure} {near} {comparison} than on {day}
  - code: answer({measure}{around}{pick})
    weight: 0.7
    say: "{what} {whose} {pick} {measure} {around}"
  - code: answer({measure}{around}{aggregate})
    weight: 0.5
    say: "{what} {whose} {aggregate} {measure} {around}"
  - code: answer({dated_thing}{when_long}{around}.any())
    weight: 0.6
    say: did {patient} {have} (a|any) {dated_thing} {around}

  # Intake and output
  - code: answer({volume}{when}.sum())
    weight: 2.5
    say: |-
      {what} the total (volume of|amount of|) {volume} @ ({of_them}|that {patient} had)
      {what} {whose} total {volume} (|volume)
      how much {volume} did {patient} have (|in total)
  - code: answer({volume}{when_series}{periodic}{aggregate})
    weight: 1.2
    say: ({what}|list) the {periodic} {aggregate} (volume of|amount of|) {volume} ({of_them}|that {patient} had)
  - code: answer({volume}{when_series}{periodic}.sum())
    weight: 0.8
    say: ({what}|list) (the|{whose}) ({periodic} total|total {periodic}) (volume of|amount of|) {volume}
  - code: answer({volume}{when}{pick})
    weight: 0.7
    say: "{what} the (volume|amount|value) of {whose} {pick} {volume}"
  - code: answer(fluid_balance(){when}.sum())
    say: |-
      {what} {whose} (net|) fluid balance
      {what} the difference between (the total|total|the total volume of) (intake|input) and (the total|) output {of_them}

  # Medications
  - code: answer(orders("{drug}"){when}.any())
    weight: 1.2
    say: |-
      (was {drug}|has {drug} been) @ (prescribed|ordered) (to|for) {them}
      (did {patient} (get|have|receive)|has {patient} (had|received)) (a|any) prescription (for|of) {drug}
  - code: answer(orders("{drug}"){when}.count())
    weight: 1.2
    say: |-
      how (many times|often) (was {drug}|has {drug} been) prescribed (to|for) {them}
      {count_of} (times {drug} was prescribed to|prescriptions of {drug} for) {them}
  - code: answer(orders("{drug}"){when}{end}.time)
    say: |-
      {at_what_time} was {drug} ({end} prescribed (to|for) {them}|prescribed (to|for) {them} for the {end} time)
      when did {patient} {end} (get|receive) a prescription for {drug}
  - code: answer(orders("{drug1}", "{drug2}"){when}.any())
    weight: 0.5
    say: (was {patient}|has {patient} been) prescribed (either|) {drug1} or {drug2}
  - code: answer(orders("{drug}"){when}{end}.dose)
    say: |-
      {what} the (dose|dosage|amount) of {drug} (that|) {patient} was {end} prescribed
      {what} the {end} prescribed dose of {drug} {of_them}
  - code: answer(orders("{drug}"){when}.dose{aggregate_or_total})
    weight: 0.7
    say: "{what} the {aggregate_or_total} dose of {drug} (prescribed to {them}|that {patient} was prescribed)"
  - code: answer(orders("{drug}"){when}{end}.route)
    weight: 0.8
    say: |-
      (by|via|through) (what|which) route was {patient} {end} prescribed {drug}
      {what} the route (of administration|) (of|for) {whose} {end} {drug} (prescription|order)
  - code: answer(orders("{drug}"){when}.route.distinct())
    weight: 0.4
    say: (by what routes was|how was|through which routes was) {drug} (prescribed|ordered) for {them}
  - code: answer(orders(){when}{pick}.name)
    say: |-
      {what} the (name of the|) {pick} {drug_word} @ (prescribed to {them}|{patient} was prescribed)
      (what|which) {drug_word} was {patient} prescribed {pick}
  - code: answer(orders(){by_route}{when}{end}.name)
    weight: 0.5
    say: (what|which) {drug_word} was {patient} {end} prescribed @ {by_route}
  - code: answer(orders(){when}.distinct())
    say: |-
      (what|which) {drug_word}s (was {patient}|has {patient} been) prescribed
      {list_of} (names of the|) {drug_word}s (prescribed to|ordered for) {them}
  - code: answer(orders(){by_route}{when}.distinct())
    weight: 0.3
    say: (what|which) {drug_word}s was {patient} prescribed {by_route}
  - code: answer(orders(){when}.distinct().count())
    weight: 0.6
    say: |-
      how many (|different|distinct) {drug_word}s (was {patient} prescribed|were prescribed to {them})
      {count_of} (|unique) {drug_word}s prescribed to {them}
  - code: answer(orders(){when_long}{around}.distinct())
    say: (what|which|{what} the name of the) {drug_word}(|s) (was {patient} prescribed|prescribed to {them}) {around}
  - code: answer(given("{drug}"){when}.any())
    weight: 0.6
    say: (did {patient} (receive|get)|has {patient} (received|gotten)) (|any|a dose of) {drug}
  - code: answer(given("{drug}"){when}.dose.sum())
    weight: 0.6
    say: how much {drug} (did {patient} (receive|get)|was {patient} given|was administered) (|in total)
  - code: answer(given(){when}{end}.name)
    weight: 0.4
    say: (what|which) {drug_word} (was {patient} {end} given|was {end} administered to {them})
  - code: answer(given(){when}.distinct())
    weight: 0.4
    say: (what|which) {drug_word}s (was {patient} given|did {patient} receive|were administered)

  # Diagnoses and procedures
  - code: answer(conditions(){when}{pick}.name)
    weight: 2.2
    say: |-
      {what} (the name of|) {whose} {pick} diagnosis
      {what} the (name of the|) (diagnosis|disease|condition) (that|) {patient} ({pick} received|was {pick} diagnosed with|received for the {pick} time)
      what was {patient} ({pick} diagnosed with|diagnosed with for the {pick} time)
  - code: answer(conditions(){when}.name)
    say: |-
      what (was {patient}|has {patient} been) diagnosed with
      {list_of} (diagnoses|conditions) {of_them}
      (what|which) diagnoses did {patient} (have|receive)
  - code: answer(conditions(){when}.count())
    weight: 0.5
    say: (how many diagnoses did {patient} (have|receive)|{count_of} diagnoses {of_them})
  - code: answer(conditions("{condition}"){when}.any())
    weight: 0.8
    say: (did {patient} (receive|have|get)|has {patient} (had|received)) a diagnosis of {condition}
  - code: answer(conditions("{condition}"){when}{end}.time)
    weight: 0.5
    say: when (did {patient} {end} receive a|was {whose} {end}) diagnosis of {condition}
  - code: answer(conditions(){when}{end}.time)
    weight: 0.4
    say: when (did {patient} {end} receive a|was {whose} {end}) diagnosis
  - code: answer(conditions("{condition}"){when_now}{end}.ago({unit}))
    weight: 0.4
    say: how many {unit} {passed} since {whose} {end} diagnosis of {condition}
  - code: answer(procedures("{procedure}"){when}{end}.time)
    say: |-
      {at_what_time} did {patient} ({end} undergo {procedure}|undergo {procedure} for the {end} time)
      when was the {end} time (that|) {patient} (underwent|had a procedure of) {procedure}
      when was {procedure} {end} performed on {them}
  - code: answer(procedures("{procedure}"){when}.count())
    say: |-
      how many times (did {patient} undergo {procedure}|was {procedure} performed on {them})
      {count_of} times (that|) {patient} underwent {procedure}

  # Microbiology
  - code: answer(cultures("{specimen}"){when}{pick}.organism)
    say: |-
      (what|which) (organism|organisms|bacteria) (was found|grew|were isolated|was identified) in {whose} {pick} {specimen} {microbiology}
      {what} the (name of the|) organism (found|detected) in the {pick} {specimen} {microbiology} {of_them}
  - code: answer(cultures("{specimen}"){when}{pick}.organism.any())
    weight: 0.7
    say: (was any organism found|did anything grow|were any organisms detected) in {whose} {pick} {specimen} {microbiology}
  - code: answer(cultures("{specimen}"){when}.organism.any())
    weight: 0.8
    say: (was any organism found|has any organism been found|did anything grow) in (any of|) {whose} {specimen} {microbiology}(|s)
  - code: answer(cultures(){when}{pick}.organism)
    weight: 0.5
    say: (what|which) organism (was found|grew) in {whose} {pick} {microbiology}
  - code: answer(cultures(){when}.organism.distinct())
    weight: 0.4
    say: (what|which) organisms (were found in|have grown in|were isolated from) {whose} (cultures|{microbiology}s)
  - code: answer(cultures(){when}{pick}.specimen)
    weight: 0.8
    say: |-
      (what|which) (specimen|sample) was (used for|tested in) {whose} {pick} {microbiology}
      {what} the (name of the|type of the|) {pick} specimen (tested|taken|collected) (for|from) {them}
  - code: answer(cultures("{specimen}"){when}{pick}.name)
    weight: 0.6
    say: |-
      {what} the name of the {pick} {microbiology} (done|performed|run) on {whose} {specimen} (specimen|sample)
      {what} the name of {whose} {pick} {specimen} {microbiology}
  - code: answer(cultures("{specimen}"){when}.any())
    weight: 0.6
    say: (are there|were there|has {patient} had) any ({microbiology} results|microbiology results) (for|from|of) (the|{whose}) {specimen}

  # Stays
  - code: answer({place}{when_long}{end}.time)
    weight: 2.5
    say: |-
      {at_what_time} was {patient} ({end} admitted to {place}|admitted to {place} for the {end} time)
      (when|what) was the {end} time (that|) {patient} (was admitted to|entered|came to|was checked into) {place}
      {at_what_time} did {patient} {end} (enter|arrive at|come to|go to|visit) {place}
  - code: answer({stay_kind}{when_long}{pick}.time)
    weight: 1.5
    say: |-
      when (was {whose} {pick} {stay_kind}|did {whose} {pick} {stay_kind} (begin|start))
      {what} the (time|date|start time) of {whose} {pick} {stay_kind}
  - code: answer(admissions(){when_long}{pick}.time)
    say: (when was|{what}) ({whose} {pick} (hospital|) admission (time|date)|the {pick} (hospital|) admission time {of_them})
  - code: answer(admissions().where(source="{source}"){when_long}{end}.time)
    weight: 1.8
    say: |-
      {at_what_time} was {patient} {end} admitted (to the hospital|) (via|through|from|by) (the|) {source}
      (when|what) was the {end} (time|hospital admission time) (that|when|) {patient} was admitted (via|through|from) (the|) {source}
      when was {whose} {end} {hospital_stay} (via|through|from) (the|) {source}
      when was {patient} admitted (to the hospital|) (via|through|from) {source} for the {end} time
  - code: answer(admissions().where(source="{source}"){when_long}.any())
    weight: 0.3
    say: (was {patient}|has {patient} been) admitted (via|through|from) {source}
  - code: answer({place}{when_long}{end}.end)
    weight: 1.5
    say: |-
      {at_what_time} was {patient} ({end} discharged from {place}|discharged from {place} for the {end} time)
      {at_what_time} did {patient} {end} leave {place}
  - code: answer({stay_kind}{when_long}{pick}.end)
    weight: 0.6
    say: (when did {whose} {pick} {stay_kind} end|{what} the discharge time of {whose} {pick} {stay_kind})
  - code: answer({stay_kind}{when_long}{pick}.duration("days"))
    weight: 2.5
    say: |-
      how long (was {whose} {pick} {stay_kind}|did {whose} {pick} {stay_kind} last)(|, in days)
      {what} the (length|duration|length of stay) (|in days) (of|for) {whose} {pick} {stay_kind}
      how many days (was {whose} {pick} {stay_kind}|did {whose} {pick} {stay_kind} last)
  - code: answer({place}{end}.duration("days"))
    weight: 1.5
    say: |-
      how (long|many days) (did {patient} (stay|spend)|was {patient}) in {place} (the {end} time|(during|on) (their|the) {end} (visit|stay))
      {what} the (length|duration) (|in days) of {whose} {end} stay (in|at) {place}
  - code: answer(admissions(){end}.duration("days"))
    weight: 0.6
    say: "{what} ({whose} {end} length of (hospital|) stay|the {end} length of hospital stay {of_them}) (|in days)"
  - code: answer({stay_kind}{pick}.duration("hours"))
    weight: 0.4
    say: (how many hours did {whose} {pick} {stay_kind} last|{what} the length in hours of {whose} {pick} {stay_kind})
  - code: answer({place}.last().ago({unit}))
    weight: 2
    say: |-
      how many {unit} {passed} since {patient} (was admitted to|entered|came to|arrived at) {place}(|| this time| currently)
      how many {unit} (ago was {patient} admitted to|since {whose} admission to|{passed} since {whose} current admission to) {place}
  - code: answer({stay_kind}{when_long}.count())
    say: (how many {stay_kind}s (did {patient} have|has {patient} had)|{count_of} {stay_kind}s {of_them})
  - code: answer({place}{when_long}.count())
    weight: 0.5
    say: how many times (was {patient}|has {patient} been) admitted to {place}
  - code: answer({stay_kind}{when_long}.any())
    weight: 0.6
    say: (did {patient} have|has {patient} had) (a|any) {stay_kind}
  - code: answer(icu_stays(){when}.any())
    weight: 0.7
    say: (was {patient}|has {patient} been) (in|admitted to|transferred to) the {icu}
  - code: answer(admissions(){pick}.type)
    weight: 1.5
    say: |-
      {what} the (admission type|type of admission) (of|for) {whose} {pick} {hospital_stay}
      {what} ({whose} {pick} (hospital|) admission type|the {pick} hospital admission type {of_them})
      what (type|kind) of admission was {whose} {pick} (one|{hospital_stay})
      {what} the admission type (when {patient} {pick} came to the hospital|for {them} during their {pick} {hospital_stay})
  - code: answer(admissions(){when_long}{end}.source)
    say: |-
      where was {patient} ({end} admitted from|admitted from (on|for) the {end} {hospital_stay})
      {what} the (admission source|admission location|admission route|route of admission) (of|for) {whose} {end} {hospital_stay}
  - code: answer(admissions(){end}.disposition)
    weight: 0.5
    say: (where was {patient} {end} discharged to|{what} the discharge (disposition|location) of {whose} {end} {hospital_stay})
  - code: answer(wards(){when}{pick}.name)
    weight: 2.2
    say: |-
      {what} (the name of|) ({whose} {pick} {ward_word}|the {pick} {ward_word} {of_them})
      (what|which) {ward_word} (was {patient} in|did {patient} stay in|did {patient} go to) {pick}
      {what} the {pick} {ward_word} (that|) {patient} (stayed in|was in|was transferred to)
  - code: answer(wards(){when}.distinct())
    weight: 0.4
    say: (what|which) {ward_word}s (has {patient} been in|did {patient} stay in)
  - code: answer(wards("{ward}"){when_now}{end}.ago({unit}))
    weight: 2
    say: |-
      how many {unit} {passed} since {patient} {end} (stayed|was) in (the|) {ward_word} {ward}
      how many {unit} {passed} since the {end} time @ (that|) {patient} stayed @ in (the|) {ward_word} {ward}
      how many {unit} {passed} since ({whose} {end} stay|the {end} stay of {them}) in (the|) {ward_word} {ward}
      how many {unit} {passed} since {patient} stayed in (the|) {ward_word} {ward} @ for the {end} time
  - code: answer(admissions().last().until({dated_thing}.during("{this_stay}").first(), {unit}))
    weight: 0.3
    say: how many {unit} (passed from|were there from) admission (to|until) the first {dated_thing} (in|during) {this_stay}

  # Demographics
  - code: answer(demographics("{demographic}"))
    weight: 2
    say: "{what} ({whose} {demographic}|the (|recorded) {demographic} of {them})"
  - code: answer(demographics("date of birth"))
    weight: 0.6
    say: (when was {patient} born|{what} {whose} (birthday|birth date|birthdate)|{what} the birth date of {them})
  - code: answer(demographics("age"))
    weight: 0.3
    say: how old is {patient}

demographic:
  - "(sex|gender|age|date of birth|date of birth|language|race|ethnicity|marital status|marital status)"
