# A synthetic patient, model-written. She is new to the hospital, and no one has recorded her allergies.
given: Greta
family: Notreal
mrn: "900112"
sex: female
age: 47
race: White
story: In the emergency department with gallstone pancreatitis, waiting for a bed; a thin chart with no allergy record.
questions:
  - What was the last lipase?
  - Does she have any allergies?
  - Which tests are pending?

visits:
  - kind: emergency
    reason: Abdominal pain
    start: 0 04:35
    wards: {0 04:35: Emergency Department}
    diagnoses: [Acute pancreatitis]
    results:
      - |
        at       Lipase  ALT  AST  Bili  WBC   Hgb   Na   K    Cr   Ca   TG   TnI    Pain  Wt
        0 04:55  2140    286  241  2.4   13.7  14.6  138  3.7  0.9  8.8  132  <0.01  9     83.0
        0 07:00  .       .    .    .     .     .     .    .    .    .    .    .      4     .
    vitals: |
      at       HR   BP      RR  Temp  SpO2
      0 04:40  108  148/90  22  37.6  97
      0 08:00  90   132/80  18  37.4  97
    orders:
      - {drug: Hydromorphone, dose: 0.5 mg, route: IV, frequency: every 4 hours as needed, start: 0 05:05, given: [0 05:10]}
      - {drug: Ondansetron, dose: 4 mg, route: IV, frequency: once, start: 0 05:10}
    infusions: [{drug: Lactated Ringer's, unit: mL/h, rates: {0 05:15: 250, 0 07:30: 125}}]
    lines: [{name: Peripheral IV, site: Left antecubital fossa, placed: 0 04:50}]
    reports:
      - {name: Abdominal ultrasound, at: 0 06:20, conclusion: Several gallstones. Common bile duct 8 mm. No cholecystitis.}
    pending: {MRCP: 0 07:10}
    notes:
      - kind: Emergency department note
        at: 0 07:15
        text: |
          History: Six hours of epigastric pain going through to the back, with vomiting.
          Plan: Gallstone pancreatitis. Fluids, analgesia and MRCP. Surgery to see her; waiting for a bed.
