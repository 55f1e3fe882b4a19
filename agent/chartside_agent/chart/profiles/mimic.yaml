# MIMIC-IV on FHIR.
format: 1
name: mimic
time_zone: America/New_York
shifted_dates: true
detect:
  - identifier.system: http://mimic.mit.edu/fhir/mimic/identifier/patient
kinds:
  labs:
    - code.coding.system: http://mimic.mit.edu/fhir/mimic/CodeSystem/mimic-d-labitems
  vitals:
    - category.coding.code: [Routine Vital Signs, Hemodynamics]
    # Respiratory rate, pulse oximetry, and the weights and heights, which are filed under other headings
    - code.coding.code: [220210, 220277, 224639, 226512, 226531, 226707, 226730]
  code_status:
    - code.coding.code: [223758, 228687]
  social:
    # "ETOH" is the admission history's question about drinking, and no ethanol level.
    - code.coding.code: 225106
  outputs:
    - category.coding.code: [Output, Drains]
  cultures:
    - code.coding.system:
        - http://mimic.mit.edu/fhir/mimic/CodeSystem/mimic-microbiology-test
        - http://mimic.mit.edu/fhir/mimic/CodeSystem/mimic-microbiology-organism
        - http://mimic.mit.edu/fhir/mimic/CodeSystem/mimic-microbiology-antibiotic
  observations:
    # The ICU flowsheet's copies of laboratory results, which would count each one twice
    - category.coding.code: Labs
  # The three kinds of encounter differ by identifier, not by class.
  admissions:
    - identifier.system: http://mimic.mit.edu/fhir/mimic/identifier/encounter-hosp
  icu_stays:
    - identifier.system: http://mimic.mit.edu/fhir/mimic/identifier/encounter-icu
  ed_visits:
    - identifier.system: http://mimic.mit.edu/fhir/mimic/identifier/encounter-ed
  devices:
    - {resourceType: Procedure, category.coding.code: [Peripheral Lines, Invasive Lines, Tubes]}
  held:
    # Every administration has the status "completed"; what happened is in its method.
    - dosage.method.coding.code:
        [Not Given, Not Given per Sliding Scale, Not Flushed, Not Applied, Not Started, Hold Dose, Stopped]
  intake:
    - category.coding.system: http://mimic.mit.edu/fhir/mimic/CodeSystem/mimic-medadmin-category-icu
      dosage.dose.unit: [ml, mL, L]
never_in:
  # The ICU's flowsheet, which is most of a large chart
  labs:
    code: &flowsheet
      - http://mimic.mit.edu/fhir/mimic/CodeSystem/mimic-chartevents-d-items|
      - http://mimic.mit.edu/fhir/mimic/CodeSystem/mimic-d-items|
  cultures:
    code: *flowsheet
leave_out:
  # Triage, the taking of vital signs, and calls to the family are recorded as procedures.
  - {resourceType: Procedure, code.coding.code: [410188000, 386478007]}
  - {resourceType: Procedure, category.coding.code: Communication}
  # The organism "CANCELLED"
  - {resourceType: Observation, code.coding.code: 90760}
drug_name_systems: http://mimic.mit.edu/fhir/mimic/CodeSystem/mimic-medication-name
code_systems:
  http://mimic.mit.edu/fhir/mimic/CodeSystem/mimic-diagnosis-icd9: icd9
  http://mimic.mit.edu/fhir/mimic/CodeSystem/mimic-diagnosis-icd10: icd10
  http://mimic.mit.edu/fhir/mimic/CodeSystem/mimic-procedure-icd9: icd9
  http://mimic.mit.edu/fhir/mimic/CodeSystem/mimic-procedure-icd10: icd10
# Spellings and local codes peculiar to MIMIC. Model-written.
lexicon:
  results:
    # Urine tests that bear a blood test's name: the code tells them apart.
    - {name: urine white cells, codes: {"http://mimic.mit.edu/fhir/mimic/CodeSystem/mimic-d-labitems": ["51516"]}}
    - {name: urine red cells, codes: {"http://mimic.mit.edu/fhir/mimic/CodeSystem/mimic-d-labitems": ["51493"]}}
    - {name: leukocyte esterase, codes: {"http://mimic.mit.edu/fhir/mimic/CodeSystem/mimic-d-labitems": ["51486"]}}
    - {name: urine bilirubin, codes: {"http://mimic.mit.edu/fhir/mimic/CodeSystem/mimic-d-labitems": ["51464"]}}
    - {name: urine blood, codes: {"http://mimic.mit.edu/fhir/mimic/CodeSystem/mimic-d-labitems": ["51466"]}}
    - {name: urine glucose, codes: {"http://mimic.mit.edu/fhir/mimic/CodeSystem/mimic-d-labitems": ["51478"]}}
    - {name: urine ketones, codes: {"http://mimic.mit.edu/fhir/mimic/CodeSystem/mimic-d-labitems": ["51484"]}}
    - {name: urine protein, also: ["Total Protein, Urine"], codes: {"http://mimic.mit.edu/fhir/mimic/CodeSystem/mimic-d-labitems": ["51492"]}}
    - {name: urine pH, also: [PH (dipstick)], codes: {"http://mimic.mit.edu/fhir/mimic/CodeSystem/mimic-d-labitems": ["51491", "51094"]}}
    - {name: body fluid pH, codes: {"http://mimic.mit.edu/fhir/mimic/CodeSystem/mimic-d-labitems": ["50831"]}, kind: labs}
    - {name: urine pregnancy test, also: ["HCG, Urine, Qualitative"]}
    - {name: alkaline phosphatase, also: [Alkaline Phosphate]}
    - {name: aspartate aminotransferase, also: [Asparate Aminotransferase (AST)]}
    - {name: BNP, also: [Brain Natiuretic Peptide (BNP)]}
    - {name: calcium, also: [Calcium non-ionized]}
    - {name: carcinoembryonic antigen, also: [Carcinoembyronic Antigen (CEA)]}
    - {name: creatine kinase MB, also: ["Creatine Kinase, MB Isoenzyme"]}
    - {name: eGFR, also: [Estimated GFR (MDRD equation)]}
    - {name: fibrinogen, also: ["Fibrinogen, Functional"]}
    - {name: fingerstick glucose, also: [Glucose finger stick (range 70-100)]}
    - {name: free thyroxine, also: ["Thyroxine (T4), Free"]}
    - {name: hemoglobin A1c, also: ["% Hemoglobin A1c"]}
    - {name: LDL cholesterol, includes: ["Cholesterol, LDL, Calculated", "Cholesterol, LDL, Measured", LDL calculated, LDL measured]}
    - {name: osmolality, also: ["Osmolality, Measured"]}
    - {name: PaCO2, also: [Arterial CO2 Pressure]}
    - {name: PaO2, also: [Arterial O2 pressure]}
    - {name: tacrolimus, also: [tacroFK]}
    - {name: absolute neutrophil count, also: [Absolute Count - Neuts]}
    - {name: absolute lymphocyte count, also: [Absolute Count - Lymphs]}
    # Bedside items
    - {name: systolic blood pressure, includes: [ART BP Systolic, Manual Blood Pressure Systolic Left, Manual Blood Pressure Systolic Right]}
    - {name: diastolic blood pressure, includes: [ART BP Diastolic, Manual Blood Pressure Diastolic Left, Manual Blood Pressure Diastolic Right]}
    - {name: mean arterial pressure, includes: [ART BP Mean]}
    - {name: oxygen saturation, includes: [O2 saturation pulseoxymetry], unlike: [PAR, desat]}
    - {name: weight, includes: [Admission Weight (Kg)]}
    - {name: height, includes: [Height (cm)]}
    - {name: oxygen delivery device, also: [O2 Delivery Device(s)]}
    - {name: PEEP, includes: [PEEP set]}
    - {name: peak inspiratory pressure, also: [Peak Insp. Pressure]}
    - {name: intracranial pressure, includes: ["Intra Cranial Pressure #2"]}
    - {name: RASS, also: [Richmond-RAS Scale]}
    - {name: pain, also: [Pain assessment report]}
    - {name: triage acuity, also: [Acuity assessment Narrative]}
    # These are charted only in parts, with no total.
    - {name: Glasgow Coma Scale, includes: [GCS eye, GCS verbal, GCS motor], panel: true}
    - {name: Braden, includes: [Braden Sensory Perception, Braden Moisture, Braden Activity, Braden Mobility, Braden Nutrition, Braden Friction/Shear], panel: true}
    - {name: urine output, includes: [OR Urine, PACU Urine]}
    - {name: chest tube output, includes: ["Chest Tube #1", "Chest Tube #2", "L Pleural #1", Mediastinal]}
    - {name: drain output, includes: [PACU Drains, "Pigtail #1"]}
    - {name: Jackson-Pratt, includes: ["Jackson Pratt #1", "Jackson Pratt #2", "Jackson Pratt #3", "Jackson Pratt #4"]}
    - {name: Hemovac, includes: ["Hemovac #1"]}
    - {name: gastric output, includes: [Oral Gastric, Gastric Tube]}
    - {name: estimated blood loss, includes: [OR EBL]}
  drugs:
    - {name: glycopyrrolate, also: [Glycopyrolate]}
    - {name: packed red blood cells, also: [OR Packed RBC Intake]}
  procedures:
    - {name: transesophageal echocardiogram, also: [Trans Esophageal Echo]}
    - {name: continuous renal replacement therapy, also: [Dialysis - CRRT], unlike: [filter]}
    - {name: chest tube placement, also: [Chest Tube Placed]}
    - {name: plasmapheresis, also: [Plasma Pheresis.]}
  devices:
    - {name: central line, includes: [Multi Lumen]}
    - {name: peripheral IV, includes: [14 Gauge, 16 Gauge, 18 Gauge, 20 Gauge, 22 Gauge]}
    - {name: urinary catheter, also: [Foley Cath]}
  organisms:
    - {name: gram-negative rods, also: [GRAM NEGATIVE ROD(S)]}
