# Cultures, imaging, pending tests and notes. Model-written; grammar.py describes the format.

note:
  # Cultures
  - code: answer({cultured}{when_seldom}.last())
    weight: 2
    say: |-
      (|{whats} {his}) {newest} {cultured} (||result)
      (what did {his} (|last) {cultured} show|(result|results) of (|the) (|last) {cultured}|(|is the|are the) {cultured} back (|yet)|any (update|word|news) on the {cultured})
  - {code: "answer({cultured}{when_short})", say: "{list_all} {cultured} (||results)", weight: 1}
  - {code: "answer(cultures(){when_short})", say: "{list_all} (micro|micro results|microbiology|culture data|cx|cultures|cx data|C&S)", weight: 0.6}
  - code: answer({cultured}.last().organism)
    weight: 2.2
    say: |-
      what (grew|grew out|is growing|was isolated|did {he} grow|organism grew|bug grew|organism was|bug is) (in|on|from) {his} (|last) {cultured}
      what (did {his} (|last) {cultured} grow|(is|are) {his} {cultured} growing)
      ({cultured}(| -|,|:) (organism|what grew|which bug|growing what|grew what|speciation|ID)|(organism|bug) (in|on|from) (|the) (|last) {cultured})
  - {code: 'answer(cultures("{specimen}").last().organism)', say: "(what's|what is|which bug is|what organism is) (|growing) in (his|her|the) {specimen}", weight: 0.5}
  - {code: "answer(cultures(){when_short}.organism.distinct())", say: "(what (has {he} grown|grew|is {he} growing|has grown)|(what|which) (bugs|organisms) (|grew|has {he} grown|so far)|(prior|previous) (organisms|isolates))", weight: 0.7}
  - code: answer({cultured}{when_short}.positive().any())
    weight: 1.8
    say: |-
      (any|ever had a|has {he} had a|no) (positive|pos|+ve) {cultured}
      (|were the|was the|are the|any) {cultured} (positive|pos|growing anything|+ve)
      (did (the|his|her) {cultured} (grow anything|grow|turn positive|come back positive)|(any growth|anything growing) (on|in) (|the) {cultured})
  - {code: "answer({cultured}.last().positive().any())", say: "(was|is) {his} (last|latest|repeat) {cultured} positive", weight: 0.4}
  - {code: "answer({cultured}.last())", say: "(|is the|are the|was the) (|repeat) {cultured} (negative|still negative|NGTD|clear|cleared)", weight: 0.5}
  - {code: "answer(cultures(){when_short}.positive())", say: "((list|which|what|show) (positive (cultures|cx|micro)|cultures (were|are|came back) positive)|anything (grow|grown|positive on micro|growing on cultures))", weight: 0.6}
  - {code: "answer({cultured}.positive(){end}.time)", say: "({date_of} {end} positive {cultured}|when (was|were) (the|) {cultured} {end} positive)", weight: 0.5}
  - {code: "answer({cultured}{when_short}.any())", say: "((were|was|any) {cultured} (sent|drawn|done|collected|taken|obtained)|did (we|they|anyone) (send|get|draw|collect) (|a) {cultured}|{cultured} (sent|drawn))", weight: 1.3}
  - {code: "answer(cultures(){when_short}.any())", say: "((were|any) (cultures|cx) (sent|drawn|done)|(was {he}|has {he} been) (cultured|pan-cultured))", weight: 0.3}
  - {code: "answer({cultured}.last().time)", say: "({date_of} last {cultured} (||sent|drawn)|when (was|were) (the|) {cultured} (|last) (sent|drawn|collected|taken)|when did we last (send|draw) {cultured})", weight: 0.9}
  - {code: "answer({cultured}{when_short}.count())", say: "{how_many} (|sets of) {cultured} (|sent|drawn|were sent|has {he} had)", weight: 0.5}
  - {code: "answer({cultured}.active().any())", say: "(|are the|is the|any) {cultured} (|still) (pending|incubating|cooking)", weight: 0.4}
  - {code: "answer({cultured}.last().status)", say: "((|is the) {cultured} (final|finalized|prelim or final)|status of (|the) {cultured})", weight: 0.25}
  - {code: 'answer(cultures("{swab}").last())', say: "(|{newest}) {swab} (result|result|back|results)", weight: 0.4}
  - {code: 'answer(cultures("{swab}"){when_seldom}.positive().any())', say: "(|was the|is the) {swab} (positive|pos)", weight: 0.3}
  - {code: 'answer(cultures().where(organism="{organism}"){when_seldom}.any())', say: "((has {he} (|ever) grown|ever grew|ever cultured|any (growth of|cx with|cultures growing)) {organism}|(|any) {organism} (in|on) (|any|prior) (cultures|cx)|{organism} ever isolated)", weight: 0.8}
  - code: answer(view("susceptibilities", "{culture_name}"))
    weight: 1
    say: |-
      (|what are the) (sensitivities|sensis|sens|susceptibilities|suscepts|antibiogram) (on|for|from|of) (|the) {culture_name}
      ({culture_name} (sensitivities|sensis|sens|susceptibilities)|what is the {culture_name} (|bug|isolate) (sensitive|susceptible) to)
  - {code: 'answer(view("susceptibilities", "{organism}"))', say: "({organism} (sensitivities|sensis|susceptibilities)|what('s| is) the {organism} (sensitive|susceptible) to|(sensitivities|susceptibilities) (for|on) the {organism})", weight: 0.6}
  - {code: 'answer(view("susceptibilities"))', say: "(|any|culture|what are the) (sensitivities|sensis|susceptibilities) (||back)", weight: 0.3}
  - {code: 'answer(view("susceptibilities", "{organism}", "{antibiotic}"))', say: "((|is the|was the) {organism} (sensitive|susceptible|resistant) to {antibiotic}|(|is the) {organism} {antibiotic}(-| )(sensitive|resistant))", weight: 0.8}
  - {code: 'answer(view("susceptibilities", "{culture_name}", "{antibiotic}"))', say: "(|is the|was the) {culture_name} (|bug|isolate|organism) (sensitive|susceptible|resistant) to {antibiotic}", weight: 0.4}
  - {code: 'answer(view("susceptibilities", "{antibiotic}", "{culture_name}"))', say: "{antibiotic} (sensitivity|susceptibility) (on|for) (|the) {culture_name}", weight: 0.2}
  - {code: 'answer(view("susceptibilities", "{antibiotic}"))', say: "(|is it|is the bug|is the isolate) (sensitive|susceptible|resistant) to {antibiotic}", weight: 0.3}
  - {code: 'answer(view("susceptibilities", "{culture_name}"))', say: "what('s| is) the {culture_name} (bug|isolate|organism) resistant to", weight: 0.2}
  - {code: 'answer(view("susceptibilities", "{organism}"))', say: "what('s| is) the {organism} resistant to", weight: 0.25}

  # Imaging and other reports
  - code: answer(reports("{report}"){when_seldom}.last())
    weight: 4
    say: |-
      what did {his} (|last|latest|most recent) {report} (show|say|find|reveal|look like|demonstrate)
      (|{newest}) {report} (read|result|results|report|impression|findings|conclusion|showed|showed what|final read)
      ({whats} {his}|) {newest} {report}
      ((results|result|impression|read|findings) (of|on|from) (|the|his|her) (|last) {report}|(anything|what was) (|seen|found) on (the|his|her) {report})
      (how (did|does) the {report} look|how was the {report}|(|is the) {report} (back|read|reported) (|yet))
  - {code: 'answer(reports("{report}").during("{day_of}").last())', say: "({day_of}'s {report}|what did {day_of}'s {report} show)", weight: 0.3}
  - {code: 'answer(reports("{report}").last())', say: "(any|was there|is there (a|any)) {finding} on (|the|his|her) (|last) {report}", weight: 0.5}
  - {code: 'answer(reports("{report}").nth(-2))', say: "(previous|prior) {report} (result|read|report)", weight: 0.2}
  - {code: 'answer(reports("{report}").last().time)', say: "({date_of} (|his|her) (last|most recent|) {report} (||done)|when did {he} last (have|get) (a|an) {report}|{report}(| -|,) (when|last done|date))", weight: 1.4}
  - code: answer(reports("{report}"){when_short}.any())
    weight: 1.6
    say: |-
      (has {he} (|ever) had|did {he} (have|get)|did we get|do we have|ever had) (a|an) {report} @ (||yet|done|on file)
      ((was|has) (a|an|the) {report} (|been) (done|performed)|{report} (done|done yet|on file)|any (prior|previous) {report})
  - {code: 'answer(reports("{report}"){when_short}.count())', say: "{how_many} {report}s (|has {he} had|done)", weight: 0.4}
  - {code: "answer(reports(){when_short})", say: "({list_all} (imaging|scans|imaging results|radiology reports|studies)|what (imaging|scans) (has {he} had|was done|do we have))", weight: 0.6}

  # Ordered and pending
  - code: answer(tests().active())
    weight: 1.5
    say: |-
      (what's|what is|whats|anything|is anything|what else is) (|still) (pending|outstanding|awaited|not back|not back yet|in process|in progress)
      (what are we (|still) waiting (on|for)|{list_all} (pending|outstanding|open) (labs|tests|orders|results|studies|investigations|referrals)|pending)
      (|any|what|which) (labs|tests|results|studies|bloods) (|are) (|still) (pending|outstanding|not back yet)
  - {code: 'answer(tests("{ordered_test}").active().any())', say: "((|is the|is a|is there a) {ordered_test} (|still) (pending|outstanding|in process)|(|are we) still waiting (on|for) (|the) {ordered_test})", weight: 0.7}
  - code: answer(tests("{ordered_test}"){when_seldom}.any())
    weight: 1.5
    say: |-
      (was|has|is) (a|an|the) {ordered_test} (|been|already) (ordered|requested) @ (||yet)
      (did (we|anyone|someone|I|they) (|already) (order|request|put in)|is there an order for|has anyone ordered) (a|an|the) {ordered_test}
  - {code: 'answer(tests("{ordered_test}").last().time)', say: "when was the {ordered_test} (ordered|requested)", weight: 0.3}
  - {code: "answer(tests(){when_recent})", say: "(what|which) (tests|labs|studies) (were|got|did we) (ordered|requested)", weight: 0.3}

  # Notes
  - code: answer(notes("{topic}"){when_seldom})
    weight: 2
    say: |-
      (anything|what's|is there anything|what is there) in (the|his|her) notes (about|on|re|regarding) {topic}
      (does|do|did) (any note|the notes|anyone) (mention|document|comment on|talk about|say anything about) {topic}
      ((find|search|look for|grep) {topic} in (|the) notes|{topic} (mentioned|noted|discussed) (anywhere|in (|the|any) notes)|(notes|note search)(:| re| for) {topic})
      (was {topic} (mentioned|discussed)|any (documentation|notes) (of|about|on) {topic}|what (was written|has been written|did they write) about {topic})
  - code: answer(notes("{note_title}").last())
    weight: 1.2
    say: |-
      (|show me the|pull up the|open the|read me the) (|last|latest|most recent) {note_title}
      what (does|did) the (|last) {note_title} say
  - {code: 'answer(notes().where(service="{service}").last())', say: "(what did {service} (say|think|write)|(|last|latest) {service} note)", weight: 0.5}
  - {code: 'answer(notes().where(service="{service}").last().section("{recs}"))', say: "(|last|latest) {service} {recs}", weight: 0.2}
  - {code: 'answer(notes().where(service="{service}").last().section("recommend"))', say: "what did {service} recommend", weight: 0.1}
  - {code: answer(notes().last()), say: "(what (does|did) the {newest} note say|(pull up|read|open) the {newest} note)", weight: 0.3}
  - {code: "answer(notes(){when_recent})", say: "(|any|all|show) notes", weight: 0.3}

cultured:
  - {code: 'cultures("{specimen}")', say: "{specimen} (cx|cx|culture|culture|cultures|cxs)", weight: 3}
  - {code: 'cultures("{culture}")', say: "{culture}"}
culture_name:
  - {code: "{specimen}", say: "{specimen} (cx|cx|culture|culture|cultures|cxs)", weight: 3}
  - "{culture}"
ordered_test: ["({ward_lab}|{panel}|{panel}|{report}|{report}|{screening})"]
finding: ["(pneumothorax|PTX|effusion|consolidation|infiltrate|bleed|fracture|edema|hydronephrosis|ST changes|PE)"]
recs: ["(recs|recommendations)"]
service: ["(cardiology|nephrology|renal|neurology|GI|psych|ortho|palliative care|surgery|endocrine)"]
