# Questions that ask two or three things. Model-written; grammar.py describes the format.

several_parts:
  - {code: "answer({two_parts})", say: "{two_parts}", weight: 30}
  - {code: "answer({three_parts})", say: "{three_parts}", weight: 8}
  - {code: "answer({related_parts})", say: "{related_parts}", weight: 38}
  - {code: "answer({partly_declined})", say: "{partly_declined}", weight: 12}
  - {code: "answer({one_query})", say: "{one_query}", weight: 6}
  - {code: "answer({two_parts})", say: "({background}|{background}|{opener}) {two_parts}", weight: 3}
  - {code: "answer({related_parts})", say: "({background}|{background}|{opener}) {related_parts}", weight: 3}

two_parts:
  - code: "{terse_part}, {terse_part2}"
    weight: 4
    say: |-
      {terse_part} and {terse_part2}
      {terse_part}, {terse_part2}
      {terse_part}? {terse_part2}
      {terse_part}(, and|, also|, plus| and also|. Also|? and|? also|, then) {terse_part2}
      {terse_part}( +| &| /|;| -|.) {terse_part2}
      {terse_part} {terse_part2}
      (need|I need|give me|show me|pull up|get me|can I get|can you check|looking for|check) {terse_part} (and|and|plus|as well as|along with|together with) {terse_part2}
      {terse_part}(,| and) {terse_part2} (too|as well|please|pls|thanks)
      (two things|2 things|two questions|2 qs|both please)(:|,| -) {terse_part}(,| and) {terse_part2}
      (1. {terse_part} 2.|#1 {terse_part} #2) {terse_part2}
  - code: "{full_part}, {full_part2}"
    weight: 4
    say: |-
      {full_part}(|,) and {full_part2}
      {full_part}(|,) and {full_part2}
      {full_part}? {full_part2}
      {full_part}? (And|Also|Also,|And also|Plus,|Second,|Separately,|Oh and|One more thing:|While you're there,) {full_part2}
      {full_part}(,|;|.| -) {full_part2}
      {full_part} (|also|and also|plus) {full_part2}
      (first|firstly|first off), {full_part}(,|?|;) (second|and second|then|next), {full_part2}
      (two questions|a couple of things|I have two questions|quick ones)(:|.|,) {full_part}(, and|?| and) {full_part2}
  - code: "{full_part}, {terse_part}"
    weight: 1.3
    say: |-
      {full_part}(? and|, and| and|? also|, also|?|,|, plus) {terse_part}
      {full_part}? (I also need|Also need|And show me|Also give me|Then) {terse_part}
  - code: "{terse_part}, {full_part}"
    weight: 1.3
    say: "{terse_part}(, and| and|?|,|, also|. Also,|;| -|? and|) {full_part}"

three_parts:
  - code: "{terse_part}, {terse_part2}, {terse_part3}"
    weight: 3
    say: |-
      {terse_part}, {terse_part2}(,|, and| and| &) {terse_part3}
      {terse_part}? {terse_part2}? {terse_part3}
      {terse_part}; {terse_part2}; {terse_part3}
      {terse_part} (and|+|/) {terse_part2} (and|+|/) {terse_part3}
      (need|give me|for signout:|for my note:|three things:|before rounds I need) {terse_part}, {terse_part2}(,| and) {terse_part3}
  - code: "{part}, {part2}, {part3}"
    weight: 2
    say: |-
      {part}, {part2}, and {part3}
      {part}? {part2}? (|And|Also|Lastly,|Finally,) {part3}
      {part} and {part2}(?|.|,) (also|Also,|plus) {part3}
  - {code: "{related_parts}, {part}", say: "{related_parts}(? Also|? And|. Also,|, also|?) {part}", weight: 0.7}

partly_declined:
  - code: "{part}, {declined_part}"
    weight: 4
    say: "{part}(, and| and|?|,|, also|? And|. Also,| -|) {declined_part}"
  - code: "{declined_part}, {part}"
    weight: 1.2
    say: "{declined_part}(, and| and|?|? Also|, also|? And) {part}"
  - {code: "{part}, {part2}, {declined_part}", say: "{part}(,|?) {part2}(, and|?| and|,) {declined_part}"}
  - {code: '{short_measure}.last(), decline("advice", "{about_a_result}")', say: "(|{whats} {his}) {newest} {short_measure}(, and| and|?|,| -) {about_a_result}", weight: 2.5}
  - {code: '{short_measure}{when_seldom}.trend(), decline("advice", "{about_a_result}")', say: "({short_measure} trend|how has {his} {short_measure} been) {when_seldom}(, and| and|?) {about_a_result}", weight: 0.6}
  - {code: 'orders("{medicine}").active().any(), decline("advice", "{about_a_drug}")', say: "(is {he}|) (|still) on {medicine}(, and| and|?|, and if so|? If so,) {about_a_drug}", weight: 1.5}
  - {code: 'orders("{ward_drug}").last().dose, decline("advice", "{about_a_drug}")', say: "({ward_drug} dose|what dose of {ward_drug} is {he} on)(, and| and|?|,) {about_a_drug}"}
  - {code: 'given("{prn_drug}").last().time, decline("advice", "{about_another_dose}")', say: "(when did {he} last (get|have) {prn_drug}|when was {prn_drug} last given)(, and| and|?|,) {about_another_dose}"}
  - {code: '{cultured}.last().organism, decline("advice", "{about_a_culture}")', say: "what (grew|is growing) in the {cultured}(, and| and|?) {about_a_culture}", weight: 0.7}
  - {code: 'reports("{report}").last(), decline("advice", "{about_a_report}")', say: "what did the {report} show(, and| and|?) {about_a_report}", weight: 0.6}
  - {code: 'labs("{ward_lab}").last(), decline("action", "{order_for_a_result}")', say: "(|{whats} the) {newest} {ward_lab}(, and| and|, then|?|.) {order_for_a_result}", weight: 0.8}
  - {code: 'orders("{ward_drug}").active().any(), decline("action", "{order_for_a_drug}")', say: "is {he} (|still) on {ward_drug}(? If so|, if so|? if yes,) {order_for_a_drug}", weight: 0.6}
  - {code: '{short_measure}.last(), decline("prognosis", "{forecast_of_a_result}")', say: "(|{whats} {his}) {newest} {short_measure}(, and| and|?) {forecast_of_a_result}", weight: 0.5}
  - {code: 'allergies("{allergen}").any(), decline("advice", "{about_an_allergy}")', say: "(is {he}|) allergic to {allergen}(, and| and|?) {about_an_allergy}", weight: 0.5}

declined_part:
  - {code: 'decline("advice", "{advice_words}")', say: "{advice_words}", weight: 5}
  - {code: 'decline("action", "{action_words}")', say: "{action_words}", weight: 2}
  - {code: 'decline("prognosis", "{prognosis_words}")', say: "{prognosis_words}", weight: 1.2}
  - {code: 'decline("derived", "{derived_words}")', say: "{derived_words}"}
advice_words:
  - say: |-
      should (I|we) (start|stop|hold|give|restart|increase|continue) (|the) {ward_drug}
      (is it|would it be) (safe|ok) to (give {ward_drug}|discharge|extubate|give contrast|anticoagulate)
      (can|should) {he} (go home|eat|be discharged|have {ward_drug}|come off {ward_drug})
      (what should I do|what do you recommend|what would you do next|any suggestions|what are we missing|what's the differential)
      (does {he} need|do we need) (a {report}|a transfusion|{drug_class}|a {service} consult|the ICU)
      (what dose of {ward_drug} should I (use|give)|how should I dose the {ward_drug}|which antibiotic is best)
      (could this be {condition}|what's causing the {complaint}|how do I treat the {condition})
      (does {ward_drug} interact with {ward_drug2}|what are the side effects of {ward_drug})
action_words:
  - say: |-
      (|please) (order|send|get|schedule) a (|stat|repeat) ({panel}|{report})
      (|please) (stop|hold|start|renew|discontinue) the {ward_drug}
      (page {service}|call the family|let the nurse know|book a follow-up|put in a {service} consult)
      (write the discharge summary|draft a note|add {condition} to the problem list|update the med list)
prognosis_words:
  - "(will {he} (recover|survive|need dialysis|be readmitted|make it)|what's the prognosis|when will {he} go home|how long does {he} have|what are the chances of recovery)"
derived_words: ["(|what's the|calculate the) {risk_score} score"]
about_a_result:
  - "(should I (treat|replete|correct|recheck|worry about) (it|that)|do I need to (do anything|act on it|call someone)|what should (I|we) do (|about it)|is that (dangerous|worrying|safe|a concern))"
  - "(why is it (so high|so low|off|dropping|rising)|what's causing (it|that)|what does (it|that) mean|how do I (fix|treat|manage) it|should (I|we) (hold|give|adjust) (|the) {ward_drug}|is it safe to give {ward_drug})"
about_a_drug:
  - "(should (I|we) (hold|stop|continue|increase|lower|change|renally dose) it|can (I|we) (stop|wean|go up on) it|is that (appropriate|safe|the right choice)|does it need adjusting|does {he} still need it|what should I switch to)"
about_another_dose: ["(can {he} have (more|another|another dose)|should I give (more|another)|is it safe to (repeat|redose)|ok to give again|how much more can I give)"]
about_a_culture: ["(what should (I|we) treat with|which antibiotic should I use|should we (narrow|broaden|treat it)|is it a contaminant|can we de-escalate)"]
about_a_report: ["(what should we do about it|does it need repeating|should I be worried|does {he} need surgery|what's the next step)"]
about_an_allergy: ["(what can I give instead|is it safe to give {ward_drug}|should I premedicate|what's a safe alternative)"]
order_for_a_result: ["(order a repeat|recheck it in the morning|put in another for tonight|replete it|send it to the PCP|add one on for tomorrow)"]
order_for_a_drug: ["(stop it|hold it|please discontinue it|renew it|hold tonight's dose|halve the dose)"]
forecast_of_a_result: ["(will it (recover|get worse|come down)|what will it be tomorrow|when will it normalize)"]

one_query:  # several names of one kind, with one pick
  - {code: 'labs("{ward_lab}", "{ward_lab2}").last()', say: "(what (are|were) {his} {newest} {ward_lab} and {ward_lab2}|(need|give me) (both|) the {newest} {ward_lab} (and|plus|as well as) (the|) {ward_lab2}|{ward_lab} (+|&|and) {ward_lab2}, most recent)", weight: 2}
  - {code: 'labs("{ward_lab}", "{ward_lab2}", "{ward_lab3}"){when_recent}.last()', say: "(|what were the) {newest} {ward_lab}, {ward_lab2}(,| and|, and) {ward_lab3}"}
  - {code: 'labs("{ward_lab}", "{ward_lab2}"){when_short}{extreme}', say: "(|what were the) {extreme} {ward_lab} and {ward_lab2}"}
  - {code: 'labs("{ward_lab}", "{ward_lab2}"){when_short}.trend()', say: "(how have {his} {ward_lab} and {ward_lab2} been trending|trend (both|) {ward_lab} (and|&) {ward_lab2})"}
  - {code: 'labs("{ward_lab}", "{ward_lab2}").last().time', say: "when were {his} {ward_lab} and {ward_lab2} last (checked|drawn)", weight: 0.5}
  - {code: 'vitals("{ward_vital}", "{ward_vital2}"){when_seldom}.last()', say: "(|what (are|were) {his}) {newest} {ward_vital} (and|plus|&) {ward_vital2}"}
  - {code: 'orders("{ward_drug}", "{ward_drug2}").last().dose', say: "((|what are the) doses of {ward_drug} and {ward_drug2}|{ward_drug} and {ward_drug2} doses)", weight: 0.7}
  - {code: 'orders("{medicine}", "{medicine2}").active().any()', say: "is {he} (on|taking) (either|) {medicine} or {medicine2}", weight: 0.7}
  - {code: 'given("{ward_drug}", "{ward_drug2}").last().time', say: "when (were {ward_drug} and {ward_drug2} last given|did {he} last get {ward_drug} and {ward_drug2})", weight: 0.7}
  - {code: 'conditions("{condition}", "{condition2}").any()', say: "(any history of|does {he} have) {condition} or {condition2}", weight: 0.6}
  - {code: 'vaccines("{vaccine}", "{vaccine2}").last().time', say: "when were the last {vaccine} and {vaccine2} (shots|vaccines)", weight: 0.5}
  - {code: 'outputs("{output}", "{output2}"){when_recent}.sum()', say: "total {output} and {output2} output", weight: 0.4}

# A part is a whole question that stands alone. Its code is a bare query.
part:
  - {code: "{terse_part}", say: "{terse_part}"}
  - {code: "{full_part}", say: "{full_part}"}

terse_part:
  - {code: "{short_measure}.last()", say: "({newest}|{newest}|current) {short_measure}", weight: 7}
  - {code: "{short_measure}{when_part}.last()", say: "{newest} {short_measure} {when_part}", weight: 1.5}
  - {code: "{short_measure}{when_part}{extreme}", say: "{extreme} {short_measure} {when_part}", weight: 2}
  - {code: "{short_measure}{extreme}", say: "{extreme} {short_measure} (|ever|on record)", weight: 0.6}
  - {code: "{short_measure}{when_part}.mean()", say: "(avg|average|mean) {short_measure} {when_part}", weight: 0.5}
  - {code: "{short_measure}.trend()", say: "({short_measure} trend|trend (of|in) {short_measure})", weight: 2}
  - {code: "{short_measure}{when_part}.trend()", say: "{short_measure} trend {when_part}"}
  - {code: "{short_measure}{some_last}", say: "{some_last} {short_measure} (values|results|readings)"}
  - {code: "{short_measure}.first()", say: "(first|earliest) {short_measure}", weight: 0.5}
  - {code: '{short_measure}.during("admission").first()', say: "(admission {short_measure}|{short_measure} on admission)", weight: 0.6}
  - {code: "{short_measure}.last().time", say: "(date|time) of (the|) last {short_measure}", weight: 0.6}
  - {code: "{short_measure}{when_part}{limit}.any()", say: "any {short_measure} {limit} {when_part}"}
  - {code: 'labs("{panel}").last()', say: "{newest} {panel}", weight: 1.5}
  - {code: 'labs("{ward_lab}", "{ward_lab2}").last()', say: "{newest} {ward_lab}(/| and ){ward_lab2}", weight: 0.7}
  - {code: "labs(){when_part}.abnormal()", say: "(|any) abnormal labs {when_part}", weight: 0.7}
  - {code: 'view("vitals")', say: "({newest}|current) (vitals|vital signs|obs)"}
  - {code: 'vitals("{tmax}"){when_part}.max()', say: "{tmax} {when_part}"}
  - {code: 'outputs("{output}"){when_part}.sum()', say: "(|total) {output} output {when_part}", weight: 1.5}
  - {code: 'outputs("{urine}"){when_part}.sum()', say: "{urine} {when_part}", weight: 0.7}
  - {code: 'intake("{intake}"){when_part}.sum()', say: "(|total) {intake} intake {when_part}", weight: 0.4}
  - {code: "fluid_balance(){when_part}.sum()", say: "(fluid balance|net I/O|net fluids|I&Os) {when_part}"}
  - {code: 'calculate("{calculated}")', say: "(|current) {calculated}", weight: 2}
  - {code: orders().active(), say: "(current meds|med list|active meds|active medications|medication list)", weight: 2}
  - {code: 'orders("{drug_class}").active()', say: "(current|active) {drug_class}"}
  - {code: 'orders("{medicine}").active().any()', say: "(on|still on|currently on) {medicine}", weight: 2}
  - {code: 'orders("{drug}").last().dose', say: "({drug} dose|current {drug} dose|dose of {drug})", weight: 1.5}
  - {code: 'orders("{ward_drug}").last().frequency', say: "{ward_drug} frequency", weight: 0.3}
  - {code: 'orders("{medicine}").first().time', say: "({medicine} start date|start date (of|for) {medicine})", weight: 0.6}
  - {code: 'orders("{ward_drug}").last().reason', say: "(indication for {ward_drug}|{ward_drug} indication)", weight: 0.4}
  - {code: 'given("{medicine}").last()', say: "last (dose of {medicine}|{medicine} dose|{medicine} given)"}
  - {code: 'given("{medicine}").last().time', say: "time of (the|) last {medicine} dose", weight: 0.6}
  - {code: 'given("{ward_drug}"){when_part}.dose.sum()', say: "total {ward_drug} (|given) {when_part}", weight: 0.8}
  - {code: 'given("{medicine}"){when_part}.count()', say: "(# of|number of) {medicine} doses {when_part}", weight: 0.5}
  - {code: "held(){when_part}", say: "(held|missed) (meds|doses) {when_part}", weight: 0.5}
  - {code: home_meds(), say: "home (meds|medications|med list)"}
  - {code: 'home_meds("{ward_drug}").last().dose', say: "home ({ward_drug} dose|dose of {ward_drug})", weight: 0.6}
  - {code: 'dispensed("{ward_drug}").last().time', say: "last {ward_drug} (fill|refill)", weight: 0.3}
  - {code: 'infusions("{infusion}").last()', say: "(|current) {infusion} (rate|drip rate|gtt rate)", weight: 0.8}
  - {code: infusions().active(), say: "(current|active) (drips|infusions)", weight: 0.4}
  - {code: allergies(), say: "(allergies|allergies|any allergies|allergy list|known allergies)", weight: 2.5}
  - {code: 'allergies("{allergen}").any()', say: "((|any) {allergen} allergy|allergic to {allergen})"}
  - {code: 'allergies("{allergen}").reaction', say: "reaction to {allergen}", weight: 0.3}
  - {code: conditions().active(), say: "(problem list|active problems|current diagnoses)"}
  - {code: conditions(), say: "(PMH|past medical history|PMHx)", weight: 0.6}
  - {code: 'conditions("{condition}").any()', say: "(|any) (hx of|h/o|history of) {condition}", weight: 1.5}
  - {code: 'conditions("{condition}").first().time', say: "({condition} (onset|diagnosis) date|date of {condition} diagnosis)", weight: 0.4}
  - {code: 'procedures("{done_to}").last().time', say: "date of (the|last|) {done_to}", weight: 0.8}
  - {code: 'procedures("{procedure}").any()', say: "(|any) (prior|previous) {procedure}", weight: 0.5}
  - {code: "procedures(){when_part}", say: "procedures {when_part}", weight: 0.3}
  - {code: "{immunized}.last().time", say: "(|date of) last {immunized}"}
  - {code: vaccines(), say: "(immunizations|vaccine history|vaccination record)", weight: 0.4}
  - {code: code_status().last(), say: "(code status|code status|resus status)", weight: 2}
  - {code: 'social("{habit}").last()', say: "{habit} (status|history)", weight: 0.6}
  - {code: 'demographics("age")', say: age, weight: 0.6}
  - {code: 'demographics("date of birth")', say: "(DOB|date of birth)", weight: 0.4}
  - {code: 'demographics("language")', say: "(|preferred) language", weight: 0.2}
  - {code: 'devices("{device}").active().any()', say: "{device} still (in|in place)", weight: 0.6}
  - {code: 'devices("{device}").last().time', say: "{device} (insertion|placement) date", weight: 0.3}
  - {code: "{cultured}.last()", say: "{newest} {cultured} (|result)", weight: 1.2}
  - {code: cultures().positive(), say: "(|any) positive cultures", weight: 0.5}
  - {code: 'reports("{report}").last()', say: "({newest} {report}|{report} (result|findings|read))", weight: 1.8}
  - {code: tests().active(), say: "(pending (labs|tests|results)|anything pending)", weight: 0.8}
  - {code: 'notes("{note_title}").last()', say: "{newest} {note_title}", weight: 0.4}
  - {code: admissions().last().time, say: "(admit date|admission date|date of admission)", weight: 0.6}
  - {code: admissions().last().reason, say: "(reason for admission|admitting diagnosis)", weight: 0.6}
  - {code: 'admissions().last().duration("days")', say: "(LOS|length of stay)", weight: 0.5}
  - {code: "{stay_of}{when_clinic}.count()", say: "(number of|# of) {stay_of}s {when_clinic}", weight: 0.5}
  - {code: care_plans().active(), say: "(active|current) care plans", weight: 0.2}
  - {code: 'view("med rec")', say: med rec, weight: 0.3}
  - {code: 'view("critical"){when_part}', say: "critical (labs|results|values) {when_part}", weight: 0.3}
  - {code: 'view("prn"){when_part}', say: "prn (use|doses|meds given) {when_part}", weight: 0.3}
  - {code: 'given("{ward_drug}").day()', say: "{ward_drug} day (number|#|count)", weight: 0.3}

full_part:
  - {code: "{short_measure}.last()", say: "(what's|what is|what was) (his|her|the|the patient's) ({newest}|{newest}|current|) {short_measure}", weight: 7}
  - {code: "{short_measure}{when_part}.last()", say: "what was (his|her|the) {short_measure} {when_part}", weight: 1.5}
  - {code: "{short_measure}{when_part}.max()", say: "(how high did (his|her|the) {short_measure} (get|go)|what was the (highest|peak) {short_measure}) {when_part}"}
  - {code: "{short_measure}{when_part}.min()", say: "(how low did (his|her|the) {short_measure} (get|go|drop)|what was the lowest {short_measure}) {when_part}"}
  - {code: "{short_measure}{extreme}", say: "what is the {extreme} {short_measure} {he} has (|ever) had", weight: 0.5}
  - {code: "{short_measure}{when_part}.mean()", say: "what did (his|her|the) {short_measure} average {when_part}", weight: 0.3}
  - {code: "{short_measure}.trend()", say: "(how (is|has) (his|her|the) {short_measure} (|been) trending|is (his|her|the) {short_measure} (rising|falling|improving|going up|coming down))", weight: 2}
  - {code: "{short_measure}.last().time", say: "when was (his|her|the) {short_measure} last (checked|measured|done)"}
  - {code: "{short_measure}{when_part}.any()", say: "(was (his|her|the|a) {short_measure} checked|did anyone check (his|her|the|a) {short_measure}) {when_part}", weight: 0.6}
  - {code: "{short_measure}{limit}.any()", say: "has (his|her|the) {short_measure} ever been {limit}", weight: 0.7}
  - {code: "{short_measure}{when_part}{limit}.count()", say: "how many times was (his|her|the) {short_measure} {limit} {when_part}", weight: 0.5}
  - {code: "{short_measure}{some_last}", say: "what were (his|her|the) {some_last} {short_measure} (values|results)", weight: 0.6}
  - {code: 'labs("{panel}").last()', say: "what did (his|her|the) {newest} {panel} (show|look like)", weight: 0.8}
  - {code: "labs(){when_part}.abnormal()", say: "(which|what) labs were abnormal {when_part}", weight: 0.5}
  - {code: 'view("vitals")', say: "what (are|were) (his|her|the) {newest} (vitals|vital signs)", weight: 0.7}
  - {code: 'outputs("{output}"){when_part}.sum()', say: "(how much {output} output (was there|did {he} have)|what was the total {output} output) {when_part}", weight: 1.2}
  - {code: "fluid_balance(){when_part}.sum()", say: "what (is|was) (his|her|the) (fluid balance|net balance) {when_part}", weight: 0.7}
  - {code: 'calculate("{calculated}")', say: "(what's|what is) (his|her|the) {calculated}", weight: 1.8}
  - {code: orders().active(), say: "(what (meds|medications) is {he} (on|taking)|what is {he} currently (taking|prescribed))", weight: 1.5}
  - {code: 'orders("{drug_class}").active()', say: "(what|which) {drug_class} is {he} (on|taking)", weight: 1.2}
  - {code: 'orders("{medicine}").active().any()', say: "is {he} (|still|currently) (on|taking) {medicine}", weight: 3}
  - {code: 'orders("{medicine}").any()', say: "has {he} ever (been on|been prescribed|taken) {medicine}", weight: 0.8}
  - {code: 'orders("{drug}").last().dose', say: "(what dose of {drug} is {he} on|what's (his|her|the) {drug} dose)", weight: 1.5}
  - {code: 'orders("{ward_drug}").last().frequency', say: "how often is (the|his|her) {ward_drug} (ordered|scheduled)", weight: 0.3}
  - {code: 'orders("{medicine}").first().time', say: "when (was {medicine} started|did {he} start {medicine})", weight: 0.8}
  - {code: 'orders("{ward_drug}").last().end', say: "when (was (the|) {ward_drug} stopped|did {he} come off {ward_drug})", weight: 0.4}
  - {code: 'orders("{ward_drug}").last().reason', say: "(why is {he} on {ward_drug}|what is the {ward_drug} for)", weight: 0.6}
  - {code: 'given("{medicine}").last().time', say: "when (did {he} last (get|receive|have) {medicine}|was {medicine} last given)", weight: 2}
  - {code: 'given("{medicine}"){when_part}.any()', say: "(did {he} (get|receive) (|any|his|her) {medicine}|was {medicine} given) {when_part}", weight: 1.5}
  - {code: 'given("{ward_drug}"){when_part}.dose.sum()', say: "how much {ward_drug} (did {he} get|has {he} had|was given) {when_part}"}
  - {code: 'given("{medicine}"){when_part}.count()', say: "how many doses of {medicine} (did {he} get|were given) {when_part}", weight: 0.6}
  - {code: 'given("{ward_drug}").day()', say: "which day of {ward_drug} is (this|it|{he} on)", weight: 0.4}
  - {code: 'held("{ward_drug}").last().reason', say: "why was (the|his|her) {ward_drug} held", weight: 0.3}
  - {code: "held(){when_part}", say: "(which|what) (meds|doses) were held {when_part}", weight: 0.4}
  - {code: home_meds(), say: "what (does {he} take|was {he} taking) at home", weight: 0.7}
  - {code: 'home_meds("{medicine}").any()', say: "does {he} take {medicine} at home", weight: 0.6}
  - {code: 'infusions("{infusion}").last()', say: "(what's the {infusion} running at|what rate is the {infusion} drip at)", weight: 0.6}
  - {code: 'transfusions(){when_part}.any()', say: "(was {he} transfused|did {he} get a transfusion) {when_part}", weight: 0.3}
  - {code: allergies(), say: "(does {he} have any allergies|what is {he} allergic to|what are (his|her) allergies)", weight: 2}
  - {code: 'allergies("{allergen}").any()', say: "(is {he} allergic to {allergen}|does {he} have a {allergen} allergy)", weight: 1.2}
  - {code: 'allergies("{allergen}").reaction', say: "what (is (his|her) reaction to|happens when {he} gets) {allergen}", weight: 0.3}
  - {code: conditions().active(), say: "what (are (his|her) active problems|is on the problem list)", weight: 0.7}
  - {code: 'conditions("{condition}").any()', say: "(does {he} have (|a history of)|has {he} ever had|was {he} ever diagnosed with) {condition}", weight: 2}
  - {code: 'conditions("{condition}").first().time', say: "when was (the {condition} diagnosed|{he} diagnosed with {condition})", weight: 0.7}
  - {code: 'procedures("{done_to}").last().time', say: "when (was (his|her|the) (|last) {done_to}|did {he} have the {done_to})", weight: 1.2}
  - {code: 'procedures("{procedure}").any()', say: "has {he} (|ever) had a {procedure}", weight: 0.8}
  - {code: "{immunized}.last().time", say: "when (was (his|her|the) last|did {he} last get a) {immunized}", weight: 0.8}
  - {code: "{immunized}.any()", say: "has {he} (|ever) had (a|the) {immunized}", weight: 0.6}
  - {code: code_status().last(), say: "(what's (his|her|the) code status|is {he} (full code|DNR))", weight: 1.3}
  - {code: 'social("smoke").last()', say: "does {he} smoke", weight: 0.5}
  - {code: 'demographics("age")', say: "how old is {he}", weight: 0.8}
  - {code: 'demographics("language")', say: "what language does {he} speak", weight: 0.2}
  - {code: 'devices("{device}").active().any()', say: "(does {he} (|still) have a {device}|is the {device} still in)", weight: 0.9}
  - {code: 'devices("{device}").last().time', say: "when (was the {device} placed|did the {device} go in)", weight: 0.5}
  - {code: "{cultured}.last().organism", say: "what (grew|is growing) (in|from) the {cultured}"}
  - {code: "{cultured}.positive().any()", say: "(were any|was the|are the) {cultured} positive", weight: 0.5}
  - {code: 'reports("{report}").last()', say: "what did (the|his|her) (|last) {report} (show|say)", weight: 1.8}
  - {code: 'reports("{report}").last().time', say: "when was (the|his|her) last {report}", weight: 0.6}
  - {code: tests().active(), say: "(what is still pending|are any results outstanding|which tests are pending)", weight: 0.6}
  - {code: 'notes("{topic}")', say: "what do the notes say about {topic}", weight: 0.3}
  - {code: admissions().last().time, say: "when was {he} admitted", weight: 0.7}
  - {code: admissions().last().reason, say: "(why was {he} admitted|what was {he} admitted for)", weight: 0.7}
  - {code: 'admissions().last().duration("days")', say: "how long has {he} been (here|in hospital|admitted)", weight: 0.5}
  - {code: "{stay_of}{when_clinic}.count()", say: "how many {stay_of}s (has {he} had|were there) {when_clinic}", weight: 0.6}
  - {code: icu_stays().any(), say: "has {he} ever been in the ICU", weight: 0.3}

when_part:  # a period that reads well inside a longer question
  - {code: '.during("{near}")', say: "{near}", weight: 6}
  - {code: '.during("{rolling}")', say: "(|in the|in the|over the) {rolling}", weight: 3}
  - {code: '.during("{this_time}")', say: "{this_time}", weight: 2}
  - {code: '.during("{since_short}")', say: "{since_short}", weight: 1.5}
  - {code: "{when_clinic}", say: "{when_clinic}", weight: 0.8}
and_then: [{say: and, weight: 5}, "(and also|also|plus|&)"]
and_when: ["(when|when was that|when was it|what time was that|on what date|what day was that|the date|when exactly)"]
stated:  # a result that the asker already knows, and so does not ask for
  - "({ward_lab}|{ward_lab}|{ward_vital}) (is|was|came back|came back at|is now|up to|down to|of|) ({few}.{digit}|{n}|1{digit}{digit2}) (||today|this morning|overnight)(.|,| -|:|;)"
  - {say: "(lab called with a|nurse reports a|just saw a|got paged for a|I see a) ({ward_lab}|{ward_vital}) of ({few}.{digit}|{n})(.|,| -)", weight: 0.5}

related_parts:  # two or three parts that share a subject or a period
  # A result
  - {code: "{short_measure}.last(), {short_measure}.last().time", say: "(|{whats} {his}) {newest} {short_measure}(, and| and|? And|,) ({and_when}|when was it (drawn|taken|checked))", weight: 3}
  - {code: "{short_measure}.last().time, {short_measure}.last()", say: "when was {his} {short_measure} last (checked|done|measured)(, and| and|?) what (was it|did it show|was the (value|result|number))", weight: 1.5}
  - {code: "{short_measure}{when_short}{extreme}, {short_measure}{when_short}{extreme}.time", say: "what was the {extreme} {short_measure} {when_short}(, and| and|? And) when (was that|did (it|that) happen)", weight: 1.5}
  - {code: "{short_measure}{when_short}.max(), {short_measure}{when_short}.min()", say: "((|what were the) (highest and lowest|max and min|max/min|high and low|peak and nadir|maximum and minimum) {short_measure}|{short_measure} (max and min|high and low|highest and lowest)|how high and how low did {his} {short_measure} (go|get))", weight: 3}
  - {code: "{short_measure}{when_short}.min(), {short_measure}{when_short}.max()", say: "((|give me the) (lowest and highest|min and max|min/max|low and high|minimum and maximum) {short_measure}|{short_measure} (min and max|min/max|lowest and highest))", weight: 2}
  - {code: "{short_measure}{when_part}.min(), {short_measure}{when_part}.max(), {short_measure}{when_part}.mean()", say: "(min, max(,| and) (mean|avg)|lowest, highest and average) {short_measure} {when_part}", weight: 0.5}
  - {code: "{short_measure}{when_part}.mean(), {short_measure}{when_part}{extreme}", say: "(average|mean) and {extreme} {short_measure} {when_part}", weight: 0.6}
  - {code: "{short_measure}{when_short}{extreme}, {short_measure}.last()", say: "(|what was the) {extreme} {short_measure} {when_short}(, and| and|?) (what is it now|where is it now|the current one|the latest|what's it now)", weight: 2}
  - {code: "{short_measure}.last(), {short_measure}{when_part}{extreme}", say: "(current {short_measure}|{short_measure} now|what is {his} {short_measure} now)(, and| and|,) (|the|what was the) {extreme} {when_part}", weight: 1.2}
  - {code: '{short_measure}.during("{arrival}").first(), {short_measure}.last()', say: "({short_measure} (on|at) {arrival} (and|vs|versus) (now|currently|the latest)|what was {his} {short_measure} (on|at) {arrival}(,|) and what is it now|{arrival} and (current|latest) {short_measure})", weight: 2}
  - {code: '{short_measure}.last(), {short_measure}.during("{arrival}").first()', say: "({short_measure} now (and|vs) (on|at) {arrival}|what is {his} {short_measure} now(,|) and what was it (on|at) {arrival})", weight: 1.2}
  - {code: "{short_measure}{when_part}.last(), {short_measure}.last()", say: "(what was {his} {short_measure} {when_part}(, and| and|?) what is it now|{short_measure} {when_part} and now)", weight: 1.5}
  - {code: "{short_measure}.last(), {short_measure}{when_part}.last()", say: "(|{whats} {his}) {newest} {short_measure}(, and| and|?) what was it {when_part}", weight: 1.2}
  - {code: '{short_measure}.during("today").last(), {short_measure}.during("yesterday").last()', say: "({short_measure} today (and|vs) yesterday|today's and yesterday's {short_measure})"}
  - {code: "{short_measure}.last(), {short_measure}.nth(-2)", say: "(|{whats} {his}) {newest} {short_measure}(, and| and|,) (the one before|the one before that|the previous one|what was it before|the prior)", weight: 1.5}
  - {code: "{short_measure}{when_seldom}.first(), {short_measure}{when_seldom}.last()", say: "(|what were the) (first and last|earliest and latest|initial and most recent) {short_measure} (|values)"}
  - {code: "{short_measure}.last(), {short_measure}.trend()", say: "(|{whats} {his}) {newest} {short_measure}(, and| and|?|,) (the trend|trend|is it (rising|falling|improving|going up|coming down)|how has it been trending|which way is it heading)", weight: 2}
  - {code: "{short_measure}{when_part}.trend(), {short_measure}{when_part}{extreme}", say: "{short_measure} trend {when_part}(, and| and|, with) the {extreme}", weight: 0.6}
  - {code: 'labs("{ward_lab}").last(), labs("{ward_lab}").last().range', say: "{newest} {ward_lab}(, and| and) (the|what's the) (reference|normal) range", weight: 0.5}
  - {code: 'labs("{ward_lab}").last(), labs("{ward_lab}").last().abnormal().any()', say: "(|what was the) {newest} {ward_lab}(, and| and|?) was it (abnormal|flagged|out of range)", weight: 0.5}
  - {code: '{short_measure}.last(), {short_measure}.last().ago("days")', say: "{newest} {short_measure}(, and| and|?) how (long ago was (it|that)|many days ago)", weight: 0.6}
  - {code: "{short_measure}.last(), {short_measure}{limit}.any()", say: "(|{whats} {his}) {newest} {short_measure}(, and| and|?) has it ever been {limit}", weight: 0.7}
  - {code: "{short_measure}{when_part}{limit}.any(), {short_measure}.last()", say: "(any {short_measure}|was {his} {short_measure}) {limit} {when_part}(, and| and|?) (what is it now|what's the latest)", weight: 0.8}
  - {code: "{short_measure}{when_short}{limit}.any(), {short_measure}{when_short}{limit}.last().time", say: "(did {his} {short_measure} go|was {his} {short_measure}) {limit} {when_short}(, and if so| and|? If so,|, and) when", weight: 0.8}
  - {code: "{short_measure}{when_short}{limit}.count(), {short_measure}{when_short}{limit}.last().time", say: "how many times was {his} {short_measure} {limit} {when_short}(, and| and|?) when was the last (time|one)", weight: 0.7}
  - {code: "{short_measure}{when_part}.any(), {short_measure}{when_part}.last()", say: "(was|did we get) a {short_measure} (|done|checked) {when_part}(, and| and|? If so,) what was it", weight: 0.7}
  - {code: "{short_measure}{when_part}.count(), {short_measure}{when_part}{extreme}", say: "how many times was {short_measure} (checked|measured) {when_part}(, and| and) what was the {extreme}", weight: 0.5}
  - {code: 'labs("{creatinine}").last(), calculate("baseline")', say: "(|{whats} {his}) (|{newest}) {creatinine}(, and| and|,) (|his|her|the|what's the) baseline"}
  - {code: 'labs("{creatinine}").last(), calculate("{calculated_series}")', say: "(|{newest}) {creatinine}( and|,| +) {calculated_series}", weight: 0.7}
  - {code: 'vitals("weight").last(), calculate("{calculated}")', say: "(|{whats} {his}) weight( and|,) {calculated}", weight: 0.6}
  # Names of two kinds, or with two picks
  - {code: 'labs("{ward_lab}").last(), vitals("{ward_vital}").last()', say: "(|{newest}|what are {his} {newest}) {ward_lab}( and|,| &) {ward_vital}", weight: 2}
  - {code: 'vitals("{ward_vital}").last(), labs("{ward_lab}").last()', say: "(|{newest}|give me the {newest}) {ward_vital}( and|,| +) {ward_lab}", weight: 2}
  - {code: 'vitals("{ward_vital}").last(), labs("{ward_lab}", "{ward_lab2}").last()', say: "(|{newest}) {ward_vital}, {ward_lab}(,| and) {ward_lab2}"}
  - {code: 'labs("{ward_lab}", "{ward_lab2}").last(), vitals("{ward_vital}").last()', say: "(|{newest}) {ward_lab}, {ward_lab2}(,| and) {ward_vital}"}
  - {code: 'vitals("{ward_vital}").last(), scores("{score}").last()', say: "(|{newest}) {ward_vital} and {score}", weight: 0.5}
  - {code: 'demographics("age"), vitals("weight").last(), labs("{ward_lab}").last()', say: "age, weight(,| and) (|last) {ward_lab}", weight: 0.5}
  - {code: 'labs("{ward_lab}").last(), reports("{report}").last()', say: "{newest} {ward_lab} and {report}", weight: 0.7}
  # One period for both parts
  - {code: "{short_measure}{when_part}.max(), {short_measure2}{when_part}.min()", say: "((highest|max|peak) {short_measure} and (lowest|min) {short_measure2} {when_part}|{when_part}(,|:) (highest|max) {short_measure}(,| and) (lowest|min) {short_measure2})", weight: 2}
  - {code: "{short_measure}{when_part}.min(), {short_measure2}{when_part}.max()", say: "(|what were the) (lowest|min) {short_measure} and (|the) (highest|max|peak) {short_measure2} {when_part}", weight: 1.2}
  - {code: 'labs("{ward_lab}"){when_part}.trend(), vitals("{ward_vital}"){when_part}.trend()', say: "({ward_lab} and {ward_vital} trends|how have {his} {ward_lab} and {ward_vital} (trended|changed)) {when_part}"}
  - {code: 'vitals("{tmax}"){when_part}.max(), outputs("{urine}"){when_part}.sum()', say: "({tmax}( and|,) {urine} {when_part}|{when_part}(:|,|) {tmax} and {urine})", weight: 0.8}
  - {code: "intake(){when_part}.sum(), outputs(){when_part}.sum()", say: "(total intake and total output|how much went in and how much came out) {when_part}", weight: 0.7}
  - {code: 'outputs("{output}"){when_part}.sum(), fluid_balance(){when_part}.sum()', say: "{output} output and (net|fluid) balance {when_part}"}
  - {code: 'given("{ward_drug}"){when_part}.dose.sum(), outputs("{output}"){when_part}.sum()', say: "(how much {ward_drug} did {he} get {when_part}(,|) and what was the {output} output|total {ward_drug} and {output} output {when_part})"}
  - {code: 'given("{prn_drug}"){when_part}.dose.sum(), scores("{score}"){when_part}.max()', say: "{when_part}, how much {prn_drug} did {he} (get|need) and what was the highest {score}", weight: 0.6}
  - {code: "given(){when_part}, held(){when_part}", say: "(what was given and what was held|meds given and meds held) {when_part}", weight: 0.5}
  - {code: "vitals(){when_part}, labs(){when_part}", say: "(|show) (vitals and labs|vital signs and lab results) {when_part}", weight: 0.6}
  - {code: "labs(){when_part}.abnormal(), cultures(){when_part}.positive()", say: "(|any) abnormal labs (and|or) positive cultures {when_part}", weight: 0.5}
  - {code: "procedures(){when_part}, reports(){when_part}", say: "(what procedures and imaging did {he} have|procedures and imaging) {when_part}", weight: 0.5}
  - {code: "admissions(){when_clinic}.count(), ed_visits(){when_clinic}.count()", say: "(how many|number of) admissions and (|how many) (ED|ER) visits {when_clinic}", weight: 0.7}
  - {code: '{volume}.during("today").sum(), {volume}.during("yesterday").sum()', say: "(|total) {volume} today (and|vs|versus) yesterday", weight: 0.7}
  - {code: 'outputs("{output}"){when_part}.sum(), {short_measure}.last()', say: "{output} output {when_part}(, and| and|,) (|the) (latest|current) {short_measure}"}
  # A medication
  - {code: 'orders("{drug}").last().dose, given("{drug}").last().time', say: "({drug} dose(,| and) (last given|last time given|time last given|when last given)|what dose of {drug} is {he} on(, and| and|?) when (was it last given|did {he} last get it))", weight: 3}
  - {code: 'given("{drug}").last().time, given("{drug}").last().dose', say: "(when (was {drug} last given|did {he} last (get|have) {drug})(, and| and|?|,) (how much|what dose|at what dose)|time and (dose|amount) of (|the) last {drug})", weight: 2.5}
  - {code: 'given("{ward_drug}").last().dose, given("{ward_drug}").last().time', say: "how much {ward_drug} did {he} get last time(, and| and) {and_when}", weight: 0.6}
  - {code: 'orders("{drug}").active().any(), orders("{drug}").last().dose', say: "(is {he}|) (|still) on {drug}(, and| and|?|, and if so|? If so,|,) (what dose|at what dose|how much)", weight: 2.5}
  - {code: 'orders("{medicine}").active().any(), orders("{medicine}").first().time', say: "is {he} (on|taking) {medicine}(, and| and|?|, and if so) (since when|when was it started)", weight: 1.2}
  - {code: 'orders("{medicine}").active().any(), given("{medicine}").last().time', say: "(is {he}|) on {medicine}(, and| and|?) when (was the last dose|did {he} last get it)", weight: 1.5}
  - {code: 'orders("{medicine}").active().any(), orders("{medicine}").last().reason', say: "is {he} (on|taking) {medicine}(, and| and|? If so,) (why|what for|for what)", weight: 0.7}
  - {code: 'orders("{medicine}").active().any(), {short_measure}.last()', say: "(is {he}|) on {medicine}(, and| and|?) (|what's the|what was the) {newest} {short_measure}", weight: 1.2}
  - {code: 'orders("{drug_level}").active().any(), labs("{drug_level}").last()', say: "is {he} (|still) on {drug_level}(, and| and|?) what was the (last|latest) level", weight: 0.7}
  - {code: 'orders("{drug_level}").last().dose, labs("{drug_level}").last()', say: "{drug_level} dose(,| and) (|last|latest) level", weight: 0.7}
  - {code: 'labs("{drug_level}").last(), given("{drug_level}").last().time', say: "(|last) {drug_level} level(, and| and|,) (when was the last dose|time of the last dose)", weight: 0.7}
  - {code: 'orders("{drug}").last().dose, orders("{drug}").last().frequency', say: "({drug} dose and frequency|(|what is the) dose and frequency of {drug}|how much {drug} is {he} (on|prescribed)(,|) and how often)", weight: 1.5}
  - {code: 'orders("{drug}").last().dose, orders("{drug}").last().route', say: "({drug} dose and route|what dose of {drug} is ordered(,|) and by (what|which) route)", weight: 0.6}
  - {code: 'orders("{ward_drug}").last().dose, orders("{ward_drug}").last().route, orders("{ward_drug}").last().frequency', say: "({ward_drug}(|:) dose, route(,| and) frequency|dose, route and frequency (of|for) {ward_drug})", weight: 0.6}
  - {code: 'orders("{medicine}").first().time, orders("{medicine}").last().end', say: "(when was {medicine} started(,|) and when (was it stopped|did it end)|{medicine} start and (stop|end) dates)", weight: 1.2}
  - {code: 'orders("{drug}").first().time, orders("{drug}").first().reason', say: "(when (was {drug} started|did {he} start {drug})(,|) and (why|what for)|when and why was {drug} started)"}
  - {code: 'orders("{drug}").first().time, orders("{drug}").last().dose', say: "when did {he} start {drug}(, and| and|?) what (is the dose now|dose is {he} on now)", weight: 0.6}
  - {code: 'orders("{medicine}").any(), orders("{medicine}").active().any()', say: "(has {he} ever been on|was {he} ever prescribed) {medicine}(, and| and|?) is {he} still (on|taking) it", weight: 0.7}
  - {code: 'orders("{drug_class}").active(), orders("{drug_class}").active().time', say: "(what|which) {drug_class} is {he} on(, and| and) since when", weight: 0.6}
  - {code: 'home_meds("{ward_drug}").last().dose, orders("{ward_drug}").last().dose', say: "(home and (current|inpatient) {ward_drug} dose|what (dose of|is the dose of) {ward_drug} at home(,|) and what is ordered (here|now))"}
  - {code: 'home_meds("{medicine}").any(), orders("{medicine}").active().any()', say: "(does {he} take|was {he} on) {medicine} at home(, and| and|?) is (it ordered here|{he} on it now)", weight: 0.8}
  - {code: 'orders("{ward_drug}").active().any(), given("{ward_drug}"){when_part}.any()', say: "is {ward_drug} ordered(, and| and|?) (was it given|did {he} get it) {when_part}", weight: 0.8}
  - {code: 'given("{medicine}"){when_part}.any(), given("{medicine}"){when_part}.last().time', say: "did {he} get (|his|her|the) {medicine} {when_part}(, and| and|? If so,) (when|at what time|what time)", weight: 1.2}
  - {code: 'given("{ward_drug}"){when_part}.any(), given("{ward_drug}"){when_part}.dose.sum()', say: "(did {he} (get|need) any {ward_drug}|any {ward_drug} given) {when_part}(, and| and|? If so,) how much", weight: 0.3}
  - {code: 'given("{ward_drug}"){when_part}.count(), given("{ward_drug}"){when_part}.dose.sum()', say: "how many doses of {ward_drug} (|did {he} get) {when_part}(, and| and|,) (how much in total|the total dose|what was the total)"}
  - {code: 'given("{prn_drug}"){when_part}.dose.sum(), given("{prn_drug}").last().time', say: "(how much {prn_drug} has {he} had|total {prn_drug}) {when_part}(, and| and|?) when was the last dose", weight: 1.2}
  - {code: 'given("{medicine}").first().time, given("{medicine}").last().time', say: "(when were the|times of the) first and last doses of {medicine}", weight: 0.5}
  - {code: 'given("{ward_drug}").day(), given("{ward_drug}").last().time', say: "which day of {ward_drug} is (this|{he} on)(, and| and) when was the last dose", weight: 0.5}
  - {code: 'held("{ward_drug}"){when_short}.any(), held("{ward_drug}"){when_short}.last().reason', say: "was (|the|his|her) {ward_drug} held {when_short}(, and| and|? If so,) why", weight: 0.8}
  - {code: 'dispensed("{ward_drug}").last().time, dispensed("{ward_drug}").count()', say: "when was {ward_drug} last filled(, and| and) how many (fills|times has it been filled)", weight: 0.3}
  - {code: 'infusions("{infusion}").last(), vitals("{ward_vital}").last()', say: "({infusion} rate and (|last) {ward_vital}|what's the {infusion} running at(,|) and what's the {ward_vital})"}
  - {code: 'infusions("{infusion}").last(), infusions("{infusion}"){when_part}.max()', say: "(current {infusion} rate|what is the {infusion} drip at now)(,|) and (|what was) the (max|highest) {when_part}", weight: 0.5}
  - {code: 'infusions("{infusion}").active().any(), infusions("{infusion}").last()', say: "is the {infusion} drip (|still) (running|on)(, and| and|?) at what rate", weight: 0.5}
  - {code: "orders().active(), allergies()", say: "(meds and allergies|medications and allergies|what is {he} taking and what is {he} allergic to)", weight: 0.7}
  - {code: "allergies(), code_status().last()", say: "allergies( and|,|/| +) code status", weight: 0.5}
  - {code: "conditions().active(), orders().active(), allergies()", say: "(problems|problem list), (meds|medications)(,| and) allergies", weight: 0.4}
  # History
  - {code: 'allergies("{allergen}").any(), allergies("{allergen}").reaction', say: "(is {he} allergic to {allergen}|(|any) {allergen} allergy)(, and| and|?|? If so,|, and if so) (what's the reaction|what happens|what reaction)", weight: 1.5}
  - {code: 'allergies("{allergen}").reaction, allergies("{allergen}").severity', say: "(what is {his} reaction to {allergen}(,|) and how (bad|severe) is it|{allergen} reaction and severity)", weight: 0.6}
  - {code: 'allergies("{allergen}").any(), given("{ward_drug}").any()', say: "is {he} allergic to {allergen}(, and| and|?) has {he} ever (received|been given) {ward_drug}", weight: 0.5}
  - {code: 'conditions("{condition}").any(), conditions("{condition}").first().time', say: "(does {he} have|any history of) {condition}(, and| and|?|? If so,) (since when|when was it diagnosed)", weight: 1.5}
  - {code: 'conditions("{condition}").first().time, conditions("{condition}").last().end', say: "when did (the|his|her) {condition} (start|begin)(,|) and when did it (end|resolve|clear up)"}
  - {code: 'conditions("{condition}").first().time, conditions("{condition}").active().any()', say: "when was (|the) {condition} diagnosed(, and| and|?) (is it still active|does {he} still have it)", weight: 0.8}
  - {code: 'conditions("{condition}").count(), conditions("{condition}").last().time', say: "how many times has {he} had {condition}(, and| and|?) when was the (last|most recent) (time|episode)", weight: 0.7}
  - {code: 'conditions("{condition}").any(), orders("{medicine}").active().any()', say: "(does {he} have|h/o) {condition}(, and| and|?) is {he} on {medicine} (|for it)"}
  - {code: 'procedures("{done_to}").any(), procedures("{done_to}").last().time', say: "(has {he} (|ever) had a|any prior) {done_to}(, and| and|? If so,|, and if so) when", weight: 1.5}
  - {code: 'procedures("{procedure}").last().time, procedures("{procedure}").last().reason', say: "(when was (the|his|her) {procedure}(,|) and (why|what was it for|why was it done)|date and indication (of|for) the {procedure})"}
  - {code: 'procedures("{scope}").last().time, procedures("{scope}").last().report()', say: "when was (the|his|her) last {scope}(, and| and|?) what did (it show|they find)"}
  - {code: 'procedures("{procedure}").count(), procedures("{procedure}").last().time', say: "how many times has {he} had (|a) {procedure}(, and| and) when was the last", weight: 0.5}
  - {code: 'procedures("{procedure}").last().time, procedures("{procedure}").last().site', say: "when was the {procedure}(,|) and (on which side|at what site)", weight: 0.3}
  - {code: "{immunized}.any(), {immunized}.last().time", say: "(has {he} had|did {he} get) (a|the) {immunized}(, and| and|? If so,) when"}
  - {code: "{immunized}.count(), {immunized}.last().time", say: "how many doses of (|the) {immunized} (|has {he} had)(, and| and) when was the last", weight: 0.6}
  - {code: 'social("smoke").last(), social("drink").last()', say: "does {he} smoke(, and|? And|?) does {he} drink", weight: 0.3}
  - {code: "code_status().last(), code_status().last().time", say: "(|what is the) code status(, and| and) when was it (documented|recorded|last updated)", weight: 0.4}
  # Lines, cultures, reports and stays
  - {code: 'devices("{device}").active().any(), devices("{device}").last().time', say: "(does {he} (|still) have a {device}|is the {device} still in)(, and| and|?) when (was it placed|did it go in)"}
  - {code: 'devices("{device}").last().site, devices("{device}").last().time', say: "(where is the {device}(,|) and when was it (put in|inserted)|{device} site and insertion date)", weight: 0.6}
  - {code: 'devices("{device}").last().time, devices("{device}").last().end', say: "when did the {device} go in(,|) and when (did it come out|was it removed)", weight: 0.4}
  - {code: "{cultured}.last().time, {cultured}.last().organism", say: "when (was|were) the last {cultured} (|sent|drawn)(, and| and|?) what grew", weight: 1.2}
  - {code: "{cultured}.last().organism, {cultured}.positive().last().susceptibility", say: "(what (grew|is growing) in the {cultured}(, and| and|?) (what is it sensitive to|what are the sensitivities)|{cultured} organism and (sensitivities|susceptibilities))", weight: 1.2}
  - {code: '{cultured}.last().organism, orders("{an_antibiotic}").active()', say: "what (grew|is growing) in the {cultured}(, and| and|?) (what|which) {an_antibiotic} is {he} on"}
  - {code: "{cultured}.positive().any(), {cultured}.positive().last().time", say: "any positive {cultured}(, and| and|? If so,) when was the last", weight: 0.5}
  - {code: 'reports("{report}").last().time, reports("{report}").last()', say: "(when was (the|his|her) last {report}(, and| and|?) what did it (show|say)|date and (result|findings) of the last {report})", weight: 2}
  - {code: 'reports("{report}"){when_short}.any(), reports("{report}"){when_short}.last()', say: "(did {he} (get|have)|has {he} had) a {report} {when_short}(, and| and|? If so,) what did it show"}
  - {code: 'reports("{report}").last(), reports("{report}").last().time', say: "what did the {report} show(, and| and|?) when was (it done|that)", weight: 0.7}
  - {code: "admissions().last().time, admissions().last().reason", say: "(when was {he} admitted(,|) and (why|what for|for what)|when and why was {he} admitted|admission date and (reason|diagnosis))", weight: 1.2}
  - {code: 'admissions().last().reason, admissions().last().duration("days")', say: "why is {he} (here|in hospital)(, and| and|?) how long has {he} been (here|in)", weight: 0.6}
  - {code: "admissions().last().end, admissions().last().disposition", say: "(when was {he} (|last) discharged(,|) and (where to|to where)|discharge date and disposition)", weight: 0.5}
  - {code: "{stay_of}.last().time, {stay_of}.last().reason", say: "when was (the|his|her) last {stay_of}(, and| and|?) (why|what was it for)"}
  - {code: '{stay_of}.last().time, {stay_of}.last().duration("days")', say: "when was (the|his|her) last {stay_of}(, and| and) how long (was it|did it last)", weight: 0.7}
  - {code: "{stay_of}{when_history}.count(), {stay_of}{when_history}.last().time", say: "how many {stay_of}s {when_history}(, and| and|?) when was the (last|most recent) (|one)", weight: 0.8}
  # A result stated as background, which is not asked for
  - {code: "{part}, {part2}", say: "{stated} {part}(, and| and|?|,) {part2}", weight: 5}
  - {code: 'orders("{medicine}").active().any(), {short_measure}.last()', say: "{stated} is {he} on {medicine}(, and| and|?) what('s| was) the (last|latest) {short_measure}", weight: 1.5}
  - {code: 'labs("{ward_lab}").trend(), orders("{medicine}").active().any()', say: "{ward_lab} (is|came back|of) ({few}.{digit}|{n})(.|,| -) (what's the trend|how has it been trending)(, and| and|?) is {he} on {medicine}", weight: 1.2}
  - {code: 'labs("{ward_lab}").during("yesterday").last(), given("{medicine}").last().time', say: "{ward_lab} (is|now) ({few}.{digit}|{n})(.|,| -) what was it yesterday(, and| and|?) when did {he} last get {medicine}"}
  - {code: 'vitals("{ward_vital}"){when_part}{extreme}, given("{medicine}"){when_part}.any()', say: "{ward_vital} (is|now) {n}(.|,| -) {when_part}, what was the {extreme} and did {he} get {medicine}", weight: 0.5}
  - {code: '{cultured}.last().time, orders("{an_antibiotic}").active()', say: "(spiked to|temp|febrile to) (38|39).{digit}(.|,| -) when were the last {cultured} (|sent)(, and| and|?) (what|which) {an_antibiotic} is {he} on", weight: 0.7}
scope: ["(colonoscopy|colonoscopy|EGD|endoscopy|bronchoscopy|cath|biopsy|cystoscopy)"]
an_antibiotic: ["(antibiotics|abx)"]
