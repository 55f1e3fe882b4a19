# Adds to ../devices.yaml what is matched, but never shown to a model. Model-written.

- {name: endotracheal tube, also: [intubated, tubed]}
- {name: ventilator, also: [breathing machine, vented, ventilated, mechanical ventilation]}
- {name: pulmonary artery catheter, also: [Swan-Ganz catheter, PA cath]}
- {name: peripheral IV, also: [IVs]}
