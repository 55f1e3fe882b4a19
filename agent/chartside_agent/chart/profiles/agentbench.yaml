# MIMIC-IV as FHIR-AgentBench's gold queries see it. It hides true parts of the chart, so it is only for
# scoring beside `mimic`, and no patient is ever detected as needing it.
format: 1
name: agentbench
extends: mimic
leave_out:
  # Laboratory and microbiology results that are linked to no admission
  - code.coding.system:
      - http://mimic.mit.edu/fhir/mimic/CodeSystem/mimic-d-labitems
      - http://mimic.mit.edu/fhir/mimic/CodeSystem/mimic-microbiology-test
    encounter.exists: false
  # Order-entry requests, which have no row among the prescriptions
  - identifier.system: http://mimic.mit.edu/fhir/mimic/identifier/medication-request-poe
  # Vital signs taken in the emergency department
  - meta.profile: http://mimic.mit.edu/fhir/mimic/StructureDefinition/mimic-observation-vital-signs
