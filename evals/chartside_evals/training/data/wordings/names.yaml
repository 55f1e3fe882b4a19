# Names as they are said on the ward, which the lexicon and the site's own charts add to, and the things
# that questions are about. Model-written; grammar.py describes the format.

lab: ["{ward_lab}"]
ward_lab:
  - "(K|k|Na|Mg|mag|phos|Ca|iCal|Cl|bicarb|BUN|Cr|cr|creat|creatinine|glucose|potassium|sodium|lactate|albumin)"
  - "(Hgb|hgb|Hb|hct|WBC|wbc|white count|plt|platelets|INR|PTT|ANC|ferritin|d-dimer|hemoglobin|fibrinogen)"
  - "(trop|troponin|BNP|A1c|a1c|TSH|LDL|CRP|ESR|ALT|AST|alk phos|bili|lipase|eGFR|pH|pCO2|vanc trough|procal|CK)"
panel: ["(BMP|bmp|CMP|CBC|cbc|LFTs|lfts|coags|lytes|electrolytes|ABG|lipids|lipid panel|iron studies)"]
vital:
  - {say: "{ward_vital}", weight: 4}
  - {say: "(weight|weight|body weight|height|heart rate|heart rate|respiratory rate|respiratory rate)", weight: 4}
ward_vital:
  - "(BP|bp|blood pressure|SBP|DBP|MAP|systolic blood pressure|diastolic blood pressure|mean blood pressure)"
  - "(HR|hr|heart rate|pulse|RR|resp rate|temp|temperature|body temperature|SpO2|spo2|sats|O2 sat|weight|wt|BMI)"
score: ["(GCS|gcs|pain score|PHQ-9|phq9|RASS|Braden score|GAD-7|AUDIT-C|Morse score)"]
output: ["(urine|urine|foley|chest tube|drain|JP|NG|stool|emesis|ostomy)"]
intake: ["(oral|PO|tube feed|free water|normal saline|packed red blood cells|LR)"]
drug: ["{ward_drug}"]
ward_drug:
  - {say: "(vanc|vanco|zosyn|Zosyn|lasix|Lasix|heparin|insulin|tylenol|metoprolol|ceftriaxone|warfarin|Eliquis|lovenox)"}
  - {say: "(morphine|dilaudid|oxycodone|ativan|zofran|aspirin|ASA|KCl|prednisone|keppra|lisinopril|metformin|cefepime)"}
drug_class:
  - "(abx|abx|antibiotics|antibiotics|anticoagulants|opioids|steroids|statins|statin|beta blockers|beta blocker|diuretics)"
  - {say: "(NSAIDs|benzos|PPI|ACE inhibitor|antiplatelets|pressors|antifungals|SSRI|antipsychotics|blood thinners)", weight: 0.6}
infusion: ["(levo|levophed|norepi|norepinephrine|propofol|heparin|insulin|vasopressin|precedex|fentanyl|amiodarone|nicardipine)"]
route: ["(IV|iv|PO|po|oral|subq|sc|IM|pr|ng|topical|inhaled)"]
procedure: ["(CABG|cabg|colonoscopy|EGD|intubation|dialysis|appendectomy|cath|PCI|paracentesis|bronchoscopy|knee replacement)"]
condition: ["(diabetes|DM|HTN|CHF|CKD|COPD|afib|AF|CAD|asthma|stroke|DVT|PE|cirrhosis|sepsis|pneumonia|AKI|cancer|MI|depression)"]
specimen: ["(urine|urine|blood|blood|sputum|wound|stool|CSF)"]
organism: ["(MRSA|E. coli|pseudomonas|klebsiella|staph aureus|enterococcus|candida|yeast)"]
antibiotic: ["(cipro|ceftriaxone|vancomycin|meropenem|bactrim|gentamicin|oxacillin|cefepime|nitrofurantoin|levofloxacin)"]
allergen: ["(pcn|PCN|penicillin|penicillin|sulfa|latex|contrast|codeine|peanuts|shellfish|eggs|cephalosporins|NSAIDs|{drug})"]
vaccine: ["(flu|influenza|covid|COVID-19|tetanus|Tdap|pneumococcal|shingles|hep B|MMR|HPV|RSV)"]
device: ["(central line|PICC|picc|a-line|arterial line|pacemaker|ICD|port|dialysis catheter|foley|insulin pump|stent)"]
report: ["(CXR|cxr|chest x-ray|CT|CT head|CT chest|MRI|MRI brain|echo|TTE|ECG|EKG|ultrasound|mammogram|pathology)"]
topic: ["({condition}|pneumothorax|goals of care|falls|chest pain|family meeting|delirium|hospice|bleeding|rash|{drug})"]
ward: ["(MICU|micu|SICU|CCU|medicine|cardiology|step-down|neurology|PACU)"]
source: ["(emergency room|physician referral|clinic referral|transfer from hospital)"]
label: ["(Bedside|Manual|Nursing|Monitor|Unit) (reading|value|entry|check) ({few}|A|B|left|right)"]

measure:
  - {code: 'labs("{lab}")', say: "{lab}", weight: 10}
  - {code: "{vital_sign}", say: "{vital_sign}", weight: 8}
  - {code: 'outputs("{output}")', say: "{output} output", weight: 1}
  - {code: 'scores("{score}")', say: "{score}", weight: 0.4}
vital_sign:
  - {code: 'vitals("{vital}")', say: "{vital}", weight: 10}
  - {code: 'vitals("{label}")', say: "{ward_vital}", context: "Search for '{label}' to find {ward_vital}.", weight: 1.5}
  - {code: "{weight}", say: "{weight}", weight: 2}
  - code: 'vitals("Arterial Blood Pressure {phase}")'
    say: "{phase} blood pressure"
    context: "Search for 'Arterial Blood Pressure {phase}' to find {phase} blood pressure."
    weight: 1.5
  - code: 'vitals("O2 saturation pulseoxymetry")'
    say: "(spo2|SpO2)"
    context: "Search for 'O2 saturation pulseoxymetry' to find SpO2."
    weight: 0.7
  - code: 'vitals("Temperature Celsius")'
    say: body temperature
    context: "Search for 'Temperature Celsius' to find body temperature."
    weight: 0.5
phase: ["(systolic|diastolic|mean)"]
weight:
  - {code: 'vitals("Daily Weight")', say: "(weight|weight|body weight)", context: "Search for 'Daily Weight' to find weight."}
short_measure:
  - {code: 'labs("{ward_lab}")', say: "{ward_lab}", weight: 7}
  - {code: 'labs("{lab}")', say: "{lab}", weight: 3}
  - {code: 'vitals("{ward_vital}")', say: "{ward_vital}", weight: 6}
  - {code: 'scores("{score}")', say: "{score}", weight: 1}
volume:
  - {code: 'outputs("{output}")', say: "{output} output", weight: 3}
  - {code: outputs(), say: "(output|output|fluid output)"}
  - {code: 'intake("{intake}")', say: "{intake} (intake|input)", weight: 2}
  - {code: intake(), say: "(intake|input|fluid intake)", weight: 1.5}

dated_thing:  # a noun that takes an s
  - {code: 'labs("{lab}")', say: "{lab} (lab test|lab test|test|laboratory test)", weight: 5}
  - {code: 'procedures("{procedure}")', say: "{procedure} procedure", weight: 3}
  - {code: 'cultures("{specimen}")', say: "{specimen} {microbiology}", weight: 3}
  - {code: "{vital_sign}", say: "{vital_sign} (measurement|reading)", weight: 1.5}
  - {code: 'outputs("{output}")', say: "{output} output(|| event)", weight: 2.5}
  - {code: 'intake("{intake}")', say: "{intake} (intake|input)(|| event)", weight: 1.5}
  - {code: 'orders("{drug}")', say: "{drug} (prescription|prescription|order)", weight: 1.5}
  - {code: "{any_event}", say: "{any_event}", weight: 7}
any_event:
  - {code: labs(), say: "(lab test|lab test|laboratory test|lab result)", weight: 2}
  - {code: procedures(), say: "(procedure|procedure|medical procedure|surgical procedure)", weight: 3}
  - {code: cultures(), say: "{microbiology}", weight: 3}
  - {code: outputs(), say: "output(|| event)", weight: 1.5}
  - {code: intake(), say: "(intake|input)(|| event)"}
  - {code: orders(), say: "(prescription|prescription|medication order)", weight: 1.5}
treated:  # follows "was" or "been"
  - {code: 'orders("{drug}")', say: "(prescribed|prescribed|prescribed|ordered|started on) {drug}", weight: 6}
  - {code: orders(), say: "prescribed (a|any) {drug_word}", weight: 1.5}
  - {code: "orders(){by_route}", say: "prescribed (a|any) {drug_word} {by_route}", weight: 0.7}
  - {code: 'orders("{drug}"){by_route}', say: "prescribed {drug} {by_route}", weight: 0.5}
  - {code: 'given("{drug}")', say: "(given|given|administered) {drug}", weight: 1.5}
  - {code: 'conditions("{condition}")', say: "diagnosed with {condition}", weight: 3}
  - {code: 'labs("{lab}")', say: "tested for {lab}", weight: 1}
  - {code: 'wards("{ward}")', say: "(transferred to|moved to|in) (the|) ({ward_word} {ward}|{ward} {ward_word})", weight: 1}
by_route:
  - {code: '.where(route="{route}")', say: "(via {route} route|via the {route} route|by the {route} route|via {route}|through the {route} route)"}
stay_kind:
  - {code: admissions(), say: "{hospital_stay}", weight: 5}
  - {code: icu_stays(), say: "{icu} (stay|visit|admission)", weight: 3}
  - {code: ed_visits(), say: "(ED|ER|emergency room|emergency department) visit"}
place:
  - {code: admissions(), say: "(the hospital|the hospital|hospital)", weight: 2}
  - {code: icu_stays(), say: "the {icu}"}
anchor:
  - {code: 'procedures("{procedure}"){end}', say: "(the|their) {end} {procedure} procedure", weight: 2}
  - {code: 'procedures("{procedure}")', say: "(the {procedure} procedure|undergoing {procedure}|having a {procedure} procedure)", weight: 2}
  - {code: 'orders("{drug}").first()', say: "starting {drug}"}
  - {code: 'orders("{drug}")', say: "being prescribed {drug}"}
  - {code: 'given("{drug}"){end}', say: "the {end} dose of {drug}"}
  - {code: 'conditions("{condition}")', say: "(being diagnosed with|the diagnosis of) {condition}"}
  - {code: "icu_stays(){end}", say: "the {end} ICU (transfer|admission)", weight: 0.3}
around:
  - {code: ".{relative_to}({anchor})", say: "{relative_to} {anchor}", weight: 2}
  - {code: '.{relative_to}({anchor}, within="{span}")', say: "(within|in the) {span} {relative_to} {anchor}"}
