# Medications ordered, given, held and taken at home. Model-written; grammar.py describes the format.

note:
  # What the patient is on
  - code: answer(orders().active())
    weight: 4
    say: |-
      {list_all} (|his|her) (current|active|present|ongoing|inpatient|regular) ({meds}|med list|medication list|rx|scripts|prescriptions|med orders)
      (what's|what is|whats) {he} (on|taking|currently taking|on now|on right now|on currently|prescribed|on at the moment|being prescribed)
      (what|which) {meds} (is {he}|are they) (|currently|still) (on|taking|prescribed) (||now|right now)
      (medications|medication list|med list|drug chart|drug list|rx list|repeat meds|repeats|meds list|current rx)
      ({meds} (now|currently|active|{he} is on)|(what|which) {meds} are (active|current|ordered right now))
  - {code: answer(orders().active().count()), say: "{how_many} ((active|current) ({meds}|prescriptions|med orders)|{meds} is {he} (|currently) (on|taking))", weight: 1}
  - {code: answer(orders().active().any()), say: "(is {he} (on|taking) (any {meds}|anything)|on any {meds}|any (active|current) {meds})", weight: 0.5}
  - code: answer(orders("{medicine}").active().any())
    weight: 7
    say: |-
      (is {he}|are they|pt|{he}) (||still|currently|already) (on|on|taking|prescribed) (||a|any) {medicine} (|||now|right now|at the moment)
      (on|on a|on any|still on|taking|still taking|already on|currently taking) {medicine}
      (does {he} (|still) take|do we have {him} on|have we got {him} on|are we still giving) {medicine}
      (is|) {medicine} (|still) (active|on board|on the med list|on (his|her) list|current|ongoing|an active med)
      (is there an|any|does {he} have an) (active|current) (order for {medicine}|{medicine} (order|rx|prescription|script))
      (not on (|any|a) {medicine}|(he's|she's|pt is) not (on|taking) (|any) {medicine}(|, right|, correct)|isn't {he} on {medicine}|no longer (on|taking) {medicine})
  - {code: 'answer(orders("{medicine}").active().count() == 0)', say: "(|is {he}|is {he}) off (|the) {medicine} (||now|yet)", weight: 0.6}
  - {code: 'answer(orders("{drug_class}").active().any())', say: "any {drug_class} (||on board|currently|right now)", weight: 0.8}
  - {code: 'answer(orders("anticoagulated").active().any())', say: "(|is {he}|is {he} currently) anticoagulated", weight: 0.3}
  - {code: 'answer(orders("{medicine1}", "{medicine2}").active().any())', say: "(|is {he}) on (|a|an) {medicine1}( or | or |/){medicine2}", weight: 0.8}
  - code: answer(orders("{drug_class}").active())
    weight: 3
    say: |-
      (what|which) {drug_class} (is {he}|are they|do we have {him}) (|currently) (on|on|taking|getting) (||now)
      {list_all} (current|active) {drug_class} (||regimen|orders)
      (which {drug_class}|on (what|which) {drug_class}|{drug_class} regimen|what are the current {drug_class})
  - {code: 'answer(orders("{treated_for}").active())', say: "((what's|what is) {he} (on|taking|getting)|what (meds|do we have {him} on)) for (|his|her) {treated_for}", weight: 0.6}
  - {code: 'answer(orders("{drug_class}").active().count())', say: "{how_many} {drug_class} is {he} (on|taking)", weight: 0.4}
  - {code: 'answer(orders().where(route="{given_by}").active())', say: "((what|which) {given_by} {meds} is {he} on|(current|active|any) {given_by} {meds}|(what's|anything) (|still) (ordered|going) {given_by})", weight: 0.5}
  - {code: 'answer(orders("{drug_class}").where(route="{given_by}").active().any())', say: "(|is {he}) (|still) on {given_by} {drug_class}", weight: 0.5}
  - {code: 'answer(orders().where(frequency="{prn}").active())', say: "({list_all} {prn} {meds}|what {prn}s (does {he} have|are ordered)|(any|current) {prn}s)", weight: 0.4}
  - {code: 'answer(orders("{drug_class}").without("{ward_drug}").active())', say: "(any other|what other|on any) {drug_class} (besides|apart from|other than|aside from|not counting) (|the) {ward_drug}", weight: 0.4}

  # What was prescribed
  - code: answer(orders("{medicine}"){when_history}.any())
    weight: 3
    say: |-
      (has {he} (ever|previously) been|was {he} ever|ever been|ever) (on|prescribed|treated with|put on|tried on) (||a|any) {medicine}
      (has {he} (|ever)|ever) (taken|tried|used) {medicine} (|before|in the past)
      (any (prior|past|previous) {medicine} (use|rx|prescriptions|exposure)|{medicine} (ever|ever prescribed|in the past))
      (never (been on|prescribed|taken) {medicine}|(did we|did anyone|have we) ever (prescribe|prescribed|order) {medicine})
  - code: answer(orders("{medicine}"){when_short}.any())
    weight: 2
    say: |-
      (was|were|has) (|any) {medicine} (|been) (ordered|prescribed|started|written for|written up) @ (||yet)
      (did (we|anyone|someone|they|the team) (order|start|prescribe)|have we (started|ordered)) {medicine} @ (||yet)
      {medicine} (ordered|prescribed|started) @ (||yet)
  - {code: 'answer(orders("{medicine}"){when_recent}.any())', say: "(has {he} been|was {he}|been) on (|any) {medicine}", weight: 0.8}
  - code: answer(orders("{drug_class}"){when_short}.distinct())
    weight: 1.6
    say: |-
      (what|which) {drug_class} (has {he} (been on|tried|been prescribed|had)|was {he} (on|prescribed)|have (we|been) (used|tried)|were (ordered|prescribed))
      (list|all|list all|prior|past|previous) {drug_class} (||prescribed|tried)
  - {code: "answer(orders(){when_history}.distinct())", say: "((all|list all|every) {meds} (ever prescribed|prescribed|{he} has been on)|(medication|med|drug|rx) history|what has {he} (|ever) been prescribed)", weight: 0.7}
  - {code: "answer(orders(){when_recent})", say: "((|any) new ({meds}|orders|rx|prescriptions)|what (was|got|did we) (started|ordered|prescribed|added)|(what|which) {meds} were (started|added))", weight: 1}
  - {code: 'answer(orders("{medicine}"){when_history}.count())', say: "({how_many} ({medicine} (prescriptions|scripts|orders|courses|rx)|(courses|rounds|prescriptions) of {medicine})|how many times (was {he}|has {he} been) (prescribed|put on) {medicine})", weight: 1}
  - {code: "answer(orders().last().name)", say: "((|what was the) (last|most recent|newest) (med|drug|medication) (prescribed|ordered|started|added)|what was (prescribed|ordered) (last|most recently))", weight: 0.5}
  - {code: 'answer(orders("{drug_class}"){end}.name)', say: "((what|which) was the {end} {drug_class} (|prescribed|ordered)|(what|which) {drug_class} was (prescribed|ordered) {end}|{end} {drug_class} prescribed)", weight: 0.6}
  - code: answer(orders("{drug}").last().dose)
    weight: 3.5
    say: |-
      (|{whats} {his}) (|current) {drug} (dose|dose|dosage|dosing|strength)
      (what|which) (dose|strength) (of {drug} (|is {he} (on|taking|getting)|is ordered|is prescribed)|is {his} {drug} (|at))
      how (much {drug} (is {he} (on|taking|prescribed)|is ordered|does {he} take)|many (mg|units) of {drug} is {he} on)
      ({drug}(| -|,|:) (what dose|how many mg|current dose)|dose of (|his|her|the) {drug})
  - {code: 'answer(orders("{drug}").last())', say: "({drug} (order|sig|order details|dose and frequency|dose/route/freq)|how is (the|his|her) {drug} (ordered|written|prescribed))", weight: 0.7}
  - {code: 'answer(orders("{drug}").first().dose)', say: "((initial|starting|first|original) (dose of {drug} ordered|{drug} order dose)|what dose was {drug} started at)", weight: 0.25}
  - code: answer(orders("{drug}").last().frequency)
    weight: 1
    say: |-
      how (often|frequently|many times a day) (is {he} (getting|taking|on)|does {he} (take|get)) (|the|his|her) {drug}
      (how often is (the|his|her) {drug} (|given|dosed|due)|{drug}(| -|,) (how often|freq|schedule|daily or BID|scheduled or prn)|frequency of (|the) {drug})
  - {code: 'answer(orders("{drug}").last().route)', say: "((|is the|is his|is her) {drug} (IV or PO|PO or IV|iv or oral|oral or IV)|{drug} route|(what|which) route (for|is) (|the) {drug}|route of (|the) {drug})", weight: 0.9}
  - code: answer(orders("{medicine}").last().reason)
    weight: 1.1
    say: |-
      (why('s| is) {he} (on|taking|getting)|why (|the)|reason for (|the)) {medicine}
      (what('s| is) (the|his|her) {medicine} for|{medicine} (indication|for what)|why was {medicine} (started|prescribed|ordered)|what's the indication for (|the) {medicine})
  - code: answer(orders("{medicine}"){when_here}.first().time)
    weight: 3
    say: |-
      when (did {he} (|first) (start|begin|go on|start taking|get started on)|was {he} (|first) (started on|put on|prescribed)|did we (begin|add|first order)) (|the) {medicine}
      (when (was|were) (the|his|her|) {medicine} (first prescribed|first ordered|initiated|begun|commenced|added|started)|when did (the|) {medicine} (start|begin))
      (start date (of|for) (|the) {medicine}|{medicine}(| -|,) (since when|started when|start|start time)|since when (|is {he}|has {he} been) on {medicine}|on {medicine} since when)
  - {code: 'answer(orders("{medicine}").last().time)', say: "(when was ({medicine} last (prescribed|ordered)|{he} last (prescribed|on) {medicine})|({date_of}|) last {medicine} (rx|script|prescription|course))", weight: 0.9}
  - code: answer(orders("{medicine}"){when_here}.first().ago("days"))
    weight: 1.2
    say: |-
      how (long|many days) (has {he} been on|on|has {he} been taking) (|the) {medicine}
      days (on|of) {medicine} (|so far)
  - {code: 'answer(given("{medicine}").day())', say: "(what day of {medicine} (is it|are we on|is {he} on)|{medicine} day (#|number|what))", weight: 0.6}
  - code: answer(orders("{medicine}").stopped().last().end)
    weight: 1.2
    say: |-
      when did (we|{he}|they) (stop|d/c|discontinue|finish|come off) (|the) {medicine}
      (when (was|were) (the|) {medicine} (stopped|dc'd|ceased|discontinued)|when did (the|) {medicine} (stop|end|finish)|{medicine} (stop date|end date|stopped when))
  - {code: 'answer(orders("{medicine}").stopped().last().reason)', say: "(why (was (|the) {medicine} (stopped|discontinued|d/c'd|switched|changed)|did (we|{he}|they) (stop|d/c|come off) (|the) {medicine})|reason (for stopping {medicine}|{medicine} was stopped))", weight: 0.7}
  - {code: 'answer(orders("{medicine}"){when_seldom}.stopped().any())', say: "((was|has) (|the) {medicine} (|been) (stopped|discontinued|d/c'd|dc'd)|did we (stop|d/c) (|the) {medicine}|{medicine} (stopped|discontinued))", weight: 0.7}
  - {code: 'answer(orders("{medicine}").stopped().last().duration("days"))', say: "how (long|many days) (was {he} on|did {he} take) {medicine} (|for)", weight: 0.4}
  - {code: "answer(orders(){when_short}.stopped())", say: "((|any|which|list) {meds} (stopped|d/c'd|discontinued)|what (did we stop|got stopped|was discontinued|has been stopped)|(past|old|inactive|completed) {meds}|what is {he} no longer (on|taking))", weight: 0.9}

  # What was given
  - code: answer(given("{medicine}").last().time)
    weight: 4
    say: |-
      when (did {he}|did we) last (get|have|receive|give) (|the|his|her|any|a dose of) {medicine}
      (when|what time) was {his} (last|most recent) ({medicine} (dose|given)|dose of {medicine}|{medicine} administration)
      ({medicine}(| -|,) last (given|dosed|administered) (|when|at)|last (dose of {medicine}|{medicine} dose)(| -|,) (when|what time|time|was when))
      (time of last ({medicine}|{medicine} dose|dose of {medicine})|last time {he} (got|had|received) {medicine})
      (when|what time) (was (|the) {medicine} (given|hung|last administered|last dosed)|did {he} get (the|his|her) {medicine})
  - {code: 'answer(given("{prn_drug}").last().time)', say: "when was {his} last {prn_drug}", weight: 0.4}
  - {code: 'answer(given("{medicine}").last())', say: "((latest|most recent|last) (dose of {medicine}|{medicine} dose|{medicine} admin)|{medicine}(| -|,) last dose)", weight: 1}
  - {code: 'answer(given("{drug}").last().dose)', say: "(how much {drug} (did {he} get|was given) (last|last time)|how (much|big) was the last (dose of {drug}|{drug} dose)|what dose of {drug} (was last given|did {he} last get))", weight: 0.6}
  - {code: 'answer(given("{medicine}"){when_here}.first().time)', say: "((when|what time) was the (first|1st) (dose of {medicine}|{medicine} dose) (|given)|when did {he} first (get|receive) {medicine}|time of first {medicine} (|dose)|{medicine} first given (|when))", weight: 1}
  - {code: 'answer(given("{medicine}").last().ago("hours"))', say: "(how long (since|ago was|has it been since)|(|how many) (hours|hrs) since|time since) {his} last ({medicine}|{medicine} dose|dose of {medicine})", weight: 1}
  - code: answer(given("{medicine}"){when_short}.any())
    weight: 4
    say: |-
      (did {he} (|actually|ever) (get|receive)|has {he} (gotten|received|been given|got)) (||any|his|her|the) {medicine} @ (|||yet)
      (was|has|were) (|the|any) {medicine} (|been|actually) (given|administered|hung) @ (||yet)
      ({medicine} (given|administered)|(got|received|gotten) (|any|his|her) {medicine}|did (we|they|the nurse|anyone) give (|the|any) {medicine}) @ (||yet)
      (any doses of {medicine}|(hasn't|has not) (gotten|received) (|any) {medicine}|no {medicine} given)
  - {code: 'answer(given("{prn_drug}"){when_recent}.any())', say: "((did {he}|) (need|require|use)|needed|required|has {he} (had|needed)) (|any) {prn_drug}", weight: 0.6}
  - code: answer(given("{medicine}"){when_short}.count())
    weight: 2.4
    say: |-
      {how_many} (doses of {medicine}|{medicine} doses) @ (||given|so far|has {he} (had|gotten|received)|did {he} (get|need|receive))
      how (many times|often) (did {he} (get|need|receive)|has {he} (had|needed|gotten|received)|did we give) {medicine}
      ({medicine}(| -|,) (how many doses|# doses|dose count|number of doses)|how many times was {medicine} given)
  - code: answer(given("{drug}"){when_short}.dose.sum())
    weight: 2
    say: |-
      how (much|many (mg|units) of) {drug} @ (has {he} (had|gotten|received|used|needed)|did {he} (get|receive|need|use)|have we given|was given) (||total|in total|altogether)
      (total|cumulative) ({drug}|{drug} dose|dose of {drug}|mg of {drug}|units of {drug}) (||given|received|used)
      {drug} (total|requirement|use|usage|total dose)
  - {code: 'answer(given("{medicine}"){when_recent})', say: "({list_all} ({medicine} (doses|administrations)|doses of {medicine}) (|given)|MAR for {medicine})", weight: 0.7}
  - {code: 'answer(given("{drug_class}"){when_short}.distinct())', say: "(what|which) {drug_class} (did {he} (get|receive)|has {he} (gotten|received|been given)|were given|was given)", weight: 1}
  - {code: "answer(given(){when_recent})", say: "(what (did {he} (get|receive)|has {he} (been given|gotten|received))|(what|which) {meds} (were|got) (given|administered)|{meds} (given|administered)|show the MAR)", weight: 0.9}
  - {code: "answer(given().last())", say: "(|what was the) last (med|drug|medication|thing) (given|administered|{he} got)", weight: 0.25}
  - {code: 'answer(transfusions("{blood_product}"){when_short}.any())', say: "(any|did {he} (get|need)|has {he} had (|any)) {blood_product}", weight: 0.3}
  - {code: 'answer(transfusions(){when_short}.any())', say: "(was {he}|has {he} been|) transfused", weight: 0.25}
  - {code: 'answer(transfusions("{blood_product}"){when_short}.sum())', say: "{how_many} (units|bags) (of|) {blood_product}", weight: 0.3}
  - code: answer(held(){when_short})
    weight: 1.2
    say: |-
      (|any|which|what) ({meds}|doses) (|were|got|are being) (held|missed|refused|skipped|not given|withheld|omitted)
      (anything|what's|what is|what was) (|being) (held|not given|withheld)
      (what (are we holding|did {he} (miss|refuse))|(did {he}|has {he}) (miss|refuse|missed) any ({meds}|doses))
  - code: answer(held("{medicine}"){when_short}.any())
    weight: 1
    say: |-
      ((was|is) (the|his|her|) {medicine} (|being)|{medicine}) (held|withheld|skipped|refused|omitted)
      (did (we|they|the nurse) (hold|skip)|did {he} (miss|refuse)|any (missed|held) (|doses of)|are we holding) (|the) {medicine}
  - {code: 'answer(held("{medicine}"){when_short}.count())', say: "{how_many} (({medicine} doses|doses of {medicine}) (|were) (held|missed|refused)|(held|missed) {medicine} doses)", weight: 0.4}
  - {code: 'answer(held("{medicine}").last().reason)', say: "(why (is|was) (the|his|her|) {medicine} (held|being held|not given|withheld)|why (are we holding|didn't {he} get|did we hold) (|the) {medicine}|reason {medicine} (|was) held)", weight: 0.7}
  - {code: 'answer(held("{medicine}").last().time)', say: "when was (|the) {medicine} (|last) (held|missed|refused)", weight: 0.2}

  # Drips
  - code: answer(infusions("{infusion}").last())
    weight: 1.6
    say: |-
      (|{whats} {his}) (|current|latest|last) {infusion} (rate|gtt rate|infusion rate|drip rate|gtt dose)
      (what('s| is) the {infusion} (|gtt|drip|infusion) (at|running at|going at|set at)|what rate is the {infusion} (|at|running))
      (how fast is the {infusion} (going|running)|{infusion} (gtt|drip) (at|at what|running at)|where are we (on|with) the {infusion} (gtt|drip))
  - {code: 'answer(infusions("{infusion}"){when_short}{extreme})', say: "({extreme} (rate of {infusion}|{infusion} (gtt|infusion|gtt rate|requirement))|{infusion} (rate|gtt)(,| -|) {extreme})", weight: 0.7}
  - {code: 'answer(infusions("{infusion}").active().any())', say: "((|is {he}) (|still) on (a|the|) {infusion} (gtt|drip|infusion)|(|is the) {infusion} (|gtt|drip) (|still) running)", weight: 0.8}
  - {code: 'answer(infusions("{infusion}").last().end)', say: "when (was the {infusion} (gtt|drip|infusion) (stopped|turned off|weaned off)|did the {infusion} (gtt|drip) (come off|stop)|was (|the) {infusion} (turned|weaned) off)", weight: 0.4}
  - {code: 'answer(infusions("{infusion}"){when_short}.trend())', say: "({infusion} (rate|gtt|drip|requirement) trend|(is the|are we) ({infusion} (rate|drip) (going up|coming down)|weaning the {infusion}))", weight: 0.3}
  - {code: answer(infusions().active()), say: "((|on) (any|what|which) (gtts|drips|infusions) (|running|now)|what (drips|gtts|infusions) is {he} on|what('s| is) (infusing|hanging|running right now)|active (drips|infusions))", weight: 0.7}

  # At home and from the pharmacy
  - code: answer(home_meds())
    weight: 2
    say: |-
      {list_all} (|his|her) (home|home|PTA|pre-admission|prior to admission) ({meds}|med list|rx|regimen)
      what (does {he} take|is {he} on|was {he} (on|taking)|{meds} does {he} take) (at home|at home|before coming in|as an outpatient)
      ({meds} (at home|from home)|what are {his} home {meds})
  - code: answer(home_meds("{medicine}").any())
    weight: 1.5
    say: |-
      (was {he} (on|taking)|is {he} on|does {he} (take|use)|on|any) (||a|any) {medicine} (at home|at home|PTA|before coming in|as an outpatient)
      (is {medicine} (one of|on|in) {his} home {meds}|home {meds} include {medicine}|on home {medicine})
  - {code: 'answer(home_meds("{drug_class}"))', say: "((what|which) {drug_class} (does {he} take|is {he} on|was {he} on) at home|home {drug_class})", weight: 0.5}
  - {code: 'answer(home_meds("{drug}").dose)', say: "((|{whats} {his}) home ({drug} dose|dose of {drug})|(how much|what dose of) {drug} (|does {he} take) at home|{drug} (home dose|dose at home))", weight: 1}
  - {code: answer(home_meds().count()), say: "{how_many} (home {meds}|{meds} does {he} take at home)", weight: 0.25}
  - code: answer(dispensed("{medicine}").last().time)
    weight: 0.9
    say: |-
      when did {he} last (fill|pick up|refill|collect) (|the|his|her) {medicine}
      (|{date_of}) last ({medicine} (fill|refill|pickup)|(fill|refill) (of|for) {medicine}|fill date for {medicine})
  - {code: 'answer(dispensed("{medicine}"){when_history}.any())', say: "((did {he}|has {he}) (fill|filled|pick up|picked up) (|the|his|her) {medicine}|was (|the) {medicine} (filled|dispensed|picked up))", weight: 0.4}
  - {code: 'answer(dispensed("{medicine}"){when_history}.count())', say: "{how_many} ({medicine} (fills|refills)|times (did {he} fill|has {he} filled) {medicine})", weight: 0.3}
  - {code: "answer(dispensed(){when_history})", say: "(fill history|refill history|dispense history|what has {he} (filled|picked up))", weight: 0.25}

meds: [{say: meds, weight: 4}, {say: medications, weight: 2}, "(drugs|medicines|tablets)"]
prn: ["(prn|PRN)"]
treated_for: ["(pain|BP|blood pressure|HTN|diabetes|cholesterol|nausea|sleep|seizures|depression|anticoagulation|DVT ppx)"]
