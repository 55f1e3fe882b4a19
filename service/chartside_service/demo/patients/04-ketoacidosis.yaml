# A synthetic patient, model-written.
given: Tessa
family: Fakeley
mrn: "900104"
sex: female
age: 23
race: White
marital_status: Never married
story: Diabetic ketoacidosis after her insulin pump failed; the anion gap has closed and she is off the drip.
questions:
  - What was the last anion gap?
  - What was the lowest potassium this admission?
  - What was the last hemoglobin A1c?
social: {Smoking status: Never smoker}
allergies: [{to: Sulfamethoxazole, reaction: Rash, severity: mild, noted: -1700}]
problems: [{name: Type 1 diabetes mellitus, onset: -4700}]
vaccines: [{name: Tdap, at: -800}]
implants: [{name: Insulin pump, site: Abdomen, placed: -1300 11:00, removed: -2 19:00}]
home_meds:
  - {drug: Insulin lispro, dose: 6 units, route: subcutaneous, frequency: with meals, start: -4700}

visits:
  - kind: clinic
    reason: Type 1 diabetes mellitus
    start: -130 15:00
    end: -130 15:30
    wards: {-130 15:00: Primary Care Clinic}
    results:
      - |
        at          BP      Wt    Ht   A1c  Cr   TSH
        -130 15:10  112/70  61.0  167  8.1  0.7  1.9

  - kind: emergency admission
    reason: Diabetic ketoacidosis
    arrived: -2 18:30
    start: -2 20:00
    wards: {-2 20:00: Medical ICU, -1 19:00: Medical Ward}
    diagnoses: [Diabetic ketoacidosis, Hypokalemia]
    code_status: {-2 20:15: Full code}
    results:
      - |
        at        Glu  Na   K    Cl   HCO3  Gap  Cr   Phos  BHB   pH    pCO2  A1c
        -2 18:45  >600 129  5.6  94   7     28   1.4  .     >8.0  .     .     .
        -2 20:30  548  131  5.0  97   8     26   1.3  4.4   7.4   7.12  22    9.4
        -1 00:30  342  135  4.1  103  11    21   1.1  .     .     .     .     .
        -1 04:30  228  137  3.3  107  14    16   0.9  1.9   3.1   7.29  30    .
        -1 09:00  186  138  3.6  108  17    13   0.8  .     .     .     .     .
        -1 13:00  164  138  3.9  108  20    10   0.8  2.3   0.5   .     .     .
        0 05:30   142  139  4.0  106  23    10   0.7  2.8   .     .     .     .
    vitals: |
      at        HR   BP      RR  Temp  SpO2
      -2 18:40  128  98/58   30  36.9  99
      -1 08:00  96   108/66  20  36.8  98
      0 04:00   76   112/70  14  36.7  98
    fluids: |
      at        IV    Oral  Urine
      -2 22:00  2300  .     850
      -1 14:00  1200  240   700
      -1 22:00  0     560   560
    cultures: [{specimen: Urine, at: -2 20:20, reported: 0 07:10}]
    orders:
      - {drug: Potassium chloride, dose: 20 mEq, route: IV, frequency: every 4 hours, start: -1 00:50, end: -1 13:00}
      - {drug: Insulin glargine, dose: 20 units, route: subcutaneous, frequency: daily, start: -1 14:00}
      - {drug: Insulin lispro, dose: 6 units, route: subcutaneous, frequency: with meals, start: -1 18:00}
      - {drug: Ondansetron, dose: 4 mg, route: IV, frequency: every 6 hours as needed, start: -2 19:00, given: [-2 19:05]}
    infusions:
      - {drug: Insulin regular, unit: units/h, rates: {-2 20:05: 6, -1 04:45: 3, -1 09:15: 2}, end: -1 16:00}
    notes:
      - kind: Progress note
        at: 0 07:30
        text: |
          Assessment: Ketoacidosis has resolved. The cause was a kinked pump cannula; no infection was found.
          Plan: Injections until the new pump arrives. Diabetes educator to see her before discharge.
