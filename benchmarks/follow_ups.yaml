# Conversations about the demo hospital, each turn with the queries that answer it. null stands for a decline.
# Model-written, and never trained on. The checks on follow-ups were written with `development` in view.
development:
- patient: 1
  turns:
    - ["last potassium?", 'labs("potassium").last()']
    - ["and sodium?", 'labs("sodium").last()']
    - ["when was that?", 'labs("sodium").last().time']
    - ["and creatinine?", 'labs("creatinine").last().time', 'labs("creatinine").last()']
    - ["and the highest?", 'labs("creatinine").max()', 'labs("creatinine").max().time']
- patient: 1
  turns:
    - ["highest creatinine this admission?", 'labs("creatinine").during("this admission").max()']
    - ["what about the admission before?", 'labs("creatinine").during("previous admission").max()']
    - ["and sodium?", 'labs("sodium").during("previous admission").max()']
    - ["when was that?", 'labs("sodium").during("previous admission").max().time']
- patient: 1
  turns:
    - ["lowest potassium this admission", 'labs("potassium").during("this admission").min()']
    - ["when was that?", 'labs("potassium").during("this admission").min().time']
    - ["what about the admission before?", 'labs("potassium").during("previous admission").min().time', 'labs("potassium").during("previous admission").min()']
- patient: 1
  turns:
    - ["first BNP this admission?", 'labs("BNP").during("this admission").first()']
    - ["and the previous admission?", 'labs("BNP").during("previous admission").first()']
    - ["and BUN?", 'labs("BUN").during("previous admission").first()']
    - ["what about this admission?", 'labs("BUN").during("this admission").first()']
- patient: 1
  turns:
    - ["last weight?", 'vitals("weight").last()']
    - ["what about the admission before?", 'vitals("weight").during("previous admission").last()']
- patient: 1
  turns:
    - ["last creatinine?", 'labs("creatinine").last()']
    - ["and the one before?", 'labs("creatinine").nth(-2)']
    - ["when was that?", 'labs("creatinine").nth(-2).time']
- patient: 1
  turns:
    - ["last BUN?", 'labs("BUN").last()']
    - ["before that?", 'labs("BUN").nth(-2)']
    - ["and before that?", 'labs("BUN").nth(-3)']
- patient: 1
  turns:
    - ["is he on furosemide?", 'orders("furosemide").active().any()']
    - ["and warfarin?", 'orders("warfarin").active().any()']
    - ["has he ever been?", 'orders("warfarin").any()']
    - ["when was it started?", 'orders("warfarin").first().time']
- patient: 1
  turns:
    - ["allergic to penicillin?", 'allergies("penicillin").any()']
    - ["what about lisinopril?", 'allergies("lisinopril").any()']
    - ["what reaction?", 'allergies("lisinopril").reaction']
    - ["last magnesium?", 'labs("magnesium").last()']
    - ["when was that?", 'labs("magnesium").last().time']
- patient: 1
  turns:
    - ["last potassium?", 'labs("potassium").last()']
    - ["should I replete it?", null]
    - ["when was that?", null]
- patient: 0
  turns:
    - ["highest lactate in the last 3 days?", 'labs("lactate").during("last 3 days").max()']
    - ["and creatinine?", 'labs("creatinine").during("last 3 days").max()']
    - ["what about yesterday?", 'labs("creatinine").during("yesterday").max()']
    - ["and the lowest?", 'labs("creatinine").during("yesterday").min()']
    - ["and sodium?", 'labs("sodium").during("yesterday").min()']
- patient: 0
  turns:
    - ["did she get vancomycin this admission?", 'given("vancomycin").during("this admission").any()']
    - ["how many doses?", 'given("vancomycin").during("this admission").count()']
    - ["when was the last one?", 'given("vancomycin").during("this admission").last().time']
- patient: 0
  turns:
    - ["last heart rate?", 'vitals("heart rate").last()']
    - ["and temperature?", 'vitals("temperature").last()']
    - ["and WBC?", 'labs("WBC").last()']
    - ["trend it", 'labs("WBC").trend()']
- patient: 2
  turns:
    - ["latest WBC", 'labs("WBC").last()']
    - ["platelets?", 'labs("platelets").last()']
    - ["how about CRP", 'labs("CRP").last()']
    - ["what was the peak?", 'labs("CRP").max()']
    - ["when?", 'labs("CRP").max().time']
- patient: 2
  turns:
    - ["max temp since admission", 'vitals("temp").during("since admission").max()']
    - ["and heart rate?", 'vitals("heart rate").during("since admission").max()']
    - ["just today", 'vitals("heart rate").during("today").max()']
- patient: 2
  turns:
    - ["what grew in the sputum?", 'cultures("sputum").last().organism', 'cultures("sputum").organism']
    - ["sensitivities?", 'cultures("sputum").last().susceptibility', 'cultures("sputum").susceptibility']
- patient: 2
  turns:
    - ["is he on vancomycin?", 'orders("vancomycin").active().any()']
    - ["what dose?", 'orders("vancomycin").last().dose', 'orders("vancomycin").active().dose']
    - ["when was it last given?", 'given("vancomycin").last().time']
    - ["and enoxaparin?", 'given("enoxaparin").last().time']
- patient: 2
  turns:
    - ["when was the last chest x-ray?", 'reports("chest x-ray").last().time']
    - ["what did it show?", 'reports("chest x-ray").last()']
    - ["and the one before that?", 'reports("chest x-ray").nth(-2)']
- patient: 3
  turns:
    - ["lowest potassium this admission?", 'labs("potassium").during("this admission").min()']
    - ["same for phosphate", 'labs("phosphate").during("this admission").min()']
    - ["what time was that drawn?", 'labs("phosphate").during("this admission").min().time']
    - ["and the latest?", 'labs("phosphate").last()', 'labs("phosphate").during("this admission").last()']
- patient: 3
  turns:
    - ["last anion gap?", 'labs("anion gap").last()']
    - ["and on admission?", 'labs("anion gap").during("on admission").first()', 'labs("anion gap").during("on admission")', 'labs("anion gap").during("on admission").last()']
- patient: 3
  turns:
    - ["most recent bicarb", 'labs("bicarb").last()']
    - ["show me the trend", 'labs("bicarb").trend()']
    - ["and glucose", 'labs("glucose").trend()']
    - ["can she go home?", null]
- patient: 3
  turns:
    - ["any sulfa allergy?", 'allergies("sulfa").any()']
    - ["what happens?", 'allergies("sulfa").reaction', 'allergies("sulfa")']
- patient: 3
  turns:
    - ["did she get ondansetron this admission?", 'given("ondansetron").during("this admission").any()']
    - ["and potassium chloride?", 'given("potassium chloride").during("this admission").any()']
    - ["how much in total?", 'given("potassium chloride").during("this admission").dose.sum()']
- patient: 4
  turns:
    - ["last hemoglobin?", 'labs("hemoglobin").last()']
    - ["and the previous one?", 'labs("hemoglobin").nth(-2)']
    - ["lowest this admission?", 'labs("hemoglobin").during("this admission").min()']
    - ["when was that?", 'labs("hemoglobin").during("this admission").min().time']
- patient: 4
  turns:
    - ["first INR this admission", 'labs("INR").during("this admission").first()']
    - ["and the last?", 'labs("INR").during("this admission").last()', 'labs("INR").last()']
    - ["what about BUN?", 'labs("BUN").during("this admission").last()', 'labs("BUN").last()']
    - ["is he on metoprolol?", 'orders("metoprolol").active().any()']
    - ["hold it", null]
- patient: 4
  turns:
    - ["history of atrial fibrillation?", 'conditions("atrial fibrillation").any()']
    - ["or diabetes?", 'conditions("diabetes").any()']
    - ["what about osteoarthritis", 'conditions("osteoarthritis").any()']
    - ["since when?", 'conditions("osteoarthritis").first().time', 'conditions("osteoarthritis").time']
- patient: 4
  turns:
    - ["did he have an endoscopy this admission?", 'procedures("endoscopy").during("this admission").any()']
    - ["when?", 'procedures("endoscopy").during("this admission").last().time']
    - ["last lactate?", 'labs("lactate").last()']
    - ["and his wife's?", null]
- patient: 5
  turns:
    - ["lowest hemoglobin this admission?", 'labs("hemoglobin").during("this admission").min()']
    - ["what about the admission before?", 'labs("hemoglobin").during("previous admission").min()']
    - ["when was that?", 'labs("hemoglobin").during("previous admission").min().time']
- patient: 5
  turns:
    - ["peak troponin last admission", 'labs("troponin").during("last admission").max()']
    - ["and creatinine?", 'labs("creatinine").during("last admission").max()']
    - ["and this admission?", 'labs("creatinine").during("this admission").max()']
- patient: 5
  turns:
    - ["average heart rate yesterday", 'vitals("heart rate").during("yesterday").mean()']
    - ["and today?", 'vitals("heart rate").during("today").mean()']
    - ["respiratory rate?", 'vitals("respiratory rate").during("today").mean()', 'vitals("respiratory rate").last()']
- patient: 5
  turns:
    - ["total urine output yesterday?", 'outputs("urine").during("yesterday").sum()']
    - ["and the drain?", 'outputs("drain").during("yesterday").sum()']
- patient: 5
  turns:
    - ["how many doses of oxycodone this admission?", 'given("oxycodone").during("this admission").count()']
    - ["and cefazolin?", 'given("cefazolin").during("this admission").count()']
    - ["when was the first one?", 'given("cefazolin").during("this admission").first().time']
- patient: 8
  turns:
    - ["last A1c?", 'labs("A1c").last()']
    - ["when was that?", 'labs("A1c").last().time']
    - ["what was it before?", 'labs("A1c").nth(-2)']
    - ["and LDL?", 'labs("LDL").nth(-2)', 'labs("LDL").last()']
- patient: 8
  turns:
    - ["is he on lisinopril?", 'orders("lisinopril").active().any()']
    - ["was he ever?", 'orders("lisinopril").any()']
    - ["when was it stopped?", 'orders("lisinopril").last().end', 'orders("lisinopril").stopped().last().end']
- patient: 8
  turns:
    - ["last flu shot?", 'vaccines("flu").last().time', 'vaccines("flu").last()']
    - ["and zoster?", 'vaccines("zoster").last().time', 'vaccines("zoster").last()']
    - ["last weight", 'vitals("weight").last()']
    - ["and the first?", 'vitals("weight").first()']
- patient: 2
  turns:
    - ["last creatinine", 'labs("creatinine").last()']
    - ["when was that drawn?", 'labs("creatinine").last().time']
    - ["BUN?", 'labs("BUN").last()']
    - ["highest this admission?", 'labs("BUN").during("this admission").max()']
- patient: 2
  turns:
    - ["when was he intubated?", 'procedures("intubation").last().time', 'procedures("intubation").first().time']
    - ["last pH?", 'labs("pH").last()']
    - ["and pCO2?", 'labs("pCO2").last()']
    - ["and the one before that?", 'labs("pCO2").nth(-2)']
- patient: 2
  turns:
    - ["when was pantoprazole last given?", 'given("pantoprazole").last().time']
    - ["what about albuterol?", 'given("albuterol").last().time']
    - ["latest glucose", 'labs("glucose").last()']
    - ["is that high?", 'labs("glucose").last().flag', 'labs("glucose").last()', 'labs("glucose").last().abnormal().any()']
- patient: 2
  turns:
    - ["lowest SpO2 this admission", 'vitals("SpO2").during("this admission").min()']
    - ["what day was that?", 'vitals("SpO2").during("this admission").min().time']
    - ["and in the last 24 hours?", 'vitals("SpO2").during("last 24 hours").min()', 'vitals("SpO2").during("last 24 hours").min().time']
    - ["will he need a trach?", null]
- patient: 2
  turns:
    - ["any fever yesterday?", 'vitals("temperature").during("yesterday").at_least(38).any()', 'vitals("fever").during("yesterday").any()']
    - ["how about today?", 'vitals("temperature").during("today").at_least(38).any()', 'vitals("fever").during("today").any()']
- patient: 3
  turns:
    - ["first creatinine this admission?", 'labs("creatinine").during("this admission").first()']
    - ["when?", 'labs("creatinine").during("this admission").first().time']
    - ["and the most recent?", 'labs("creatinine").last()', 'labs("creatinine").during("this admission").last()']
    - ["chloride too", 'labs("chloride").last()', 'labs("chloride").during("this admission").last()']
- patient: 3
  turns:
    - ["is she on insulin glargine?", 'orders("insulin glargine").active().any()']
    - ["how much?", 'orders("insulin glargine").last().dose']
    - ["how often?", 'orders("insulin glargine").last().frequency']
    - ["increase it to 24", null]
- patient: 3
  turns:
    - ["last TSH?", 'labs("TSH").last()']
    - ["how long ago was that?", 'labs("TSH").last().ago("days")', 'labs("TSH").last().ago()', 'labs("TSH").last().ago("months")', 'labs("TSH").last().time']
    - ["and A1c?", 'labs("A1c").last()', 'labs("A1c").last().time', 'labs("A1c").last().ago()', 'labs("A1c").last().ago("days")']
- patient: 3
  turns:
    - ["average glucose yesterday?", 'labs("glucose").during("yesterday").mean()']
    - ["min?", 'labs("glucose").during("yesterday").min()']
    - ["and max?", 'labs("glucose").during("yesterday").max()']
    - ["what about potassium?", 'labs("potassium").during("yesterday").max()']
- patient: 4
  turns:
    - ["when was the last INR?", 'labs("INR").last().time']
    - ["what was it?", 'labs("INR").last()']
    - ["and the highest this admission?", 'labs("INR").during("this admission").max()']
    - ["platelet trend", 'labs("platelet").trend()', 'labs("platelet").during("this admission").trend()']
- patient: 4
  turns:
    - ["does he take warfarin at home?", 'home_meds("warfarin").any()', 'home_meds("warfarin").active().any()']
    - ["what dose?", 'home_meds("warfarin").last().dose']
    - ["and metoprolol?", 'home_meds("metoprolol").last().dose']
- patient: 4
  turns:
    - ["how many transfusions this admission?", 'procedures("transfusion").during("this admission").count()']
    - ["when was the last?", 'procedures("transfusion").during("this admission").last().time']
    - ["last heart rate?", 'vitals("heart rate").last()']
    - ["and BP?", 'vitals("BP").last()']
- patient: 4
  turns:
    - ["hemoglobin trend this admission", 'labs("hemoglobin").during("this admission").trend()']
    - ["same for BUN", 'labs("BUN").during("this admission").trend()']
    - ["just the last one", 'labs("BUN").during("this admission").last()', 'labs("BUN").last()']
- patient: 5
  turns:
    - ["last creatinine this admission?", 'labs("creatinine").during("this admission").last()']
    - ["when was that?", 'labs("creatinine").during("this admission").last().time']
    - ["and the admission before that?", 'labs("creatinine").during("previous admission").last()', 'labs("creatinine").during("previous admission").last().time']
    - ["hemoglobin?", 'labs("hemoglobin").during("previous admission").last()', 'labs("hemoglobin").last()']
- patient: 5
  turns:
    - ["did he get heparin this admission?", 'given("heparin").during("this admission").any()']
    - ["what about the admission before?", 'given("heparin").during("previous admission").any()']
    - ["and aspirin?", 'given("aspirin").during("previous admission").any()']
- patient: 5
  turns:
    - ["allergic to latex?", 'allergies("latex").any()']
    - ["how severe?", 'allergies("latex").severity', 'allergies("latex")']
    - ["and cefazolin?", 'allergies("cefazolin").any()', 'allergies("cefazolin").severity']
- patient: 5
  turns:
    - ["what did the last echo show?", 'reports("echo").last()']
    - ["when was it?", 'reports("echo").last().time']
    - ["and the ECG?", 'reports("ECG").last()', 'reports("ECG").last().time']
- patient: 5
  turns:
    - ["last magnesium", 'labs("magnesium").last()']
    - ["yesterday's?", 'labs("magnesium").during("yesterday").last()', 'labs("magnesium").during("yesterday")']
    - ["and WBC?", 'labs("WBC").during("yesterday").last()', 'labs("WBC").during("yesterday")']
- patient: 8
  turns:
    - ["is he on metformin?", 'orders("metformin").active().any()']
    - ["since when?", 'orders("metformin").first().time']
    - ["last creatinine?", 'labs("creatinine").last()']
    - ["so what is his clearance?", null]
- patient: 8
  turns:
    - ["has he had a colonoscopy?", 'procedures("colonoscopy").any()']
    - ["when was that?", 'procedures("colonoscopy").last().time']
    - ["latest HDL", 'labs("HDL").last()']
    - ["triglycerides?", 'labs("triglycerides").last()']
- patient: 8
  turns:
    - ["highest A1c ever?", 'labs("A1c").max()']
    - ["and the lowest?", 'labs("A1c").min()']
    - ["what about BMI", 'vitals("BMI").min()']
    - ["when was that?", 'vitals("BMI").min().time']
held_out:
- patient: 6
  turns:
    - ["when was albuterol last given?", 'given("albuterol").last().time']
    - ["and prednisolone?", 'given("prednisolone").last().time']
    - ["what dose?", 'given("prednisolone").last().dose', 'orders("prednisolone").last().dose']
    - ["last SpO2?", 'vitals("SpO2").last()']
- patient: 6
  turns:
    - ["highest respiratory rate this admission?", 'vitals("respiratory rate").during("this admission").max()']
    - ["when was that?", 'vitals("respiratory rate").during("this admission").max().time']
    - ["and heart rate?", 'vitals("heart rate").during("this admission").max()']
    - ["what about today?", 'vitals("heart rate").during("today").max()']
- patient: 6
  turns:
    - ["is she allergic to peanut?", 'allergies("peanut").any()']
    - ["what's the reaction?", 'allergies("peanut").reaction', 'allergies("peanut")']
    - ["any other allergies?", 'allergies().without("peanut").any()', 'allergies()', 'allergies().without("peanut")']
- patient: 6
  turns:
    - ["when was her last MMR?", 'vaccines("MMR").last().time']
    - ["how many has she had?", 'vaccines("MMR").count()']
    - ["and varicella?", 'vaccines("varicella").count()']
- patient: 6
  turns:
    - ["latest weight", 'vitals("weight").last()']
    - ["and before that?", 'vitals("weight").nth(-2)']
    - ["when?", 'vitals("weight").nth(-2).time']
    - ["height?", 'vitals("height").last()']
- patient: 6
  turns:
    - ["did she get magnesium sulfate this admission?", 'given("magnesium sulfate").during("this admission").any()']
    - ["what time?", 'given("magnesium sulfate").during("this admission").last().time']
    - ["should she get more?", null]
- patient: 7
  turns:
    - ["lowest sodium last admission?", 'labs("sodium").during("last admission").min()']
    - ["and hemoglobin?", 'labs("hemoglobin").during("last admission").min()']
    - ["what date was that?", 'labs("hemoglobin").during("last admission").min().time']
    - ["and the highest?", 'labs("hemoglobin").during("last admission").max()']
- patient: 7
  turns:
    - ["when was she last discharged?", 'admissions().last().end']
    - ["how long was that stay?", 'admissions().last().duration("days")']
    - ["most recent creatinine", 'labs("creatinine").last()']
    - ["potassium?", 'labs("potassium").last()']
- patient: 7
  turns:
    - ["what grew in the urine?", 'cultures("urine").last().organism', 'cultures("urine").organism']
    - ["when was it collected?", 'cultures("urine").last().time']
    - ["highest WBC?", 'labs("WBC").max()']
- patient: 7
  turns:
    - ["does she have hypothyroidism?", 'conditions("hypothyroidism").any()']
    - ["and osteoporosis?", 'conditions("osteoporosis").any()']
    - ["what about COPD?", 'conditions("COPD").any()']
    - ["TSH?", 'labs("TSH").last()']
- patient: 7
  turns:
    - ["was she given ceftriaxone last admission?", 'given("ceftriaxone").during("last admission").any()']
    - ["how many doses?", 'given("ceftriaxone").during("last admission").count()']
    - ["how about enoxaparin", 'given("enoxaparin").during("last admission").count()']
- patient: 7
  turns:
    - ["last pain score", 'scores("pain").last()']
    - ["and the first?", 'scores("pain").first()']
    - ["trend", 'scores("pain").trend()']
    - ["same for GCS", 'scores("GCS").trend()']
- patient: 11
  turns:
    - ["last lipase?", 'labs("lipase").last()']
    - ["ALT?", 'labs("ALT").last()']
    - ["and bilirubin", 'labs("bilirubin").last()']
    - ["when was that taken?", 'labs("bilirubin").last().time']
    - ["calcium?", 'labs("calcium").last()']
- patient: 11
  turns:
    - ["is she on hydromorphone?", 'orders("hydromorphone").active().any()']
    - ["when did she last get it?", 'given("hydromorphone").last().time']
    - ["and ondansetron?", 'given("ondansetron").last().time']
    - ["order another dose", null]
- patient: 11
  turns:
    - ["what did the ultrasound show?", 'reports("ultrasound").last()']
    - ["when was it done?", 'reports("ultrasound").last().time']
    - ["max heart rate today", 'vitals("heart rate").during("today").max()']
    - ["and temp?", 'vitals("temp").during("today").max()']
- patient: 1
  turns:
    - ["lowest sodium this admission?", 'labs("sodium").during("this admission").min()']
    - ["and the admission before?", 'labs("sodium").during("previous admission").min()']
    - ["what about weight?", 'vitals("weight").during("previous admission").min()']
    - ["when was that?", 'vitals("weight").during("previous admission").min().time']
- patient: 1
  turns:
    - ["peak BNP this admission", 'labs("BNP").during("this admission").max()']
    - ["when?", 'labs("BNP").during("this admission").max().time']
    - ["how about the hospitalization before that?", 'labs("BNP").during("previous admission").max()']
- patient: 1
  turns:
    - ["how many doses of furosemide yesterday?", 'given("furosemide").during("yesterday").count()']
    - ["and today?", 'given("furosemide").during("today").count()']
    - ["fluid balance yesterday", 'fluid_balance().during("yesterday")']
    - ["and today?", 'fluid_balance().during("today")']
- patient: 1
  turns:
    - ["any potassium below 3.5 this admission?", 'labs("potassium").during("this admission").below(3.5).any()']
    - ["how many?", 'labs("potassium").during("this admission").below(3.5).count()']
    - ["what about the admission before?", 'labs("potassium").during("previous admission").below(3.5).count()', 'labs("potassium").during("previous admission").below(3.5).any()']
- patient: 1
  turns:
    - ["last bicarbonate?", 'labs("bicarbonate").last()']
    - ["and yesterday?", 'labs("bicarbonate").during("yesterday").last()', 'labs("bicarbonate").during("yesterday")']
    - ["what about the patient in the next bed?", null]
