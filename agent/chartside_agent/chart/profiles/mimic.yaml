# MIMIC-IV on FHIR.
format: 1
name: mimic
time_zone: America/New_York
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
