# Words with which a question is asked. None of them is enough to link it to a name in the chart. Model-written.

# These may stand inside a name without being part of it: "fracture of the wrist".
joining: >
  a an the of in on to for with and or at by from his her their its

# These are matched by stem. One may still be part of a name, as in "follow-up visit".
asking: >
  i me my we us our you your he she him they them it this that these those there here pt pts patient person lady gentleman man woman guy
  what whats when whens which who whom whose why where how whether if so as than then but not no yes nor also too either both each every
  is are was were be been being am do does did done has have had having will would can could should shall may might must ever never yet
  isnt arent wasnt werent doesnt didnt hasnt havent dont cant hes shes im ive any anything some something all other another same such only
  just still already again now currently current present presently recent recently lately last latest first earliest initial second third
  next previous previously prior past earlier later before after since until till during between within over under above below about around
  ago up down out off into onto per via through throughout far today yesterday tonight overnight morning afternoon evening night tomorrow
  minute min hour hr day week wk month mo year yr decade daily weekly monthly yearly annual time date moment period shift
  january february march april june july august september october november december monday tuesday wednesday thursday friday saturday sunday
  one two three four five six seven eight nine ten once twice many much more most less least few several often long short number count
  high higher highest low lower lowest max maximum minimum peak nadir average avg mean median total sum net amount greater exceed equal
  compare difference different differ change trend increase decrease rise rose fell drop gain lose lost improve better worse normal abnormal
  positive negative active inactive ongoing new old newest oldest start begin began stop end finish resolve discontinue continue remain
  please pls plz thanks thx hi hey ok okay sorry quick question ask tell show list give gave given get got gotten find found look see saw seen
  know need want wonder remind check confirm verify pull provide display name state say said mention indicate specify calculate retrieve
  take took taken receive administer prescribe prescription order dispense fill refill hold held miss refuse use put make made go went gone
  come came undergo underwent perform conduct carry measure record chart document note report test draw drawn obtain collect diagnose
  develop suffer experience happen occur pass elapse spend spent become became keep kept run reach write written file available exist
  value level lvl reading result finding status detail information info reason cause route dose dosage frequency rate volume quantity unit
  type kind sort case instance episode occasion medication med drug medicine lab laboratory procedure diagnosis dx hx history
  condition hospital hospitalize hospitalization admit admission discharge stay visit encounter icu care plan treatment treat
  output input intake culture microbiology specimen organism vaccine vaccinate vaccination immunize immunization shot allergy allergic
