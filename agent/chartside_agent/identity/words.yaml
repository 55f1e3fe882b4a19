# Word lists for telling a person's name from clinical text. Model-written; lower case, split on spaces.

# A name after one of these belongs to someone who is not a patient.
bystanders: >-
  dr drs doctor prof professor nurse rn np pa md attending resident intern fellow surgeon pharmacist chaplain
  therapist by per st saint wife husband spouse partner mother father son daughter sister brother proxy

# Diseases, signs and scores that are named after someone, and are often written alone: "history of Crohn's".
eponyms: >-
  addison alzheimer asperger baker barrett bartholin bartter becker behcet bell berger bowen bright buerger
  burkitt castleman charcot conn crohn cushing down dressler duchenne dupuytren ewing fournier gaucher gehrig
  gilbert goodpasture grave graves hartmann hashimoto hirschsprung hodgkin homan horner huntington kaposi
  kawasaki korsakoff ludwig marfan meckel meniere morton murphy paget parkinson peyronie pick pott prinzmetal
  raynaud reiter reye ringer sheehan sjogren still takayasu todd tourette turner waldenstrom wegener wernicke
  whipple willebrand wilms wilson wort zenker

# A name before one of these is an eponym.
named_things: >-
  disease syndrome sign palsy lymphoma sarcoma tumor tumour thyroiditis esophagus oesophagus cyst ulcer
  contracture fracture procedure pouch criteria score scale test stain virus solution lactate wort catheter
  cath drain tube pratt phenomenon encephalopathy dementia diverticulum angina gangrene neuroma hospital

# Ordinary and clinical words. Some are also names, and count as one only where nothing else makes sense.
ordinary: >-
  a an the this that these those any all my our his her their and or of in on at to for from with since is are
  was were has have had does do did can could should would will may what when which who how why show list give
  given get tell find check last first next latest new old non not no current today yesterday tonight morning
  night day week month year monday tuesday wednesday thursday friday saturday sunday january february march
  april june july august september october november december spring summer autumn fall winter christmas
  patient pt children women men mother father valentine hospital clinic emergency department unit ward care
  medical surgical intensive home full code blood heart rate pressure pulse weight height body urine stool
  output cell count white black brown green gray grey red rose amber rash pain long short young low high head
  hand foot back brain spine chest abdomen pelvis knee hip cervical lumbar thoracic cardiac angiogram imaging
  contin flare severity grade foley hickman penrose swan ganz jackson pratt glasgow braden morse apgar wells
  child pugh gram holter doppler coombs lyme hope grace mark bill chance early frank gross major minor normal
  ringer ringers lactated vitamin insulin sodium potassium calcium magnesium

# "John Smith" is a person wherever it stands. A rarer name needs a title, "patient" or "'s" beside it.
given_names: >-
  aaron adam ahmed aisha alan albert alice amanda amy andrew angela ann anna anne anthony barbara benjamin
  betty bob brenda brian carlos carol catherine charles christine christopher daniel david deborah dennis diane
  donald donna dorothy edward elizabeth emily emma eric fatima gary george helen henry jacob james jane janet
  jason jeffrey jennifer jessica jim joe john jonathan jose joseph joshua juan julie karen kathleen kenneth
  kevin kimberly larry laura linda lisa luis margaret maria mary matthew melissa michael michelle mike mohammed
  muhammad nancy nicholas olivia pamela patricia patrick paul peter priya rachel rebecca richard robert ronald
  ruth ryan samuel sandra sarah scott sharon stephanie stephen steven susan thomas timothy tom wei william
