# A synthetic patient, model-written.
given: Owen
family: Fictor
mrn: "900111"
sex: male
age: 19
race: White
marital_status: Never married
story: One night in hospital for an appendectomy, three weeks ago; otherwise well.
questions:
  - What was the last procedure?
  - How many days was the last admission?
  - What was the highest temperature?
social: {Smoking status: Never smoker}
allergies: none known
vaccines: [{name: Tdap, at: -2700}]

visits:
  - kind: emergency admission
    reason: Appendicitis
    arrived: -22 09:40
    start: -22 13:30
    end: -21 15:30
    disposition: Home
    wards: {-22 13:30: Surgical Ward}
    diagnoses: [Appendicitis]
    results:
      - |
        at         WBC   Hgb   CRP  Na   K    Cr   Lipase  Pain  Wt
        -22 10:00  15.8  15.3  64   138  3.9  0.9  28      8     72.0
        -21 06:00  10.6  14.4  .    .    .    .    .       3     .
    vitals: |
      at         HR   BP      RR  Temp  SpO2
      -22 09:50  102  126/74  18  38.3  99
      -21 04:00  72   118/68  14  36.9  98
    orders:
      - {drug: Ceftriaxone, dose: 2 g, route: IV, frequency: once, start: -22 13:45}
      - {drug: Metronidazole, dose: 500 mg, route: IV, frequency: once, start: -22 14:20}
      - {drug: Ibuprofen, dose: 600 mg, route: oral, frequency: every 8 hours, start: -21 14:00, end: -16 14:00, filled: [-21 15:10]}
    procedures: [{name: Laparoscopic appendectomy, at: -22 16:00, minutes: 55}]
    reports:
      - {name: CT abdomen and pelvis, at: -22 11:45, conclusion: Inflamed 11 mm appendix with an appendicolith. No perforation or abscess.}
    notes:
      - kind: Discharge summary
        at: -21 15:00
        text: |
          Course: Uncomplicated laparoscopic appendectomy. Eating and walking the next morning.
          Follow-up: No heavy lifting for two weeks.
