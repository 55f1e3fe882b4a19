# Admissions, visits, wards and the chart as a whole. Model-written; grammar.py describes the format.

note:
  - code: answer(admissions().last().time)
    weight: 2
    say: |-
      (when|what day|what date|what time) (was {he} (|last) (admitted|hospitalized|hospitalised)|did {he} (come in|get admitted|get here))
      (|{whats} {his}) (admit date|admission date|date of admission|DOA|adm date|admit time)
      ({date_of} (|his|her) (last|most recent|latest) {admission}|admitted when|when was {he} last (in hospital|in the hospital|an inpatient))
  - {code: "answer({stay_of}.last())", say: "(|{whats} {his}|details of the) (last|most recent|latest) {stay_of}", weight: 0.9}
  - {code: "answer({stay_of}.last().time)", say: "({date_of} (|his|her) (last|most recent) {stay_of}|last {stay_of}(| -|,) (when|date))", weight: 1.3}
  - {code: "answer({stay_of}.first().time)", say: "{date_of} (|his|her) (first|earliest) {stay_of}", weight: 0.4}
  - code: answer(admissions().last().reason)
    weight: 1.8
    say: |-
      (why|what) (was {he} (|last) (admitted|hospitalized)|did {he} come in|is {he} (in|here|admitted|in hospital)) (|for|for|with)
      (|{whats} {his}) (admitting dx|admit dx|admission diagnosis|admitting diagnosis|reason for admission|reason for admit|presenting complaint|chief complaint)
      (what brought {him} in|(admitted|here|in) for what|why admitted)
  - {code: "answer({stay_of}.last().reason)", say: "((reason for|why) (|the|his|her) (last|most recent) {stay_of}|what was (the|his|her) (last|most recent) {stay_of} (for|about)|last {stay_of}(| -|,) (why|reason|what for))", weight: 1}
  - {code: 'answer(admissions().during("{earlier_stay}").reason)', say: "(reason for (|the) {earlier_stay}|what was (the|his|her) {earlier_stay} for)", weight: 0.3}
  - {code: 'answer(admissions().during("{earlier_stay}").time)', say: "{date_of} (|his|her) {earlier_stay}", weight: 0.3}
  - {code: 'answer(admissions().during("{earlier_stay}").duration("days"))', say: "(how long was (the|his|her)|LOS (|for|of)|length of (|the)) {earlier_stay}", weight: 0.3}
  - code: answer(admissions().last().duration("days"))
    weight: 2
    say: |-
      (|{whats} {his}) (|current) (LOS|los|length of stay) (||so far|in days|this admission)
      how (long|many days) (has {he} been (in|here|admitted|inpatient|in the hospital|in house|with us)|in hospital|admitted|inpatient) (||now|so far)
      days (in hospital|admitted|since admission|inpatient)
  - {code: answer(admissions().day()), say: "(what hospital day (|is it|is this|is {he} on)|hospital day (#|number)|HD#)", weight: 0.5}
  - {code: answer(icu_stays().day()), say: "ICU day #", weight: 0.1}
  - code: answer({stay_of}{end}.duration("days"))
    weight: 0.8
    say: ((how long|how many days) was {his} {end} {stay_of}|(LOS|length|duration) (of|for) {his} {end} {stay_of})
  - code: answer(icu_stays().last().duration("days"))
    weight: 0.9
    say: |-
      how (long|many days) (was {he}|has {he} been|did {he} (spend|stay)|) in (the|) (ICU|icu|unit|ITU|intensive care)
      (ICU (length of stay|days|los)|(days|time|LOS) in (the|) ICU)
  - code: answer(admissions().last().end)
    weight: 0.9
    say: |-
      when (was {he} (|last) (discharged|d/c'd|sent home)|did {he} (go home|leave hospital|leave the hospital|get discharged|get out))
      ((date of|) (last|most recent) discharge (|date)|d/c date|discharged when)
  - {code: answer(admissions().last().disposition), say: "(where (did {he} go (after|on|at) discharge|was {he} discharged (|to))|(|last) (discharge|d/c) (dispo|disposition|destination)|discharged (to where|home or to SNF))", weight: 0.5}
  - {code: answer(admissions().last().source), say: "(where (did {he} come (|in) from|was {he} admitted from)|admitted from (|where)|admission source)", weight: 0.3}
  - {code: answer(admissions().last().type), say: "((|was (this|the) admission) (elective or emergency|planned or emergent|elective or urgent)|(admission type|type of admission))", weight: 0.25}
  - {code: answer(admissions().last().service), say: "((what|which) (service|team|specialty) is {he} (on|under)|(admitting|primary) (service|team))", weight: 0.25}
  - {code: answer(admissions().active().any()), say: "(|is {he}) (currently|still) (admitted|inpatient|in hospital|in the hospital|an inpatient|in house)", weight: 0.4}
  - code: answer(admissions(){when_history}.count())
    weight: 1.2
    say: |-
      how (many times|often) (has {he} been|was {he}|) (admitted|hospitalized|in hospital|in the hospital)
      {how_many} (admits|admissions|hospitalizations|hospitalisations|inpatient stays) (|has {he} had|total) @ {on_file}
  - code: answer(admissions(){when_history}.any())
    weight: 0.9
    say: (has {he} (|ever) been|was {he} (|ever)|ever been|ever|never been) (admitted|hospitalized|hospitalised|an inpatient)
  - {code: 'answer(admissions().during("{earlier_stay}").any())', say: "(any|has {he} had (a|any)) {earlier_stay}s", weight: 0.3}
  - {code: "answer({stay_of}{when_history}.count())", say: "{how_many} {stay_of}s (||has {he} had|did {he} have|total)", weight: 2}
  - {code: "answer({stay_of}{when_history}.any())", say: "(any {stay_of}s|(has {he} had|did {he} have|ever had) (a|an|any) {stay_of})", weight: 1.3}
  - {code: "answer({stay_of}{when_history})", say: "((list|show|all|list all|show me the|dates of) {stay_of}s|{stay_of} history)", weight: 0.9}
  - {code: "answer({stay_of}.last().ago({time_unit}))", say: "(|how many) {time_unit} since {his} last {stay_of}", weight: 0.5}
  - {code: "answer(ed_visits(){when_history}.any())", say: "(has {he} (|ever) been (to|in|seen in)|did {he} go to|been to|seen in) (the|) {emergency}", weight: 0.6}
  - {code: "answer(ed_visits(){when_history}.count())", say: "how (many times|often) (has {he} been (to|in)|did {he} (go to|come to|visit)|in) (the|) {emergency}", weight: 0.5}
  - {code: answer(ed_visits().last().time), say: "when (was {he} last (in|seen in)|did {he} (last go to|last come to|get to|arrive in|present to)) (the|) {emergency}", weight: 0.5}
  - {code: answer(ed_visits().last().reason), say: "(why|what) (did {he} (go|come) to|was {he} (|last) in) (the|) {emergency} (|for)", weight: 0.3}
  - {code: "answer(icu_stays(){when_here}.any())", say: "(has {he} (|ever) been (in|to)|was {he} (|ever) in|did {he} (go to|need|require)|ever in|ever been in) (the|) (ICU|icu|ITU|intensive care)", weight: 0.7}
  - {code: answer(icu_stays().active().any()), say: "(is {he} (|still|currently)|still) in (the|) (ICU|icu|ITU|unit)", weight: 0.3}
  - {code: answer(icu_stays().last().time), say: "when (did {he} (go|get|move) to|was {he} (transferred|moved|admitted) to) (the|) (ICU|icu|ITU|unit)", weight: 0.4}
  - {code: answer(icu_stays().last().end), say: "when (did {he} (leave|come out of|get out of|step down from)|was {he} (transferred|moved) out of) (the|) (ICU|icu|ITU|unit)", weight: 0.5}
  - {code: answer(wards().last().name), say: "(where is {he} (|now|right now|located|at the moment)|(what|which) (ward|unit|floor) (|is {he} in|is {he} on now)|(current|pt) location)", weight: 0.7}
  - {code: "answer(wards(){when_here})", say: "((transfer|ward|unit) history|(ward|bed) moves|list (transfers|wards))", weight: 0.25}
  - {code: answer(wards().last().time), say: "when (did {he} (come|get|move) to|was {he} (transferred|moved) to) (the floor|the ward|this unit|this ward)", weight: 0.25}

  # Clinic
  - code: answer(visits().last().time)
    weight: 1.2
    say: |-
      when did (we|I|anyone) last see {him}
      ({date_of} (|his|her) (last|most recent) (visit|appt|appointment|encounter)|last seen (|when)|when did {he} last (come in|attend|visit))
  - {code: 'answer(visits().during("{last_clinic}").time)', say: "{date_of} (|his|her) {last_clinic}", weight: 0.6}
  - {code: 'answer(visits().during("{last_clinic}"))', say: "{last_clinic}", weight: 0.3}
  - {code: 'answer(visits("{check_up}").last().time)', say: "(|{date_of}) last {check_up}", weight: 0.4}
  - {code: answer(visits().last().reason), say: "((reason for|why was) (|the|his|her) last (visit|appt|appointment)|what was {he} last seen for|what was (the|his|her) last (visit|appointment) (for|about))", weight: 0.5}
  - {code: "answer(visits(){when_history}.count())", say: "({how_many} (visits|appts|encounters) (||has {he} had)|how many times (has {he} been|was {he}) seen)", weight: 0.8}
  - {code: "answer(visits(){when_clinic}.any())", say: "((has {he} been|was {he}|been|) seen|any (visits|appointments|encounters))", weight: 0.4}
  - {code: "answer(visits(){when_history})", say: "((list|show|all) (visits|encounters|appointments)|(visit|encounter) history)", weight: 0.4}
  - {code: 'answer(visits().last().ago("days"))', say: "(how long|how many days|days) since ({his} last (visit|appointment)|{he} was (|last) seen|we (|last) saw {him})", weight: 0.3}

  # The whole chart
  - code: answer(summary())
    weight: 2
    say: |-
      (|give me a|I need a|can I get a) (quick|brief|short|pt|patient|chart|clinical) (summary|overview|synopsis|rundown|snapshot|recap)
      (bring me up to speed|brief me|fill me in|what do I need to know|give me the gist|what's the story|what's the deal|the basics|tl;dr|sum up) (|on {him}|with {him})
      (who is (this|he|she)|one liner|SBAR|handoff|signout|handover summary|summarize|summarise|overview|pt at a glance|what's going on with {him})
  - {code: 'answer(summary().during("{short_stay}"))', say: "((hospital course|course|overview|rundown|summary) (|for|of) {short_stay}|(sum up|walk me through) {short_stay})", weight: 0.5}
  - code: answer(view("new"){when_recent})
    weight: 2
    say: |-
      (what's|whats|what has|anything) (new|changed|happened|been going on)
      (|any) (events|updates|changes|new results|developments|interval events|acute events)
      (what did I miss|did anything happen|anything happen)
  - {code: "answer(chart(){when_recent})", say: "(what went on|how did {he} do|any news|what's different)", weight: 0.3}

admission: ["(admission|admission|admit|hospitalization|hospitalisation|hospital stay|inpatient stay)"]
emergency: ["(ED|ED|ER|ER|ed|er|A&E|emergency room|emergency department)"]
stay_of:
  - {code: admissions(), say: "{admission}", weight: 3}
  - {code: ed_visits(), say: "{emergency} (visit|visit|visit|trip|presentation|attendance)", weight: 3}
  - {code: icu_stays(), say: "(ICU|icu|ITU) (stay|stay|admission)"}
last_clinic: ["last (clinic visit|office visit|outpatient visit|clinic appointment)"]
check_up: ["(check-up|checkup|check up|physical|annual|wellness visit|annual physical)"]
