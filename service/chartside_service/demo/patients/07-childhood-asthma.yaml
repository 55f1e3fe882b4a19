# A synthetic patient, model-written.
given: Imani
family: Testerly
mrn: "900107"
sex: female
age: 7
race: Black or African American
story: A child admitted yesterday with an asthma attack; off oxygen this morning.
questions:
  - What was the lowest oxygen saturation this admission?
  - What are her allergies?
  - When was albuterol last given?
ranges: {Cr: [0.3, 0.6], WBC: [5.0, 14.5], Hgb: [11.5, 15.5], K: [3.4, 4.7]}
allergies: [{to: Peanut, category: food, reaction: Anaphylaxis, severity: severe, noted: -1750}]
problems:
  - {name: Asthma, onset: -1250}
  - {name: Otitis media, onset: -900, resolved: -888}
vaccines:
  - {name: MMR, at: -2190}
  - {name: Varicella, at: -2190}
  - {name: MMR, at: -1050}
  - {name: Varicella, at: -1050}
  - {name: DTaP, at: -1050}
  - {name: Polio (IPV), at: -1050}
  - {name: Influenza, at: -95}
home_meds:
  - {drug: Fluticasone, dose: 88 mcg, route: inhaled, frequency: twice daily, start: -600, reason: Asthma}
  - {drug: Albuterol, dose: 2 puffs, route: inhaled, frequency: every 4 hours as needed, start: -1250, reason: Asthma}

visits:
  - kind: clinic
    reason: Well child visit
    start: -95 16:00
    end: -95 16:30
    wards: {-95 16:00: Primary Care Clinic}
    results:
      - |
        at         Wt    Ht   BMI   BP     HR
        -95 16:05  23.4  122  15.7  98/60  92

  - kind: emergency admission
    reason: Asthma exacerbation
    arrived: -1 09:20
    start: -1 13:00
    wards: {-1 13:00: Pediatric Ward}
    diagnoses: [Asthma exacerbation]
    results:
      - |
        at        Wt    K    Cr   WBC   Hgb
        -1 13:20  24.1  3.3  0.4  12.1  12.6
    vitals: |
      at        HR   BP      RR  Temp  SpO2
      -1 09:25  142  104/62  38  37.7  88
      -1 16:00  130  102/60  30  37.5  92
      0 08:00   106  100/60  22  36.9  96
    orders:
      - {drug: Albuterol, dose: 2.5 mg, route: inhaled, frequency: every 4 hours, start: -1 09:30}
      - {drug: Prednisolone, dose: 24 mg, route: oral, frequency: daily, start: -1 09:45}
      - {drug: Magnesium sulfate, dose: 1200 mg, route: IV, frequency: once, start: -1 11:10}
    reports: [{name: Chest X-ray, at: -1 10:30, conclusion: Hyperinflation. No consolidation.}]
    care_plans:
      - {title: Asthma action plan, at: 0 07:30, activities: [Check inhaler and spacer technique, Give the school a copy of the plan]}
    notes:
      - kind: Progress note
        at: 0 07:40
        text: |
          Overnight: On room air since 05:00. Mild wheeze, speaking in full sentences.
          Plan: Five days of prednisolone. Home when she goes four hours between treatments with ease.
