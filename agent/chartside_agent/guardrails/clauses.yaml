# Model-written. Each pattern is sought as whole words in one clause of a question, in lower case.

# A clause that opens so asks something.
opening: "what(?:'?s)?|when(?:'?s)?(?! (?:you|u))|which|how|why|who|where|did|does|do (?:we|you|they|the)|has (?=s?he|the|this|it|his|her|any|there|pt|patient|.* been)\\w+|have (?:we|they|any|the|his|her)|is|are|was|were|any|anything|show|list|tell|give me"
# Unless it goes on from a statement, whose subject it shares: "she has CKD and is on lisinopril".
shared_subject: "(?:is|was|are|were|has|have|does|did)(?! (?:s?he|it|they|there|that|this|the|his|her|any\\w*|we|pt|patient)\\b)"
# So does a name after one of these.
pick: "last|latest|most recent|first|current|active|highest|lowest|peak|max|min|total|net|trend|today'?s|yesterday'?s"
# Unless it states a result, and so is background: "last INR was high".
stated: "was|is|were|high|low|normal|up|down|showed|grew|\\d[\\d./]*"

# With no punctuation, a second question may begin at `run_on`, if what comes before it is a whole question.
whole_question: "what'?s|(?:what|when) (?:is|was|are|were)|when did|is|was|has|did|does|any|last|latest"
run_on: "(?:is|was|has|did|does) (?:s?he|there|(?:the )?(?:pt|patient))|what'?s|(?:what|when) (?:is|was|are|were) (?:the|his|her)"

# A clause that asks for advice, a prediction, an order or prose. No query answers it.
not_a_lookup: "should (?:i|we|s?he|it|they|that)|^(?:can|may|could|shall) (?:i|we) (?!see|get|have|check|know|look)\\w+|^do (?:i|we) need\
  |(?:is (?:it|that|this)|^) ?(?:ok|okay|safe) (?:to|for)|(?:do|would) you (?:recommend|suggest|think|advise)|what (?:to do|do (?:i|we) do)\
  |^(?:does|will) (?:s?he|it) need|^will (?:s?he|they|it)|prognosis\
  |^(?:please |pls )?(?:order (?:an?|another|some|more)|(?:write|draft) (?:an?|the|his|her|me)|(?:replete|repeat|stop|hold|start|increase|decrease) it)"

# Phrases that ask for a kind of entry, and the kinds and views that answer them. vocabulary.yaml has single words.
topics:
  "code status|full code": [code_status]
  "vital signs": [vitals, observations]
  "i/os?|i&os?|ins and outs|fluid balance": [fluid_balance, intake, outputs]
  "problem list": [conditions, admissions]
  "vent(?:ilat(?:or|ed))?|oxygen|o2|fio2|peep": [oxygen, observations, vitals, devices, procedures, labs]
  "how old|age|dob|date of birth": [demographics]
  "admitted|discharged|length of stay": [admissions, icu_stays, ed_visits, visits, wards]

# Words that only point back, or ask for a detail of what another clause finds: "and when was it drawn".
details: "a an the this that these those it its they them their he she his her him pt patient one ones there we i you me us so if or not yes no
  what whats what's when whens when's which how why who where did does do has have had is are was were be been being any anything show list tell give
  of on in at to for from with by as up down out off about since ago still now currently current ever then also too please pls again exactly far
  last latest most recent first previous prior next long many much often high low bad big old new
  time times date dates day days hour hours dose doses dosage dosing route rate frequency reaction reactions rxn severity result results value values
  number reading trend trending unit units range type kind name site side reason indication status finding findings organism
  say says said showed shows grow grew growing happen happens happened drawn done taken take takes taking measured checked placed put started start
  diagnosed ordered get gets getting got running going back come came normal abnormal positive negative active settings packs continued changed"
