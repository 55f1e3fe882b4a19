# Questions as they are typed on the ward, and the kinds of entry that only they reach.
# Model-written; grammar.py describes the format.

shorthand:
  - {code: "{note}", say: "{note}", weight: 22}
  - {code: "{note}", say: "{background} {note}", weight: 0.5}

note:
  # Results and vital signs
  - code: answer({short_measure}{when_short}.last())
    weight: 5
    say: "(|||what's the|what was the|his|her) {latest} {short_measure}"
  - code: answer({short_measure}.last())
    weight: 4
    say: |-
      {short_measure}
      {latest} {short_measure}
      (current {short_measure}|{short_measure} now|what's (the|his|her) {short_measure}|what is {whose} (|current) {short_measure})
  - {code: "answer({short_measure}{when_recent})", say: "(|||all|show) {short_measure}", weight: 2}
  - {code: "answer({short_measure}{when_short}.first())", say: "(first|initial) {short_measure}"}
  - {code: 'answer({short_measure}.during("admission").first())', say: "(admission {short_measure}|{short_measure} on admission)", weight: 0.6}
  - {code: "answer({short_measure}{when_short}{several})", say: "{several} {short_measure} (|values|results)", weight: 1.5}
  - {code: "answer({short_measure}{when_short}{aggregate})", say: "{aggregate} {short_measure}", weight: 3}
  - {code: "answer({short_measure}{when_short}.min())", say: "({short_measure} nadir|how low did {short_measure} (go|get))", weight: 0.5}
  - {code: "answer({short_measure}{when_short}.max())", say: "({short_measure} (peak|max)|how high did {short_measure} (go|get))", weight: 0.5}
  - {code: "answer({short_measure}{when_short}.max().time)", say: "when did {short_measure} peak", weight: 0.3}
  - {code: 'answer(vitals("{tmax}"){when_short}.max())', say: "{tmax}", weight: 1.2}
  - {code: "answer({short_measure}{when_short}.trend())", say: "({short_measure} trend|{short_measure} trend|trend {short_measure}|{short_measure} trending (up|down)|is {short_measure} (rising|improving|dropping))", weight: 3}
  - {code: "answer({short_measure}{when_short}{periodic}{aggregate})", say: "{periodic} {aggregate} {short_measure}", weight: 0.7}
  - {code: "answer({short_measure}{when_short}{short_threshold}.any())", say: "(any|any|was|ever) {short_measure} {short_threshold}", weight: 2}
  - {code: "answer({short_measure}{when_short}{short_threshold}.count())", say: "(how many|# of|how many times) {short_measure} {short_threshold}", weight: 0.5}
  - {code: "answer({short_measure}{when_short}{short_threshold}{end}.time)", say: "(when was {short_measure} {end}|{end} time {short_measure}) {short_threshold}", weight: 0.6}
  - {code: "answer({short_measure}.last().time)", say: "(when was {short_measure} last (checked|drawn|done)|when was (the|) last {short_measure})"}
  - {code: "answer({short_measure}{when_recent}.any())", say: "(was|has) {short_measure} (checked|drawn|done)", weight: 0.7}
  - {code: "answer({short_measure}.last().range)", say: "(normal|reference) range for {short_measure}", weight: 0.2}
  - {code: "answer({short_measure}.last().flag)", say: "was the last {short_measure} flagged", weight: 0.2}
  - code: |-
      q = {short_measure}{when_short}
      answer(q.last() - q.nth(-2))
    say: "((delta|change in) {short_measure} (from|vs) (prior|previous)|{short_measure} change from (prior|the one before))"
    weight: 0.5
  - code: |-
      q = {short_measure}{when_recent}
      answer(q.last() - q.first())
    say: "({short_measure} change|change in {short_measure}|how much has {short_measure} changed)"
    weight: 0.7
  - {code: 'answer(labs("{ward_lab1}", "{ward_lab2}"){when_short}.last())', say: "{latest} {ward_lab1}( and|,| &) {ward_lab2}", weight: 1.2}
  - {code: 'answer(labs("{ward_lab1}", "{ward_lab2}", "{ward_lab3}").last())', say: "(|{latest}) {ward_lab1}, {ward_lab2}(,|, and| and) {ward_lab3}", weight: 1.2}
  - {code: 'answer(vitals("{ward_vital1}", "{ward_vital2}").last())', say: "(|{latest}) {ward_vital1}( and|,) {ward_vital2}", weight: 0.5}
  - {code: 'answer(labs("{panel}"){when_short}.last())', say: "{latest} {panel}", weight: 1.2}
  - {code: 'answer(labs("{panel}").last())', say: "{panel}", weight: 0.4}
  - {code: "answer(labs(){when_short}.abnormal())", say: "(|any|which|show) abnormal (labs|results)"}
  - {code: "answer(labs(){when_recent})", say: "(|show) labs", weight: 0.5}
  - {code: 'answer(view("vitals"){when_recent})', say: "(|show) (vitals|vitals|vital signs)", weight: 0.5}
  - {code: "answer(labs().last())", say: "({latest}|{latest}|current|) labs", weight: 0.5}
  - {code: 'answer(view("vitals"))', say: "({latest}|{latest}|current|) (vitals|vitals|vital signs)", weight: 0.5}
  - {code: "answer({short_measure}{around}{extreme})", say: "{extreme} {short_measure} {around}", weight: 0.4}
  - {code: 'answer(outputs("{urine}"){when_recent}.sum())', say: "(|total) {urine}", weight: 0.5}
  - {code: "answer({volume}{when_recent}.sum())", say: "(|total|how much) {volume}", weight: 1.3}
  - {code: "answer(fluid_balance(){when_recent}.sum())", say: "(fluid balance|net fluid balance|I/O|I&O|net I/Os|ins and outs|net fluids)", weight: 1.3}
  - {code: 'answer(fluid_balance(){when_short}.per("day").sum())', say: "daily (fluid balance|I/O)", weight: 0.3}

  # Medications
  - {code: answer(orders().active()), say: "((current|active) (meds|medications|med list|orders)|med list|meds|what (meds|medications) is {patient} (on|taking|currently on)|what is {patient} on)", weight: 2.5}
  - {code: 'answer(orders("{medicine}").active().any())', say: "(is {patient} (|still|currently) on|on|still on|currently on) (|any) {medicine}", weight: 2}
  - {code: 'answer(orders("{drug_class}").active())', say: "((what|which) {drug_class} is {patient} on|(current|active) {drug_class})"}
  - {code: 'answer(orders("{medicine}"){when_recent}.any())', say: "any {medicine} (||ordered)", weight: 1.5}
  - {code: 'answer(orders("{drug_class}"){when_recent}.distinct())', say: "(what|which) {drug_class}", weight: 0.5}
  - {code: 'answer(orders("{drug}").last().dose)', say: "({drug} dose|(what|current) dose of {drug}|what dose of {drug} is {patient} on)"}
  - {code: 'answer(orders("{drug}").last().frequency)', say: "({drug} frequency|how often is {drug} (ordered|scheduled))", weight: 0.3}
  - {code: 'answer(orders("{drug}").last().reason)', say: "(why is {patient} on {drug}|indication for {drug})", weight: 0.4}
  - {code: 'answer(orders("{medicine}"){when_short}.first().time)', say: "(when (was|were) {medicine} started|{medicine} start date|when did we start {medicine})", weight: 0.8}
  - {code: 'answer(orders("{drug}").stopped().last().end)', say: "when was {drug} (stopped|discontinued|d/c'd)", weight: 0.4}
  - {code: 'answer(orders("{medicine}"){when_short}.first().ago("days"))', say: "how many days (on|of) {medicine}", weight: 0.2}
  - {code: 'answer(given("{medicine}").day())', say: "what day of {medicine}", weight: 0.2}
  - {code: "answer(orders(){when_short}.stopped())", say: "((stopped|discontinued) meds|what meds were (stopped|discontinued))", weight: 0.5}
  - {code: "answer(orders(){when_recent})", say: "(new (meds|med orders)|meds (started|ordered))", weight: 0.5}
  - {code: 'answer(orders("{drug_class}").without("{ward_drug}").active())', say: "(current|active) {drug_class} (other than|besides|except) {ward_drug}", weight: 0.3}
  - {code: 'answer(given("{medicine}").last().time)', say: "(when was (the|) last (dose of {medicine}|{medicine} dose)|when did {patient} last (get|receive) {medicine}|when was {medicine} last given)", weight: 1.5}
  - {code: 'answer(given("{medicine}").last())', say: "last (dose of {medicine}|{medicine} dose|{medicine} given)", weight: 0.8}
  - {code: 'answer(given("{medicine}"){when_recent}.any())', say: "(did {patient} get {medicine}|(was|any) {medicine} given|got {medicine})", weight: 1.2}
  - {code: 'answer(given("{medicine}"){when_recent}.count())', say: "how many (doses of {medicine}|{medicine} doses) (|given)", weight: 0.7}
  - {code: 'answer(given("{drug}"){when_recent}.dose.sum())', say: "(total {drug} given|how much {drug} (given|did {patient} get|))", weight: 0.8}
  - {code: "answer(given(){when_recent})", say: "(meds given|what was given|MAR)", weight: 0.5}
  - {code: "answer(held(){when_short})", say: "((|any) (held|missed) (meds|doses)|what (meds were|was) held)", weight: 0.6}
  - {code: 'answer(held("{drug}"){when_short}.any())', say: "(was|any) {drug} held", weight: 0.6}
  - {code: 'answer(held("{drug}").last().reason)', say: "why was {drug} held", weight: 0.3}
  - {code: answer(home_meds()), say: "(home (meds|medications|med list)|what does {patient} take at home|meds prior to admission)"}
  - {code: 'answer(home_meds("{medicine}").any())', say: "((on|does {patient} take|takes) {medicine} at home|is {medicine} a home med)", weight: 0.6}
  - {code: 'answer(home_meds("{drug}").dose)', say: "home (dose of {drug}|{drug} dose)", weight: 0.3}
  - {code: 'answer(dispensed("{drug}").last().time)', say: "when was {drug} last (dispensed|filled)", weight: 0.4}
  - {code: "answer(dispensed(){when_short})", say: "(what was dispensed|dispensed meds|pharmacy fills)", weight: 0.3}
  - {code: 'answer(infusions("{infusion}").last())', say: "((|current) {infusion} (rate|drip rate|gtt rate)|what's the {infusion} (running at|drip at))", weight: 0.8}
  - {code: 'answer(infusions("{infusion}"){when_short}{extreme})', say: "{extreme} {infusion} (rate|drip rate)", weight: 0.4}
  - {code: answer(infusions().active()), say: "((current|any|what) (drips|infusions)|drips|what's running)", weight: 0.4}

  # Allergies, problems and history
  - {code: answer(allergies()), say: "(allergies|allergies|any allergies|allergy list|(any|) (drug|known) allergies|what is {patient} allergic to|does {patient} have any allergies|NKDA)", weight: 2}
  - {code: 'answer(allergies("{allergen}").any())', say: "((|any) {allergen} allergy|(|is {patient}) allergic to {allergen}|does {patient} have (a {allergen} allergy|an allergy to {allergen}))", weight: 2}
  - {code: 'answer(allergies("{allergen}").reaction)', say: "((|what's the|what is {whose}) reaction to {allergen}|what happens with {allergen})", weight: 0.6}
  - {code: 'answer(allergies("{allergen}").severity)', say: "how (severe|bad) is the {allergen} allergy", weight: 0.3}
  - {code: answer(conditions().active()), say: "(problem list|(active|current) (problems|diagnoses|conditions)|what problems does {patient} have)", weight: 1.2}
  - {code: answer(conditions()), say: "(PMH|pmh|PMHx|past medical history|medical history|comorbidities)", weight: 0.7}
  - {code: answer(conditions().stopped()), say: "resolved (problems|conditions)", weight: 0.2}
  - {code: 'answer(conditions("{condition}").any())', say: "((|any) (hx of|h/o|history of) {condition}|does {patient} have (|a history of) {condition}|known {condition})", weight: 2.2}
  - {code: 'answer(conditions("{condition}").first().time)', say: "when was {condition} diagnosed", weight: 0.5}
  - {code: "answer(procedures(){when_short})", say: procedures, weight: 0.2}
  - {code: 'answer(view("surgeries"){when_short})', say: "(surgeries|surgical history|PSH|past surgeries)", weight: 0.5}
  - {code: 'answer(procedures("{procedure}").any())', say: "((ever had|has {patient} had) (a|) {procedure}|(s/p|prior) {procedure})", weight: 0.7}
  - {code: 'answer(procedures("{procedure}").last().time)', say: "(when was (the|) (last|) {procedure}|date of (last|) {procedure})", weight: 0.7}
  - {code: 'answer(procedures("{procedure}").last().ago("days"))', say: "(how many days|days) (since|post|s/p) {procedure}", weight: 0.3}
  - {code: answer(vaccines()), say: "(vaccines|immunizations|vaccination history|what (vaccines|shots) has {patient} had)", weight: 0.6}
  - {code: 'answer(vaccines("{vaccine}").last().time)', say: "(|when was the|when was {whose}) last {vaccine} (shot|vaccine|booster)", weight: 0.8}
  - {code: 'answer(vaccines("{vaccine}"){when_long}.any())', say: "((had|did {patient} get|has {patient} had) (a|the) {vaccine} (shot|vaccine)|vaccinated (for|against) {vaccine})", weight: 0.8}
  - {code: 'answer(social("{habit}").last())', say: "({habit} (status|history)|{what} {whose} {habit} (status|history))", weight: 0.6}
  - {code: 'answer(social("smoker").last())', say: "(|is {patient} a) smoker", weight: 0.2}
  - {code: 'answer(social("smoke").last())', say: "does {patient} smoke", weight: 0.2}
  - {code: answer(social()), say: "(social history|social hx|SHx)", weight: 0.3}
  - {code: answer(code_status().last()), say: "(code status|code status|{what} {whose} code status|is {patient} (DNR|full code)|DNR|full code)"}
  - {code: answer(devices().active()), say: "(|current|what|any) (devices|implants)", weight: 0.2}
  - {code: answer(view("lines")), say: "((|current|what|any) (lines|lines and tubes)|what lines does {patient} have)", weight: 0.4}
  - {code: 'answer(devices("{device}").active().any())', say: "(does {patient} (|still) have a {device}|{device} (|still) in place)", weight: 0.6}
  - {code: 'answer(devices("{device}").last().time)', say: "when was the {device} (placed|inserted)", weight: 0.4}
  - {code: 'answer(devices("{device}").last().duration("days"))', say: "how (long|many days) has the {device} been in", weight: 0.3}
  - {code: 'answer(devices("{device}").last().site)', say: "(where is the {device}|{device} site)", weight: 0.2}
  - {code: answer(care_plans().active()), say: "((|current|active) care plan(|s)|what's the plan of care)", weight: 0.4}
  - {code: 'answer(demographics("{demographic}"))', say: "(|pt) {demographic}", weight: 0.6}
  - {code: 'answer(demographics("date of birth"))', say: DOB, weight: 0.2}

  # Cultures, reports and notes
  - {code: 'answer(cultures("{specimen}"){when_short}.last())', say: "{latest} {specimen} (cx|culture) (|result)"}
  - {code: 'answer(cultures("{specimen}"){when_short})', say: "{specimen} (cx|cultures|culture results)", weight: 0.6}
  - {code: "answer(cultures(){when_short})", say: "(cultures|micro|culture results|cx results)", weight: 0.5}
  - {code: "answer(cultures(){when_short}.positive())", say: "((|any) positive (cultures|cx)|anything growing)", weight: 0.7}
  - {code: 'answer(cultures("{specimen}"){when_short}.positive().any())', say: "(any positive {specimen} (cultures|cx)|{specimen} (cultures|cx) positive)", weight: 0.7}
  - {code: 'answer(cultures("{specimen}").last().organism)', say: "what (grew|is growing) (in|from) (the|) {specimen} (|cx|culture)", weight: 0.7}
  - {code: 'answer(cultures().where(organism="{organism}"){when_short}.any())', say: "(ever grown|any cultures with|did {patient} grow) {organism}", weight: 0.4}
  - {code: 'answer(view("susceptibilities", "{specimen}"))', say: "({specimen} (cx|culture) (sensitivities|susceptibilities)|sensitivities (on|for) the {specimen} culture)", weight: 0.6}
  - {code: 'answer(view("susceptibilities", "{specimen}", "{antibiotic}"))', say: "is the {specimen} (isolate|culture|bug) (sensitive|susceptible|resistant) to {antibiotic}", weight: 0.6}
  - {code: 'answer(reports("{report}").last())', say: "({latest} {report} (|result|report|read)|what did the (|last) {report} show|{report} (results|findings))", weight: 1.8}
  - {code: 'answer(reports("{report}").last().time)', say: "when was (the|) last {report}", weight: 0.4}
  - {code: 'answer(reports("{report}"){when_recent}.any())', say: "(any {report} done|did {patient} get a {report})", weight: 0.4}
  - {code: "answer(reports(){when_short})", say: "(|any) (imaging|reports|radiology)", weight: 0.4}
  - {code: answer(tests().active()), say: "((|any) pending (labs|tests|results|studies)|(what's|anything|what is still) pending|outstanding tests)", weight: 0.9}
  - {code: 'answer(tests("{test}").active().any())', say: "is (the|) {test} (|still) pending", weight: 0.4}
  - {code: 'answer(notes("{topic}"){when_short})', say: "((any|) mention of {topic} (|in the notes)|what do the notes say about {topic}|(search|check) (the|) notes for {topic}|notes (about|on|mentioning) {topic})", weight: 1.8}
  - {code: answer(notes().last()), say: "(|show the) {latest} note", weight: 0.4}

  # Stays and the whole chart
  - {code: answer(admissions().last().time), say: "(admit date|admission date|when (was {patient}|) admitted)", weight: 0.7}
  - {code: answer(admissions().last().reason), say: "(why (was {patient}|) admitted|reason for admission|admitting diagnosis|why is {patient} here)", weight: 0.6}
  - {code: 'answer(admissions().last().duration("days"))', say: "(LOS|length of stay|how long has {patient} been (here|admitted|in hospital))", weight: 0.6}
  - {code: answer(admissions().day()), say: hospital day, weight: 0.15}
  - {code: 'answer(icu_stays().last().duration("days"))', say: "(ICU (LOS|day)|how long in (the|) ICU)", weight: 0.3}
  - {code: answer(admissions().last().end), say: "(last discharge|discharge date|when was {patient} discharged)", weight: 0.4}
  - {code: "answer({stay_kind}{when_long}.count())", say: "(how many|# of|number of) {stay_kind}s", weight: 0.6}
  - {code: "answer({stay_kind}{when_long})", say: "(list|show) {stay_kind}s", weight: 0.4}
  - {code: answer(visits().last()), say: "(last (visit|encounter|appointment)|when was {patient} last seen)", weight: 0.5}
  - {code: "answer(visits(){when_long}.count())", say: "how many (encounters|appointments)", weight: 0.2}
  - {code: answer(wards().last().name), say: "((what|which) (unit|ward|floor) is {patient} on|current (unit|ward))", weight: 0.3}
  - {code: answer(summary()), say: "(summary|one-liner|(summarize|summarise) (the chart|this patient|{them})|(give me|) (a summary|an overview|a rundown)|tell me about {them}|catch me up|who is this patient)", weight: 1.8}
  - {code: 'answer(summary().during("{short_stay}"))', say: "(summarize|summarise|summary of|recap) {short_stay}", weight: 0.7}
  - {code: 'answer(view("new"){when_recent})', say: "(what's new|anything new|what happened|what changed|any updates|events)", weight: 1.8}
  - {code: "answer(observations(){when_recent})", say: "all observations", weight: 0.1}

medicine: [{say: "{ward_drug}", weight: 2}, "{drug}", {say: "{drug_class}", weight: 1.5}]
test: ["({ward_lab}|{report})"]
tmax: ["(tmax|Tmax)"]
urine: ["(UOP|uop)"]
habit: ["(smoking|smoking|tobacco|alcohol)"]
