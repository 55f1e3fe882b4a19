# Things that sites file under different kinds, so that only the glossary can say which.
# Model-written; grammar.py describes the format.

event:
  - {code: 'conditions("{condition}")', say: "{condition}", weight: 4}
  - {code: 'procedures("{procedure}")', say: "{procedure}", weight: 2.5}
  - {code: 'care_plans("{care_plan}")', say: "{care_plan}", weight: 2}
  - {code: 'visits("{visit}")', say: "{visit}", weight: 1.5}
  - {code: 'procedures("{care_plan}")', say: "{care_plan}", weight: 0.5}
  - {code: 'procedures("{visit}")', say: "{visit}", weight: 0.3}
  - {code: 'visits("{procedure}")', say: "{procedure}", weight: 0.2}
  - {code: 'care_plans("{procedure}")', say: "{procedure}", weight: 0.3}
care_plan: ["(fracture care|cardiac rehab|speech therapy|weight management program)"]
visit: ["(prenatal visit|annual physical|follow-up visit|telehealth visit)"]
