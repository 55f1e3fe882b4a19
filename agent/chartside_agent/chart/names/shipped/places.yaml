# Wards and care units. Model-written. The fields are those of Concept (../concepts.py).
- {name: intensive care unit, also: [ICU, ITU, intensive care, critical care, critical care unit], includes: [medical intensive care unit,
   surgical intensive care unit, medical/surgical intensive care unit, coronary care unit, cardiovascular intensive care unit,
   neuro intensive care unit, trauma intensive care unit, pediatric intensive care unit, neonatal intensive care unit]}
- {name: medical intensive care unit, also: [MICU, medical ICU]}
- {name: surgical intensive care unit, also: [SICU, surgical ICU]}
- {name: medical/surgical intensive care unit, also: [MICU/SICU, MSICU]}
- {name: coronary care unit, also: [CCU, CICU, cardiac ICU, cardiac care unit, cardiac intensive care unit]}
- {name: cardiovascular intensive care unit, also: [CVICU, CTICU, cardiac vascular intensive care unit, cardiothoracic intensive care unit]}
- {name: neuro intensive care unit, also: [neuro ICU, NSICU, neuro SICU, neurosurgical intensive care unit, neuro surgical intensive care unit]}
- {name: trauma intensive care unit, also: [TICU, TSICU, trauma ICU, trauma SICU]}
- {name: pediatric intensive care unit, also: [PICU]}
- {name: neonatal intensive care unit, also: [NICU]}
- {name: step-down unit, also: [stepdown, SDU, HDU, high dependency unit, intermediate care, progressive care unit, PCU]}
- {name: emergency department, also: [ED, ER, "A&E", emergency room, emergency]}
- {name: post-anesthesia care unit, also: [PACU, recovery room]}
- {name: operating room, also: [OR, theatre, operating theatre]}
- {name: medicine, also: [general medicine, internal medicine, medical ward, medical floor]}
- {name: surgery, also: [general surgery, surgical ward, surgical floor]}
- {name: med/surg, also: [medical/surgical ward]}
- {name: cardiology, also: [cards, cardiac ward]}
- {name: telemetry, also: [tele]}
- {name: neurology, also: [neuro]}
- {name: hematology/oncology, also: [heme/onc, hem/onc, oncology]}
- {name: psychiatry, also: [psych, psychiatric ward]}
- {name: orthopedics, also: [ortho]}
- {name: pediatrics, also: [peds]}
- {name: labor and delivery, also: ["L&D", labour ward, delivery suite]}
- {name: rehabilitation, also: [rehab]}
- {name: observation, also: [observation unit, obs unit]}
- {name: check-up, also: [annual, physical, annual physical, annual exam, wellness visit, well visit, general examination, wellness],
   codes: {snomed: [185349003, 162673000, 410620009]}}
