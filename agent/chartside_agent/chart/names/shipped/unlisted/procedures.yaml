# Adds to ../procedures.yaml what is matched, but never shown to a model. Model-written; no clinician has reviewed it.

- {name: coronary artery bypass graft, also: [aortocoronary bypass]}
- {name: colonoscopy, also: [Koloskopie, lower GI endoscopy]}
- {name: hemodialysis, also: [Hämodialyse]}
- {name: appendectomy, also: [removal of appendix, excision of appendix, Appendektomie]}
- {name: cholecystectomy, also: [excision of gallbladder, Cholezystektomie]}
- {name: hysterectomy, also: [removal of uterus, Hysterektomie]}
- {name: splenectomy, also: [removal of spleen]}
- {name: tonsillectomy, also: [removal of tonsils]}
- {name: wound care, also: [wound management, wound dressing, dressing change]}
- {name: self-extubation, also: [self-extubate, self-extubated], akin: [unplanned extubation, accidental extubation]}
- {name: extubation, also: [extubated], includes: [self-extubation]}
- {name: intubation, also: [tubed]}
- {name: mechanical ventilation, also: [breathing machine, respirator, vented]}
- {name: childbirth, also: [gave birth, given birth]}
- {name: induced abortion, also: [abortion, termination of pregnancy, induced termination of pregnancy],
   unlike: [counseling, following, care, spontaneous, missed]}
- {name: tubal ligation, also: [tubes tied]}
- {name: polypectomy, also: [polyp removal, polyp removed]}
- {name: anti-D immunoglobulin, also: [RhoGAM, RhD passive immunization, Rh immune globulin]}
- {name: spirometry, also: [breathing test]}
