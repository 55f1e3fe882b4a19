# A synthetic patient, model-written.
given: Nadia
family: Pretendi
mrn: "900110"
sex: female
age: 35
race: White
marital_status: Married
story: An outpatient whose depression, underactive thyroid and low iron are all responding to treatment.
questions:
  - What was the last PHQ-9?
  - What was the last TSH?
  - When was sertraline last dispensed?
social: {Smoking status: Never smoker}
allergies: [{to: Amoxicillin, reaction: Rash, severity: mild, noted: -6000}]
problems:
  - {name: Major depressive disorder, onset: -180}
  - {name: Hypothyroidism, onset: -180}
  - {name: Iron deficiency anemia, onset: -180, resolved: -9}
vaccines: [{name: Tdap, at: -520}]

visits:
  - kind: clinic
    reason: Fatigue
    start: -180 13:00
    end: -180 13:45
    wards: {-180 13:00: Primary Care Clinic}
    results:
      - |
        at          BP      HR  Wt    Ht   PHQ9  GAD7  TSH   Hgb   Ferr
        -180 13:10  114/72  62  68.4  165  17    11    11.8  10.6  <5
    orders:
      - {drug: Sertraline, dose: 50 mg, route: oral, frequency: daily, start: -180 13:40, end: -120 13:30, stopped_for: Dose raised}
      - {drug: Levothyroxine, dose: 50 mcg, route: oral, frequency: daily, start: -180 13:40, filled: [-38 12:00, -9 15:00]}
      - {drug: Ferrous sulfate, dose: 325 mg, route: oral, frequency: daily, start: -180 13:40, end: -9 14:20}

  - kind: clinic
    reason: Major depressive disorder
    start: -120 13:00
    end: -120 13:35
    wards: {-120 13:00: Primary Care Clinic}
    results:
      - |
        at          PHQ9  GAD7  TSH  Hgb   Ferr
        -120 13:10  12    8     4.9  11.7  14
    orders:
      - {drug: Sertraline, dose: 100 mg, route: oral, frequency: daily, start: -120 13:30, filled: [-68 12:10, -38 12:00, -9 15:00]}

  - kind: clinic
    reason: Major depressive disorder
    start: -9 14:00
    end: -9 14:30
    wards: {-9 14:00: Primary Care Clinic}
    results:
      - |
        at        BP      HR  Wt    PHQ9  GAD7  TSH  Hgb   Ferr
        -9 14:05  112/70  70  66.9  4     3     2.3  12.9  46
    notes:
      - kind: Progress note
        at: -9 14:30
        text: |
          History: Mood and energy are much better, and she is back at work. No thoughts of self-harm.
          Plan: Stop iron. Continue sertraline for at least six more months.
