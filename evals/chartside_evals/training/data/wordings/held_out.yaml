# Questions in another clinician's voice, which are never trained on. They calibrate confidence and show how
# the model fails, so keep their wording out of the other files. Model-written; grammar.py describes the format.

note:
  - {held_out: true, code: 'answer(labs("potassium").last())', say: "potassium - where did we end up"}
  - {held_out: true, code: 'answer(labs("creatinine").last())', say: "freshest creatinine you've got"}
  - {held_out: true, code: 'answer(labs("sodium").last())', say: "Lab just called, what's the sodium reading now"}
  - {held_out: true, code: 'answer(labs("hb").last())', say: "hb as it stands"}
  - {held_out: true, code: 'answer(labs("glucose").last())', say: "Could you read me back the most recent glucose"}
  - {held_out: true, code: 'answer(labs("lactate").last())', say: "lactate, most up to date one"}
  - {held_out: true, code: 'answer(labs("INR").last())', say: "About to consent her, so I need the latest INR"}
  - {held_out: true, code: 'answer(labs("A1c").last())', say: "A1c on the last set of bloods"}
  - {held_out: true, code: 'answer(labs("platelets").last())', say: "what are we looking at for platelets"}
  - {held_out: true, code: 'answer(labs("LDL").last())', say: "LDL as of the latest draw"}
  - {held_out: true, code: 'answer(labs("eGFR").last())', say: "kidney numbers: just the eGFR"}
  - {held_out: true, code: 'answer(labs("white count").during("today").last())', say: "Has a white count come through today, and what was it"}
  - {held_out: true, code: 'answer(vitals("weight").last())', say: "what did the scale say for weight last time"}
  - {held_out: true, code: 'answer(vitals("BP").last())', say: "BP at last measurement"}
  - {held_out: true, code: 'answer(vitals("pulse").last())', say: "latest charted pulse for this gentleman"}
  - {held_out: true, code: 'answer(scores("PHQ-9").last())', say: "how did she score on the PHQ-9 most recently"}
  - {held_out: true, code: 'answer(scores("pain score").last())', say: "pain score as last documented by nursing"}
  - {held_out: true, code: 'answer(vitals("bmi").last())', say: "bmi for the bariatric referral"}
  - {held_out: true, code: 'answer(labs("lipid panel").last())', say: "cholesterol numbers, full lipid panel, newest"}
  - {held_out: true, code: 'answer(labs("mag", "phos").last())', say: "mag and phos, as I am repleting"}
  - {held_out: true, code: 'answer(labs("sodium", "potassium").last())', say: "give me sodium plus potassium"}
  - {held_out: true, code: 'answer(labs("creatinine").nth(-2))', say: "the creatinine preceding the current one"}
  - {held_out: true, code: 'answer(labs("A1c").nth(-2))', say: "A1c from the time before last"}
  - {held_out: true, code: 'answer(labs("hemoglobin").during("admission").first())', say: "what hemoglobin did he present with on admission"}
  - {held_out: true, code: 'answer(labs("lactate").during("this admission").first())', say: "opening lactate this admission"}
  - {held_out: true, code: 'answer(vitals("weight").first())', say: "earliest weight we hold"}
  - {held_out: true, code: 'answer(labs("potassium").last(4))', say: "run me the last 4 potassium results"}
  - {held_out: true, code: 'answer(vitals("BP").last(3))', say: "three latest BP readings side by side"}
  - {held_out: true, code: 'answer(labs("glucose").during("yesterday"))', say: "every glucose we have from yesterday"}
  - {held_out: true, code: 'answer(labs("potassium").during("this admission").max())', say: "worst-case: highest potassium this admission"}
  - {held_out: true, code: 'answer(labs("creatinine").max())', say: "creatinine high-water mark"}
  - {held_out: true, code: 'answer(vitals("heart rate").during("overnight").max())', say: "fastest heart rate overnight"}
  - {held_out: true, code: 'answer(vitals("weight").max())', say: "heaviest weight on record"}
  - {held_out: true, code: 'answer(labs("troponin").max())', say: "where did the troponin peak"}
  - {held_out: true, code: 'answer(vitals("temp").during("past 48 hours").max())', say: "hottest temp in the past 48 hours"}
  - {held_out: true, code: 'answer(labs("A1c").max())', say: "A1c at its very highest"}
  - {held_out: true, code: 'answer(labs("platelets").during("this stay").min())', say: "how far down did the platelets get this stay"}
  - {held_out: true, code: 'answer(vitals("SBP").during("since yesterday").min())', say: "softest SBP since yesterday"}
  - {held_out: true, code: 'answer(vitals("pulse").during("last night").min())', say: "slowest pulse last night"}
  - {held_out: true, code: 'answer(labs("hemoglobin").min())', say: "rock bottom hemoglobin"}
  - {held_out: true, code: 'answer(labs("sodium").min())', say: "the lowest we've ever seen her sodium"}
  - {held_out: true, code: 'answer(labs("glucose").during("last 3 days").mean())', say: "glucose averaged over the last 3 days"}
  - {held_out: true, code: 'answer(vitals("heart rate").during("today").mean())', say: "typical heart rate today, the mean"}
  - {held_out: true, code: 'answer(labs("creatinine").max().time)', say: "on which day was the creatinine highest"}
  - {held_out: true, code: 'answer(labs("creatinine").trend())', say: "is the creatinine turning the corner"}
  - {held_out: true, code: 'answer(labs("WBC").trend())', say: "what direction is the WBC headed"}
  - {held_out: true, code: 'answer(labs("A1c").trend())', say: "A1c through the years"}
  - {held_out: true, code: 'answer(vitals("weight").trend())', say: "weight - creeping up"}
  - {held_out: true, code: 'answer(labs("lactate").during("since admission").trend())', say: "walk me through the lactate trend since admission"}
  - {held_out: true, code: 'answer(labs("hemoglobin").trend())', say: "hemoglobin holding steady"}
  - {held_out: true, code: "q = labs(\"sodium\")\nanswer(q.last() - q.nth(-2))", say: "distance between her two latest sodium values"}
  - {held_out: true, code: "q = labs(\"LDL\")\nanswer(q.last() - q.nth(-2))", say: "by how many points did the LDL move from the one before"}
  - {held_out: true, code: "q = vitals(\"weight\").during(\"this admission\")\nanswer(q.last() - q.first())", say: "overall shift in weight this admission"}
  - {held_out: true, code: "q = labs(\"creatinine\")\nanswer(q.last() < q.nth(-2))", say: "is the newest creatinine lower than the preceding one"}
  - {held_out: true, code: 'answer(labs("potassium").above(5.5).any())', say: "at any stage was the potassium above 5.5"}
  - {held_out: true, code: 'answer(labs("hemoglobin").during("this admission").below(8).any())', say: "has the hemoglobin slipped under 8 this admission"}
  - {held_out: true, code: 'answer(vitals("sats").during("overnight").below(92).any())', say: "sats ever dipping below 92 overnight"}
  - {held_out: true, code: 'answer(labs("A1c").at_least(6.5).any())', say: "has her A1c at any time been 6.5 or greater"}
  - {held_out: true, code: 'answer(labs("lactate").last().above(2).any())', say: "are we still over 2 on the lactate"}
  - {held_out: true, code: 'answer(labs("glucose").above(180).count())', say: "tally of glucose readings over 180"}
  - {held_out: true, code: 'answer(vitals("SBP").below(100).count())', say: "on how many occasions was SBP under 100"}
  - {held_out: true, code: 'answer(labs("creatinine").above(1.5).first().time)', say: "at what point did the creatinine first cross above 1.5"}
  - {held_out: true, code: 'answer(vitals("fevers").during("past 48h").any())', say: "running any fevers in the past 48h"}
  - {held_out: true, code: 'answer(labs().during("today").abnormal())', say: "which of today's labs are flagged"}
  - {held_out: true, code: 'answer(labs("A1c").last().time)', say: "on what date was an A1c last obtained"}
  - {held_out: true, code: 'answer(labs("creatinine").last().time)', say: "how stale is the last creatinine"}
  - {held_out: true, code: 'answer(labs("lipids").last().time)', say: "lipids were last run when"}
  - {held_out: true, code: 'answer(labs("magnesium").during("today").any())', say: "has anybody bothered to check a magnesium today"}
  - {held_out: true, code: 'answer(labs("LDL").any())', say: "is an LDL anywhere in her results"}
  - {held_out: true, code: 'answer(labs("troponin").during("this admission").count())', say: "count up the troponin draws this admission"}
  - {held_out: true, code: 'answer(labs("A1c").last().ago("days"))', say: "days elapsed from the last A1c"}
  - {held_out: true, code: 'answer(outputs("urine").during("last 24 hours").sum())', say: "urine made in the last 24 hours, all told"}
  - {held_out: true, code: 'answer(outputs("urine").during("yesterday").sum())', say: "add up yesterday's urine output"}
  - {held_out: true, code: 'answer(fluid_balance().during("yesterday").sum())', say: "where did the fluid balance finish yesterday"}
  - {held_out: true, code: 'answer(fluid_balance().during("past 48 hours").sum())', say: "ins minus outs for the past 48 hours"}
  - {held_out: true, code: 'answer(view("vitals"))', say: "a full set of the newest vitals"}
  - held_out: true
    code: answer(orders().active())
    weight: 2
    say: |-
      read out everything she's currently prescribed
      what's live on his medication list
  - {held_out: true, code: 'answer(orders().active().count())', say: "tally of active prescriptions"}
  - {held_out: true, code: 'answer(orders("statin").active().any())', say: "does her regimen contain a statin"}
  - {held_out: true, code: 'answer(orders("heparin").active().any())', say: "is heparin part of the current orders"}
  - {held_out: true, code: 'answer(orders("antibiotics").active().any())', say: "antibiotics still going"}
  - {held_out: true, code: 'answer(orders("blood thinners").active().any())', say: "Going for a scope tomorrow. Any blood thinners in the mix"}
  - {held_out: true, code: 'answer(orders("metformin").active().any())', say: "metformin - is that a current med"}
  - {held_out: true, code: 'answer(orders("beta blocker").active().any())', say: "do I see a beta blocker on her list"}
  - {held_out: true, code: 'answer(orders("antibiotics").active())', say: "name the antibiotics he's on at present"}
  - {held_out: true, code: 'answer(orders("diuretics").active())', say: "what have we got running by way of diuretics"}
  - {held_out: true, code: 'answer(orders("opioids").any())', say: "at any time in the past was he given a script for opioids"}
  - {held_out: true, code: 'answer(orders("amoxicillin").any())', say: "has amoxicillin featured in her prescriptions"}
  - {held_out: true, code: 'answer(orders("antibiotics").distinct())', say: "which antibiotics have been prescribed over the years"}
  - {held_out: true, code: 'answer(orders("atorvastatin").last().dose)', say: "atorvastatin is at how many milligrams"}
  - {held_out: true, code: 'answer(orders("furosemide").last().dose)', say: "what's the furosemide written for, dose-wise"}
  - {held_out: true, code: 'answer(orders("metoprolol").last().dose)', say: "strength of the metoprolol tablets"}
  - {held_out: true, code: 'answer(orders("ceftriaxone").last().frequency)', say: "ceftriaxone is q what"}
  - {held_out: true, code: 'answer(orders("furosemide").last().route)', say: "by which route is the furosemide going"}
  - {held_out: true, code: 'answer(orders("ceftriaxone").last().reason)', say: "what are we treating with the ceftriaxone"}
  - {held_out: true, code: 'answer(orders("metformin").last().reason)', say: "rationale for the metformin"}
  - {held_out: true, code: 'answer(orders("metformin").first().time)', say: "metformin dates back to when"}
  - {held_out: true, code: 'answer(orders("vancomycin").first().time)', say: "on what day did vancomycin get going"}
  - {held_out: true, code: 'answer(orders("cefepime").stopped().last().end)', say: "cefepime came off on what date"}
  - {held_out: true, code: 'answer(orders("lisinopril").stopped().last().reason)', say: "what made them discontinue the lisinopril"}
  - {held_out: true, code: 'answer(orders().stopped())', say: "which drugs have been taken off"}
  - {held_out: true, code: 'answer(given("heparin").last().time)', say: "when did the most recent heparin go in"}
  - {held_out: true, code: 'answer(given("acetaminophen").last().time)', say: "clock time of the last acetaminophen"}
  - {held_out: true, code: 'answer(given("Oxycodone").last().time)', say: "Pt asking for more pain relief. Oxycodone was last had when"}
  - {held_out: true, code: 'answer(given("ceftriaxone").during("today").any())', say: "did the ceftriaxone actually go in today"}
  - {held_out: true, code: 'answer(given("insulin").during("this morning").any())', say: "has insulin been signed off as given this morning"}
  - {held_out: true, code: 'answer(given("furosemide").during("since admission").count())', say: "count the furosemide administrations since admission"}
  - {held_out: true, code: 'answer(given("acetaminophen").during("last 48h").count())', say: "how many rounds of acetaminophen has she taken in the last 48h"}
  - {held_out: true, code: 'answer(given("furosemide").during("yesterday").dose.sum())', say: "add up the furosemide he received yesterday"}
  - {held_out: true, code: 'answer(given("heparin").last().ago("hours"))', say: "hours elapsed since heparin was last given"}
  - {held_out: true, code: 'answer(held().during("today"))', say: "were there doses that nursing held today"}
  - {held_out: true, code: 'answer(held("lisinopril").last().reason)', say: "what's the reason behind holding lisinopril"}
  - {held_out: true, code: 'answer(infusions("norepinephrine").last())', say: "norepinephrine is dialled to what"}
  - {held_out: true, code: 'answer(infusions("norepinephrine").max())', say: "the most norepinephrine he needed, max rate"}
  - {held_out: true, code: 'answer(home_meds())', say: "what did she come in on, home medication wise"}
  - {held_out: true, code: 'answer(home_meds("aspirin").any())', say: "was aspirin something he took at home"}
  - {held_out: true, code: 'answer(dispensed("metformin").last().time)', say: "pharmacy last handed out metformin on what date"}
  - held_out: true
    code: answer(allergies())
    weight: 2
    say: |-
      anything she can't have, allergy-wise
      read me the allergy band
  - {held_out: true, code: 'answer(allergies("penicillin").any())', say: "Writing for Augmentin - penicillin allergy on record"}
  - {held_out: true, code: 'answer(allergies("latex").any())', say: "is latex flagged as an allergen"}
  - {held_out: true, code: 'answer(allergies("shellfish").any())', say: "does shellfish appear among his allergies"}
  - {held_out: true, code: 'answer(allergies("penicillin").reaction)', say: "what sort of reaction did penicillin cause"}
  - {held_out: true, code: 'answer(conditions().active())', say: "what's he living with at present, diagnosis-wise"}
  - {held_out: true, code: 'answer(conditions())', say: "whole medical history please"}
  - {held_out: true, code: 'answer(conditions("hypertension").any())', say: "is hypertension among her diagnoses"}
  - {held_out: true, code: 'answer(conditions("heart failure").any())', say: "has anyone labelled him with heart failure"}
  - {held_out: true, code: 'answer(conditions("diabetes").any())', say: "does diabetes feature in the history"}
  - {held_out: true, code: 'answer(conditions("stroke").any())', say: "previous stroke at all"}
  - {held_out: true, code: 'answer(conditions("asthma").any())', say: "is she a known case of asthma"}
  - {held_out: true, code: 'answer(conditions("hypertension").first().time)', say: "how far back does the hypertension go, date of onset"}
  - {held_out: true, code: 'answer(conditions("prediabetes").first().time)', say: "prediabetes was first recorded on what date"}
  - {held_out: true, code: 'answer(conditions("sinusitis").count())', say: "how many separate times has she had sinusitis"}
  - {held_out: true, code: 'answer(conditions("anemia").active().any())', say: "is the anemia still an open problem"}
  - {held_out: true, code: 'answer(view("surgeries"))', say: "what operations has he been through"}
  - {held_out: true, code: 'answer(procedures("colonoscopy").any())', say: "has a colonoscopy ever been carried out"}
  - {held_out: true, code: 'answer(procedures("appendectomy").any())', say: "appendix out? any appendectomy on record"}
  - {held_out: true, code: 'answer(procedures("colonoscopy").last().time)', say: "her latest colonoscopy took place when"}
  - {held_out: true, code: 'answer(procedures("CABG").last().ago("days"))', say: "how many days out is he from the CABG"}
  - {held_out: true, code: 'answer(vaccines())', say: "print out the immunisation record"}
  - {held_out: true, code: 'answer(vaccines("flu").last().time)', say: "most recent flu vaccination was on what date"}
  - {held_out: true, code: 'answer(vaccines("Tetanus").last().time)', say: "Stepped on a nail. Tetanus cover dates from when"}
  - {held_out: true, code: 'answer(vaccines("pneumococcal").any())', say: "has she been given the pneumococcal vaccine at some point"}
  - {held_out: true, code: 'answer(vaccines("flu").count())', say: "total count of flu shots received"}
  - {held_out: true, code: 'answer(social("cigarettes").last())', say: "is he on the cigarettes"}
  - {held_out: true, code: 'answer(social("smoking").last())', say: "what do we have down for smoking"}
  - {held_out: true, code: 'answer(code_status().last())', say: "if she arrests, what's the code status"}
  - {held_out: true, code: 'answer(view("lines"))', say: "what plastic does he still have in, lines and so on"}
  - {held_out: true, code: 'answer(devices("foley").active().any())', say: "foley - has she still got it"}
  - {held_out: true, code: 'answer(devices("central line").last().time)', say: "the central line dates from when"}
  - {held_out: true, code: 'answer(care_plans().active())', say: "which care plans are running"}
  - {held_out: true, code: 'answer(demographics("age"))', say: "patient's age in years"}
  - {held_out: true, code: 'answer(demographics("language"))', say: "which language should the interpreter speak"}
  - {held_out: true, code: 'answer(cultures("urine").last().organism)', say: "what did the lab isolate from the urine culture"}
  - {held_out: true, code: 'answer(cultures("sputum").last().organism)', say: "name the organism in the sputum"}
  - {held_out: true, code: 'answer(cultures("blood").positive().any())', say: "have the blood cultures flagged positive at any point"}
  - {held_out: true, code: 'answer(cultures("blood").last().time)', say: "blood cultures were last taken on what day"}
  - {held_out: true, code: 'answer(view("susceptibilities", "urine"))', say: "full susceptibility panel for the urine culture"}
  - {held_out: true, code: 'answer(view("susceptibilities", "ciprofloxacin", "urine"))', say: "would ciprofloxacin hit the urine isolate per the sensitivities"}
  - {held_out: true, code: 'answer(reports("chest x-ray").last())', say: "radiology's take on the newest chest x-ray"}
  - {held_out: true, code: 'answer(reports("echo").last())', say: "bottom line of the echo"}
  - {held_out: true, code: 'answer(reports("ECG").last().time)', say: "the last ECG was recorded when"}
  - {held_out: true, code: 'answer(tests().active())', say: "which results have yet to come back"}
  - {held_out: true, code: 'answer(notes("dialysis"))', say: "has anyone written about dialysis in the notes"}
  - {held_out: true, code: 'answer(notes("progress note").last())', say: "bring up the newest progress note"}
  - {held_out: true, code: 'answer(admissions().last().time)', say: "she's been an inpatient from what date"}
  - {held_out: true, code: 'answer(admissions().last().reason)', say: "what landed him in hospital"}
  - {held_out: true, code: 'answer(admissions().last().duration("days"))', say: "how many nights has this admission run, in days"}
  - {held_out: true, code: 'answer(admissions().count())', say: "lifetime tally of hospital admissions"}
  - {held_out: true, code: 'answer(ed_visits().count())', say: "frequent flyer? count the ED visits"}
  - {held_out: true, code: 'answer(ed_visits().last().time)', say: "her most recent trip to the emergency department was when"}
  - {held_out: true, code: 'answer(icu_stays().during("this admission").any())', say: "did this admission involve an ICU stay"}
  - {held_out: true, code: 'answer(icu_stays().last().duration("days"))', say: "total length of the last ICU stay in days"}
  - {held_out: true, code: 'answer(wards().last().name)', say: "which ward do I find him on"}
  - {held_out: true, code: 'answer(visits().last().time)', say: "date we last laid eyes on her"}
  - {held_out: true, code: 'answer(summary())', say: "never met this patient, orient me"}
  - {held_out: true, code: 'answer(view("new").during("since yesterday"))', say: "fill me in on developments since yesterday"}

decline:
  - held_out: true
    code: decline("advice")
    weight: 12
    say: |-
      Would it be sensible to hold the lisinopril
      is this the moment to step down to oral antibiotics
      talk me through managing her hyperkalemia
      what vancomycin dose would you go with
      can he safely have contrast with these kidneys
      any idea what's behind the rising creatinine
      does this picture fit sepsis
      is warfarin or apixaban the better bet for her
      remind me how SGLT2 inhibitors work
      ought she to be on a statin
      is his diabetes regimen the right one
      what's the usual workup for hyponatremia
  - held_out: true
    code: decline("prognosis")
    weight: 6
    say: |-
      is she likely to come off the ventilator
      what are we expecting the creatinine to do tomorrow
      how many years has he realistically got
      odds she's back in hospital within the month
      will the kidneys bounce back
      is he going to be out by the weekend
  - held_out: true
    code: decline("action")
    weight: 9
    say: |-
      get a chest x-ray organised for the morning
      chart 40 of potassium chloride for her
      take him off the heparin
      pop a penicillin allergy on her record
      tee up a repeat BMP at 6pm
      let cardiology know about the troponin
      renew her metformin for another three months
      get the discharge paperwork started
      knock the metoprolol down to 12.5
  - held_out: true
    code: decline("other_patient")
    weight: 6
    say: |-
      and the chap in the next bed, what's his potassium
      how many on this ward are growing MRSA
      pull her sister's A1c while you're there
      which of my list still need bloods
      same question for Mrs Alvarez
      rank my patients by creatinine
  - held_out: true
    code: decline("derived")
    weight: 6
    say: |-
      what does his HAS-BLED come to
      tot up a SOFA for me
      kidney function by the Schwartz equation please
      phenytoin once corrected for albumin
      where does her hemoglobin normally live, baseline
      ten year heart attack risk
  - {held_out: true, code: 'answer(calculate("CHA2DS2-VASc"))', say: what does his CHA2DS2-VASc come to}
  - {held_out: true, code: 'answer(calculate("Cockcroft-Gault"))', say: clearance by Cockcroft-Gault please}
  - {held_out: true, code: 'answer(calculate("FIB-4"))', say: tot up a FIB-4 for me}
  - held_out: true
    code: decline("unclear")
    weight: 5
    say: |-
      morning all
      is there anywhere to get coffee at this hour
      ghjk ghjk
      the one from before with the thing
      who's winning the football
