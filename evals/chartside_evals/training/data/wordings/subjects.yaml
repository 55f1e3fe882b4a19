# The families of kinds, and the small words, that composed.yaml draws on.
# Model-written; grammar.py describes the format.

thing:  # a noun that takes an s
  - {code: "{named_thing}", say: "{named_thing}", weight: 5}
  - {code: "{whole_kind}", say: "{whole_kind}", weight: 2}
named_thing:
  - {code: 'labs("{lab}")', say: "{lab} (level|result|draw|test)", weight: 1.2}
  - {code: 'vitals("{ward_vital}")', say: "{ward_vital} (reading|check|measurement)", weight: 0.8}
  - {code: 'scores("{score}")', say: "{score} (assessment|result)", weight: 0.6}
  - {code: 'outputs("{output}")', say: "{output} output", weight: 0.5}
  - {code: 'intake("{intake}")', say: "{intake} intake", weight: 0.4}
  - {code: 'observations("{label}")', say: "{label} observation", weight: 0.3}
  - {code: 'cultures("{specimen}")', say: "{specimen} (culture|culture|cx)", weight: 1.2}
  - {code: 'orders("{medicine}")', say: "{medicine} (order|order|prescription|script)", weight: 1.2}
  - {code: 'given("{medicine}")', say: "{medicine} (dose|dose|administration)", weight: 2}
  - {code: 'held("{medicine}")', say: "(held|held|missed|refused|skipped) {medicine} dose"}
  - {code: 'dispensed("{drug}")', say: "{drug} (fill|refill|dispense|pharmacy fill)"}
  - {code: 'infusions("{infusion}")', say: "{infusion} (infusion|drip|gtt)", weight: 0.7}
  - {code: 'procedures("{procedure}")', say: "{procedure}(| procedure)", weight: 1.2}
  - {code: 'conditions("{condition}")', say: "{condition} (episode|dx)", weight: 0.5}
  - {code: 'vaccines("{vaccine}")', say: "{vaccine} (shot|vaccine|vaccination|jab)", weight: 1.2}
  - {code: 'devices("{device}")', say: "{device}(|| placement)"}
  - {code: 'reports("{report}")', say: "{report}(|| report)", weight: 1.5}
  - {code: 'tests("{test}")', say: "{test} (request|test order)", weight: 0.4}
whole_kind:
  - {code: labs(), say: "(lab|lab test)", weight: 0.6}
  - {code: scores(), say: "(score|assessment)", weight: 0.4}
  - {code: cultures(), say: culture}
  - {code: orders(), say: "(med order|prescription|drug order)"}
  - {code: given(), say: "(administered (med|drug|dose)|given (med|dose)|med administration)"}
  - {code: held(), say: "(held|missed|refused) (dose|med)"}
  - {code: dispensed(), say: "(pharmacy fill|dispensed med|refill)", weight: 0.7}
  - {code: procedures(), say: "(procedure|procedure|operation)"}
  - {code: conditions(), say: "(condition|problem)", weight: 0.7}
  - {code: vaccines(), say: "(vaccine|immunization|vaccination|shot)"}
  - {code: devices(), say: "(device|line|implant)", weight: 0.7}
  - {code: reports(), say: "(report|imaging report|radiology report|scan)"}
  - {code: tests(), say: "(test order|ordered test|test request)", weight: 0.6}
  - {code: care_plans(), say: care plan, weight: 0.5}

quantity:
  - {code: "{short_measure}", say: "{short_measure}", weight: 5}
  - {code: 'scores("{score}")', say: "{score}", weight: 1.2}
  - {code: 'outputs("{output}")', say: "{output} output", weight: 0.8}
  - {code: 'intake("{intake}")', say: "{intake} intake", weight: 0.5}
  - {code: 'infusions("{infusion}")', say: "{infusion} (rate|drip rate|gtt rate|infusion rate)", weight: 1.5}
flagged:
  - {code: 'labs("{ward_lab}")', say: "{ward_lab} (level|result|value)", weight: 2}
  - {code: 'vitals("{ward_vital}")', say: "{ward_vital} reading"}
  - {code: labs(), say: lab}
  - {code: vitals(), say: "(vital|vital sign)"}

supplied:
  - {code: given, say: "(given|given|administered|received|actually given)", weight: 3}
  - {code: orders, say: "(prescribed|prescribed|ordered|written)", weight: 2.5}
  - {code: held, say: "(held|held|refused|missed|skipped|withheld|not given)", weight: 1.3}
  - {code: dispensed, say: "(dispensed|filled|picked up)", weight: 0.8}
dosed:
  - {code: '{supplied}("{drug}")', say: "{drug} {supplied}"}
medicines: ["(antibiotics|abx|opioids|steroids|anticoagulants|diuretics|antihypertensives|statins|pressors|sedatives|inhalers)"]

standing:  # a plural
  - {code: orders(), say: "(meds|medications|drugs|prescriptions|med orders)", weight: 4}
  - {code: 'orders("{medicines}")', say: "{medicines}", weight: 1.5}
  - {code: conditions(), say: "(problems|conditions|diagnoses)", weight: 3}
  - {code: devices(), say: devices, weight: 0.5}
  - {code: infusions(), say: "(drips|infusions|gtts)"}
  - {code: care_plans(), say: care plans}
  - {code: home_meds(), say: "home (meds|medications)", weight: 0.7}
  - {code: allergies(), say: allergies, weight: 0.5}
  - {code: tests(), say: "(test orders|ordered tests)", weight: 0.4}
one_standing:
  - {code: 'orders("{drug}")', say: "{drug} (order|prescription|course)", weight: 3}
  - {code: 'conditions("{condition}")', say: "{condition}", weight: 1.5}
  - {code: 'devices("{device}")', say: "{device}"}
  - {code: 'infusions("{infusion}")', say: "{infusion} (drip|gtt|infusion)"}
  - {code: 'care_plans("{condition}")', say: "{condition} care plan", weight: 0.4}
state:
  - {code: .active(), say: "(active|still active|ongoing|current|still going|currently active)", weight: 2}
  - {code: .active(), say: "not (yet|) (stopped|discontinued|ended|finished)", weight: 0.6}
  - {code: .stopped(), say: "(stopped|inactive|finished|ended|discontinued|completed)", weight: 1.2}
  - {code: .stopped(), say: "(not active|no longer active|not active anymore|not active any more|not current|no longer current|not ongoing)", weight: 2.2}
short_state:
  - {code: .active(), say: "(active|current|ongoing)"}
  - {code: .stopped(), say: "(inactive|stopped|discontinued|completed|non-active|ended)"}
other_than: ["(other than|besides|except|apart from|excluding|not counting|aside from|but not|not including)"]
all_but:
  - {code: 'orders().without("{medicine}").active()', say: "(active|current) meds {other_than} {medicine}", weight: 2}
  - {code: 'home_meds().without("{medicine}")', say: "home meds {other_than} {medicine}"}
  - {code: 'allergies().without("{allergen}")', say: "allergies {other_than} {allergen}"}
  - {code: 'conditions().without("{condition}")', say: "(diagnoses|conditions) {other_than} {condition}"}
  - {code: 'conditions().without("{condition}").active()', say: "active problems {other_than} {condition}"}
  - {code: 'procedures().without("{procedure}")', say: "procedures {other_than} {procedure}", weight: 0.7}
  - {code: 'vaccines().without("{vaccine}")', say: "(vaccines|shots) {other_than} {vaccine}", weight: 0.7}
  - {code: 'labs().without("{ward_lab}").abnormal()', say: "abnormal labs {other_than} {ward_lab}", weight: 0.7}
  - {code: 'devices().without("{device}").active()', say: "current devices {other_than} (the|) {device}", weight: 0.5}
  - {code: 'infusions().without("{infusion}").active()', say: "current drips {other_than} {infusion}", weight: 0.5}
listed:
  - {code: allergies(), say: "(allergies|known allergies|listed allergies)"}
  - {code: home_meds(), say: "home (meds|medications)"}
  - {code: tests().active(), say: "(pending|outstanding) (tests|labs|results)"}
  - {code: orders().active(), say: "(meds|medications) is {patient} (on|taking)"}
detail:
  - {code: 'labs("{ward_lab}").last().unit', say: "unit(|s) (of|for) {ward_lab}", weight: 0.4}
  - {code: 'orders("{drug}").last().route', say: "(route (of|for) {drug}|{drug} route)"}
  - {code: 'orders("{drug}").last().status', say: "status of (the|) {drug} order", weight: 0.5}
  - {code: 'orders("{drug}").first().dose', say: "(starting|initial) (prescribed|ordered) dose of {drug}", weight: 0.5}
  - {code: 'home_meds("{drug}").frequency', say: "(home {drug} frequency|frequency of {drug} at home)", weight: 0.5}
  - {code: 'procedures("{procedure}").last().reason', say: "(reason|indication) for the {procedure}", weight: 0.7}
  - {code: 'procedures("{procedure}").last().site', say: "site of the {procedure}", weight: 0.3}
  - {code: 'conditions("{condition}").last().status', say: "status of (the|{whose}) {condition}", weight: 0.5}
  - {code: 'tests("{test}").last().status', say: "status of the {test} (order|request)", weight: 0.4}
  - {code: 'allergies("{allergen}").severity', say: "severity of (the|) {allergen} allergy", weight: 0.5}
  - {code: "held().last().reason", say: "reason for the last held dose", weight: 0.4}
  - {code: "code_status().last().time", say: "(date|time) of (the|) (last|latest) code status", weight: 0.4}
  - {code: "code_status().first()", say: "(first|initial|earliest) code status", weight: 0.3}
  - {code: 'social("{habit}").first()', say: "(first|earliest) (recorded|) {habit} status", weight: 0.3}
  - {code: 'social("{habit}").last().time', say: "date of (the|) last {habit} (status|screen)", weight: 0.3}
  - {code: "admissions(){end}.service", say: "service (of|for) (the|) {end} admission", weight: 0.3}
  - {code: "{a_stay}{end}.type", say: "type of (the|) {end} {a_stay}", weight: 0.5}
  - {code: "admissions(){end}.disposition", say: "(dispo|disposition) (of|for|after) (the|) {end} admission", weight: 0.5}

a_stay:
  - {code: admissions(), say: "(admission|admission|hospitalization|hospital stay|inpatient stay)", weight: 2}
  - {code: icu_stays(), say: "(ICU|icu) (stay|admission)", weight: 1.5}
  - {code: ed_visits(), say: "(ED|ER|ed|emergency|A&E) (visit|visit|presentation)", weight: 1.5}
  - {code: visits(), say: "(visit|encounter|appointment)", weight: 1.5}
  - {code: 'wards("{ward}")', say: "{ward} (ward|unit) stay", weight: 0.7}
  - {code: wards(), say: ward stay, weight: 0.4}
span_aggregate:
  - {code: .max(), say: longest, weight: 2}
  - {code: .min(), say: shortest}
  - {code: .mean(), say: "(average|mean|avg) length of"}
a_culture:
  - {code: 'cultures("{specimen}")', say: "{specimen} (culture|cx)", weight: 2}
  - {code: cultures(), say: culture}

starting_point:
  - {code: admissions().last(), say: admission, weight: 2}
  - {code: icu_stays().last(), say: "ICU (admission|transfer)"}
  - {code: 'procedures("{procedure}").last()', say: "the {procedure}", weight: 1.5}
  - {code: 'given("{medicine}").first()', say: "(the|) first {medicine} dose"}
cause:
  - {code: 'procedures("{procedure}")', say: "(the|) {procedure}", weight: 2}
  - {code: 'given("{medicine}"){end}', say: "(the|) {end} ({medicine} dose|dose of {medicine})", weight: 1.5}
  - {code: 'orders("{medicine}").first()', say: "(starting {medicine}|{medicine} was (first prescribed|ordered))"}
  - {code: icu_stays().last(), say: "ICU (admission|transfer)", weight: 0.5}
near_event:
  - {code: ".{relative_to}({cause})", say: "{relative_to} {cause}", weight: 4}
  - {code: '.{relative_to}({cause}, within="{span}")', say: "(within|in the) {span} {relative_to} {cause}"}

ordinal:
  - {code: .nth(2), say: "(second|2nd)", weight: 3}
  - {code: .nth(3), say: "(third|3rd)", weight: 2}
  - {code: .nth(4), say: "(fourth|4th)", weight: 0.6}
  - {code: .nth(5), say: "(fifth|5th)", weight: 0.4}
  - {code: .nth(-2), say: "(second to last|2nd to last|second-last|penultimate|next to last|second most recent)", weight: 3}
  - {code: .nth(-3), say: "(third to last|3rd to last|third most recent)", weight: 0.5}
any_pick:
  - {code: .first(), say: "(first|first|earliest|1st)", weight: 3}
  - {code: .last(), say: "(last|last|latest|most recent)", weight: 3.5}
  - {code: "{ordinal}", say: "{ordinal}", weight: 1.5}
any_limit:
  - {code: "{short_threshold}", say: "{short_threshold}", weight: 5}
  - {code: "{threshold}", say: "{threshold}", weight: 4}
  - {code: ".at_most({number})", say: "(no more than|no higher than|at or below|≤) {number}", weight: 0.6}
  - {code: ".at_least({number})", say: "(no less than|no lower than|at or above|≥) {number}", weight: 0.6}
when_mixed:  # may be absent
  - {code: "", say: "", weight: 6}
  - {code: "{when_recent}", say: "{when_recent}", weight: 3.5}
  - {code: "{when_long}", say: "{when_long}", weight: 2}
