# Allergies, problems, procedures, vaccines, habits and who the patient is. Model-written; grammar.py describes the format.

note:
  # Allergies
  - code: answer(allergies())
    weight: 3
    say: |-
      {list_all} (|his|her) (allergies|allergies|allergy hx|allergy history|allergy status|known allergies|allergies/intolerances|intolerances|ADRs) {on_file}
      (any|got any|does {he} have any|do we know of any) (|known|drug|med|medication) allergies {on_file}
      ((what's|what is) {he} allergic to|allergic to (what|anything)|is {he} allergic to (anything|any meds)|what (allergies does {he} have|are {his} allergies))
      ((|is {he}) (NKDA|nkda|NKA)|no (known|) allergies(|, right)|allergies and reactions)
  - code: answer(allergies("{allergen}").any())
    weight: 4
    say: |-
      (|is {he}|pt|{he}|not) (allergic to {allergen}|{allergen} allergic|{allergen}-allergic|intolerant of {allergen})
      (|any|known|does {he} have a|is there a|h/o|no|has {he} got a) {allergen} (allergy|allergy|allergies|intolerance) {on_file}
      (any|any known|documented|) (allergy|allergies|intolerance) to {allergen}
      ((has {he}|) ever (reacted|had a reaction) to {allergen}|is {allergen} (on the allergy list|listed as an allergy)|allergy(:| -) {allergen})
  - {code: 'answer(allergies("{allergen1}", "{allergen2}").any())', say: "(|is {he}) allergic to {allergen1} or {allergen2}", weight: 0.3}
  - code: answer(allergies("{allergen}").reaction)
    weight: 1.6
    say: |-
      (what happens (when|if) {he} (gets|takes|has)|how does {he} react to|what (reaction|kind of reaction|rxn) (|does {he} (have|get)) (to|with)) {allergen}
      (|{whats} {his}) {allergen} (reaction|rxn|allergy reaction)
      {allergen} allergy(| -|,|:) (what reaction|what happens|what's the reaction|what kind|rash or anaphylaxis)
  - {code: 'answer(allergies("{allergen}").severity)', say: "(how (severe|bad|serious) is (his|her|the) {allergen} (allergy|reaction)|severity of (|the) {allergen} allergy|{allergen} allergy severity)", weight: 0.4}
  - {code: 'answer(allergies("{allergen}").first().time)', say: "when was (the|his|her) {allergen} allergy (recorded|noted|added|documented)", weight: 0.2}
  - {code: answer(allergies().count()), say: "{how_many} allergies (|does {he} have) {on_file}", weight: 0.25}

  # Problems
  - code: answer(conditions().active())
    weight: 2.5
    say: |-
      {list_all} (|his|her) (active|current|ongoing|open|chronic|unresolved) (problems|problems|dx|diagnoses|conditions|issues|medical problems|problem list)
      (|{whats} {his}|what's on {his}) (problem list|prob list)
      (what (conditions|diagnoses|medical problems) does {he} (|currently) have|problems|what is {he} being treated for)
  - code: answer(conditions())
    weight: 1.6
    say: |-
      (|{whats} {his}) (PMH|PMHx|pmhx|past medical hx|past history|med hx|medical background|past medical history|comorbids|co-morbidities)
      ((all|list all|list) (|his|her) (diagnoses|dx|conditions) {on_file}|what has {he} (|ever) been diagnosed with|diagnoses|dx list|any (PMH|significant history))
  - {code: "answer(conditions(){when_recent})", say: "((|any) new (diagnoses|dx|problems|conditions)|(diagnoses|dx) (|made|added))", weight: 0.6}
  - {code: "answer(conditions().last().name)", say: "(|{whats} {his}) (most recent|latest|newest|last) (diagnosis|dx|problem)", weight: 0.5}
  - {code: answer(conditions().active().count()), say: "{how_many} (active|current) (problems|conditions|diagnoses)", weight: 0.4}
  - {code: answer(conditions().stopped()), say: "((|list|any) (resolved|inactive) (problems|diagnoses|conditions|dx)|(what|which) (problems|conditions) have resolved)", weight: 0.3}
  - code: answer(conditions("{condition}").any())
    weight: 6
    say: |-
      (|any|any|no|is there a|does {he} have a) (hx|hx of|h/o|history of|PMH of|prior|previous|past|dx of|diagnosis of) {condition}
      (does {he} (have|carry a diagnosis of|suffer from)|has {he} got|do they have|pt has|is {he} known to have) {condition}
      (has {he} (|ever) (had|been diagnosed with|been dx'd with)|ever (had|diagnosed with|dx with)|did {he} ever have|never had) (||a) {condition}
      {condition} (hx|history|in the past|on the problem list|in (his|her) history|diagnosed|dx|ever|on file|documented)
      (is {condition} (on (the|his|her) problem list|listed|documented|a known diagnosis)|any {condition} (|in the past|on record))
  - {code: 'answer(conditions("{afflicted}").any())', say: "(||is {he}|is {he}|is {he} a known|known) {afflicted}", weight: 0.9}
  - {code: 'answer(conditions("{condition}"){when_clinic}.any())', say: "(any|has {he} had|did {he} have|diagnosed with) {condition}", weight: 0.7}
  - {code: 'answer(conditions("{condition1}", "{condition2}").any())', say: "(|any) (hx of|h/o|history of) {condition1}( or | or |/){condition2}", weight: 0.7}
  - {code: 'answer(conditions("{condition}").active().any())', say: "((|is (the|his|her)) {condition} (still active|active|ongoing|still a problem)|does {he} (still|currently) have {condition}|active {condition})", weight: 0.8}
  - {code: 'answer(conditions("{condition}").stopped().any())', say: "(|has the|did the|is the) {condition} resolved", weight: 0.3}
  - {code: 'answer(conditions("{condition}").stopped().last().end)', say: "when did (the|his|her) {condition} (resolve|clear|clear up)", weight: 0.3}
  - code: answer(conditions("{condition}").first().time)
    weight: 2.2
    say: |-
      when was ({he} (|first) (diagnosed|dx'd|dx) (with|w/) {condition}|{his} {condition} (|first) (diagnosed|dx'd|dx|noted|picked up|found))
      ({condition}(| -|,) (since when|onset|onset date|dx date|diagnosis date|diagnosed when|date of diagnosis)|(onset|date) of {condition} (|diagnosis))
      (since when (has {he} had|does {he} have) {condition}|when did (the|his|her) {condition} (start|begin)|what year was {his} {condition} diagnosed)
  - {code: 'answer(conditions("{condition}").last().time)', say: "(when was (his|her) (|last|most recent) {condition}|(|{date_of}) last (episode|bout) of {condition}|when did {he} (|last) have (|the|a) {condition})", weight: 0.8}
  - {code: 'answer(conditions("{condition}").first().ago("years"))', say: "(how (long|many years) has {he} had {condition}|years since {condition} (diagnosis|dx)|duration of {his} {condition})", weight: 0.6}
  - {code: 'answer(conditions("{condition}"){when_history}.count())', say: "({how_many} ((episodes|bouts) of {condition}|{condition} episodes)|how many times has {he} (had|been diagnosed with) {condition})", weight: 0.8}
  - {code: 'answer(conditions("{condition}"))', say: "(what (kind|type|stage) of {condition} (|does {he} have)|(which|what) {condition} (dx|diagnosis|stage))", weight: 0.3}

  # Procedures and screening
  - code: answer(view("surgeries"){when_history})
    weight: 0.9
    say: |-
      {list_all} (|his|her) (PSH|PSHx|surgical hx|past surgical history|prior surgeries|previous operations)
      (what|which) (surgeries|operations) (has {he} had|did {he} have|were done|have been done)
  - code: answer(procedures(){when_history})
    weight: 0.6
    say: |-
      {list_all} (|his|her) (procedures|procedure history|prior procedures)
      (what|which) procedures (has {he} had|did {he} have|were done|have been done)
  - {code: "answer(procedures(){when_recent})", say: "(|any|what) procedures (||done)", weight: 0.5}
  - {code: "answer(procedures().last().name)", say: "(|{whats} {his}) {newest} procedure", weight: 0.4}
  - {code: "answer(procedures(){when_short}.count())", say: "{how_many} procedures", weight: 0.25}
  - code: answer(procedures("{done_to}"){when_history}.any())
    weight: 3.2
    say: |-
      (has {he} (|ever) had|did {he} (|ever) (have|get|undergo)|ever had|had|never had) (a|an|a|his|her|) {done_to} @ (|||before|done|yet)
      (any (prior|previous|past)|s/p|is {he} s/p|status post|prior|previous) {done_to}
      ({done_to} (done|ever done|performed|completed)|(was|has) (a|the) {done_to} (|ever) (|been) (done|performed))
  - {code: 'answer(procedures("{screening}"){when_history}.any())', say: "(|any|is there a|do we have a) {screening} (on file|on record|documented)", weight: 0.5}
  - {code: 'answer(procedures("{screening}"){when_clinic}.any())', say: "(|any) {screening}", weight: 0.5}
  - code: answer(procedures("{done_to}").last().time)
    weight: 3.5
    say: |-
      {date_of} (|his|her) (|last|last|most recent) {done_to} (|||done)
      when did {he} (|last) (have|get|undergo) (a|the|his|her|) {done_to}
      ({done_to}(| -|,) (when|date|last done|when was it|what year)|(last|most recent|latest) {done_to} (||date|was when))
  - {code: 'answer(procedures("{done_to}").first().time)', say: "{date_of} (|his|her) first {done_to}", weight: 0.3}
  - {code: 'answer(procedures("{done_to}").last().ago({time_unit}))', say: "(|how many) {time_unit} (since|out from|post|ago was) (the|his|her|) (|last) {done_to}", weight: 1}
  - {code: 'answer(procedures("{done_to}").last().ago("days"))', say: "how long (ago was|since|has it been since) (the|his|her) (|last) {done_to}", weight: 0.5}
  - {code: 'answer(procedures("{operation_time}").last().ago("days"))', say: "(how many days {operation_time} (|is {he})|what {operation_time} day (|is it|is {he})|{operation_time} day)", weight: 0.3}
  - {code: 'answer(procedures("{done_to}"){when_history}.count())', say: "({how_many} {done_to}s (|has {he} had|on file)|how many times has {he} had (a|) {done_to})", weight: 0.8}
  - {code: 'answer(procedures("{procedure}").last().reason)', say: "(why (did {he} (have|get|need) (the|a) {procedure}|was the {procedure} done)|(indication|reason) for (his|her) {procedure})", weight: 0.3}
  - {code: 'answer(procedures("{procedure}").last().duration("minutes"))', say: "how long did the {procedure} (take|last)", weight: 0.15}
  - {code: 'answer(procedures("{past_tense}").last().time)', say: "when was {he} (|last) {past_tense}", weight: 0.4}
  - {code: 'answer(procedures("{past_tense}"){when_here}.any())', say: "(was {he}|has {he} been|ever|was {he} ever) {past_tense}", weight: 0.4}

  # Vaccines
  - code: answer(vaccines(){when_history})
    weight: 1.2
    say: |-
      {list_all} (|his|her) (vaccines|immunizations|immunisations|imms|shots|vaccinations|jabs|vaccine record|immunization history|vax hx|shot record)
      (what|which) (vaccines|shots|jabs|immunizations) (has {he} (had|gotten|received)|did {he} get|were given|are on file)
  - code: answer({immunized}.last().time)
    weight: 2.6
    say: |-
      (|{date_of}|when was (his|her)) (last|last|most recent|latest) {immunized}
      when did {he} (|last) (get|have|receive) (a|the|his|her) {immunized}
      {immunized}(| -|,) (when|date|last given|last one|last dose)
  - {code: 'answer(vaccines("tetanus").last().time)', say: "(|when was {his}) last tetanus", weight: 0.25}
  - code: answer({immunized}{when_history}.any())
    weight: 2.6
    say: |-
      (has {he} (|ever) (had|gotten|received)|did {he} (|ever) (get|have|receive)|ever had|had|got|never had) (a|the|his|her|) {immunized} @ (||yet)
      (|any) {immunized} (given|done|on file|on record|received|documented)
  - {code: 'answer(vaccines("flu").during("{season}").any())', say: "(|had (a|the|his|her)|did {he} get (a|the)|has {he} had (a|his|her)) flu {shot} (|yet) {season}", weight: 0.3}
  - {code: "answer({immunized}{when_clinic}.any())", say: "{immunized}", weight: 0.7}
  - {code: 'answer(vaccines("{vaccine}").any())', say: "((|is {he}|has {he} been|was {he}) (vaccinated|immunized|vaxxed) (for|against) {vaccine}|{vaccine} (vaccinated|immunized))", weight: 0.5}
  - {code: "answer({immunized})", say: "({immunized} (status|history|dates)|(is {he}|) (up to date|UTD) (on|with) (|the|his|her) {immunized}|all {immunized} dates)", weight: 0.5}
  - {code: "answer({immunized}{when_history}.count())", say: "{how_many} ({immunized}s|doses of {immunized}|{immunized} doses) (|has {he} had|did {he} get|on file)", weight: 0.9}
  - {code: 'answer(vaccines("{vaccine}").count())', say: "{how_many} ({vaccine} doses has {he} had|doses of the {vaccine} series)", weight: 0.15}
  - {code: "answer({immunized}.last().ago({time_unit}))", say: "(|how many) {time_unit} since {his} last {immunized}", weight: 0.3}
  - {code: answer(vaccines().last().name), say: "(|{whats} {his}) {newest} (vaccine|immunization|shot) (|given)", weight: 0.3}

  # Habits, wishes and plans
  - {code: 'answer(social("{habit}").last())', say: "(|{whats} {his}|current|any) {habit} (status|hx|history|use)", weight: 1}
  - {code: 'answer(social("smoker").last())', say: "(|is {he} a|is {he} still a) (|current|former|ex|active) smoker", weight: 0.6}
  - {code: 'answer(social("{smokes}").last())', say: "(does {he}|did {he} ever|does {he} still|do they) {smokes}", weight: 0.7}
  - {code: 'answer(social("{lifestyle}").last())', say: "(|{whats} {his}) {lifestyle}", weight: 0.6}
  - {code: answer(social()), say: "(|{whats} {his}) (social hx|soc hx|social history|SH|social background|social situation)", weight: 0.3}
  - code: answer(code_status().last())
    weight: 1.5
    say: |-
      (|{whats} {his}|current|confirm) (code status|code status|code|resus status|resuscitation status|CPR status) {on_file}
      (|is {he}|is {he} still|is {he} a) (DNR|DNR/DNI|dnr|full code|DNAR|DNACPR|for resus|comfort care|full code or DNR|DNI)
  - {code: answer(code_status().last().time), say: "when was {his} code status (|last) (changed|updated|documented|addressed)", weight: 0.2}
  - {code: answer(care_plans().active()), say: "({list_all} (|active|current|open) (care plans|careplans|management plans)|(what|which) care plans (is {he} on|are active|does {he} have)|any (|active) care plans)", weight: 0.8}
  - {code: 'answer(care_plans("{condition}").active().any())', say: "(|is there a|does {he} have a|on a|any) ({condition} (care|management|action|self-management) plan|care plan for {condition})", weight: 0.6}
  - {code: 'answer(care_plans("{condition}").first().time)', say: "when (was the {condition} (care|management) plan (started|created)|did the {condition} care plan start)", weight: 0.15}

  # Lines and devices
  - {code: answer(view("lines")), say: "((|any|current|what) (lines/tubes|lines/drains|lines, tubes, drains|LDAs|access|IV access|tubes) (||in)|what (lines|access|tubes|drains) (does {he} have|are in|are still in))", weight: 0.8}
  - {code: answer(devices().active()), say: "((|any|current|what) (hardware|implanted devices) (||in)|what devices (does {he} have|are in|are still in))", weight: 0.25}
  - code: answer(devices("{device}").active().any())
    weight: 1.6
    say: |-
      (does {he} (|still) have|has {he} (|still) got|still has|is there|got|any) (a|an|the|) {device} (||in|in place)
      (|is the|is his|is her) {device} (still in|in place|in situ|still there|present)
  - {code: 'answer(view("lines", "{tube}"))', say: "(|is the) {tube} (out|out yet|removed)", weight: 0.3}
  - {code: 'answer(devices("{device}").last().time)', say: "(when (did the {device} go in|was (the|his|her) {device} (put in|placed|inserted|implanted|sited))|{device} (insertion date|placed when|placement date))", weight: 0.7}
  - {code: 'answer(devices("{device}").last().end)', say: "when (was (the|his|her) {device} (removed|pulled|taken out|d/c'd)|did (the {device} come out|we pull the {device}))", weight: 0.6}
  - {code: 'answer(devices("{device}").last().ago("days"))', say: "how old is (the|that) {device}", weight: 0.15}
  - {code: 'answer(devices("{device}").day())', say: "{device} (day|days|day #)", weight: 0.25}
  - {code: 'answer(devices("{device}").last().duration("days"))', say: "how (long|many days) (was the {device} in (|for)|has {he} had the {device})", weight: 0.35}
  - {code: 'answer(devices("{device}").last().site)', say: "(where('s| is| was) (his|her|the) {device}|(which|what) (side|arm|site) is the {device} (|in|on)|{device} location)", weight: 0.3}

  # Who the patient is
  - {code: 'answer(demographics("age"))', say: "(how old (is {he}|is {he} now|are they|)|(|{whats} {his}|current) age|age of {him}|what age is {he})", weight: 1.4}
  - {code: 'answer(demographics("date of birth"))', say: "((|{whats} {his}) (DOB|dob|d.o.b.|birthday|birthdate|birth date)|when was {he} born)", weight: 0.7}
  - {code: 'answer(demographics("sex"))', say: "(|is {he}|is this pt) (male or female|M or F|a man or a woman)", weight: 0.2}
  - {code: 'answer(demographics("language"))', say: "(what language (|does {he} speak)|(preferred|primary|spoken) language|(does {he} need an|need an|) interpreter(|, what language)|does {he} speak English)", weight: 0.6}
  - {code: 'answer(demographics("marital status"))', say: "(|is {he}) (married|married or single|widowed)", weight: 0.25}
  - {code: 'answer(demographics("date of death"))', say: "(when did {he} (die|pass away|pass)|date of death)", weight: 0.25}
  - {code: 'answer(demographics("deceased"))', say: "(|is {he}) (deceased|dead)", weight: 0.15}
  - {code: 'answer(demographics("age", "sex"))', say: "age( and |/|, )sex", weight: 0.15}
  - {code: answer(demographics()), say: "(|pt|basic|{whats} {his}) demographics", weight: 0.15}

done_to: [{say: "{procedure}", weight: 2}, "{screening}"]
past_tense: ["(intubated|extubated|dialyzed|cardioverted)"]
immunized:
  - {code: 'vaccines("{vaccine}")', say: "{vaccine} {shot}", weight: 3}
  - {code: 'vaccines("{vaccine_brand}")', say: "{vaccine_brand}"}
smokes: ["(smoke|smoke|smoke|drink|vape)"]
lifestyle: ["(smoking|tobacco|pack years|housing|living situation|occupation|etoh use|drinking|smokes|ever smoked)"]
season: ["this (season|flu season)"]
