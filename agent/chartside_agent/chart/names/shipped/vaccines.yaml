# Vaccines. Model-written; no clinician has reviewed it. The fields are those of Concept (../concepts.py).
# "Vaccine", "shot", "jab" and "booster" need no entry. A combination counts for each disease that it covers.
- {name: influenza, also: [flu, Fluzone, Fluarix, Flucelvax, Fluad, FluMist, Flublok, Afluria], codes: {cvx: [15, 16, 88, 111, 135, 140, 141,
   149, 150, 153, 155, 158, 161, 168, 171, 185, 186, 197, 205]}, unlike: [Haemophilus]}
- {name: COVID-19, also: [COVID, SARS-CoV-2, coronavirus, Comirnaty, Spikevax], codes: {cvx: [207, 208, 210, 211, 212, 213, 217, 218, 219,
   221, 228, 229, 300, 301, 308, 309, 310, 311, 312, 313]}}
- {name: pneumococcal, also: [pneumonia, pneumococcus, pneumo], codes: {cvx: [109]}, includes: [pneumococcal conjugate, pneumococcal polysaccharide]}
- {name: pneumococcal conjugate, also: [PCV, Prevnar, Prevenar], codes: {cvx: [100, 152]}, includes: [PCV13, PCV15, PCV20]}
- {name: PCV13, also: [Prevnar 13], codes: {cvx: [133]}}
- {name: PCV15, also: [Vaxneuvance], codes: {cvx: [215]}}
- {name: PCV20, also: [Prevnar 20], codes: {cvx: [216]}}
- {name: pneumococcal polysaccharide, akin: [pneumococcal],
   also: [PPSV23, PPSV, Pneumovax, PPV23], codes: {cvx: [33]}}
- {name: tetanus, also: [tetanus toxoid], codes: {cvx: [35, 112]}, includes: [Td, Tdap, DTaP], unlike: [globulin, antitoxin]}
- {name: diphtheria, includes: [Td, Tdap, DTaP], unlike: [conjugate]}
- {name: pertussis, also: [whooping cough], includes: [Tdap, DTaP]}
- {name: Td, also: [Tenivac], codes: {cvx: [113, 138, 139]}}
- {name: Tdap, also: [Boostrix, Adacel], codes: {cvx: [115]}}
- {name: DTaP, also: [Infanrix, Daptacel], codes: {cvx: [20, 106, 107, 110, 120, 130, 146]}}
- {name: MMR, also: ["measles, mumps and rubella"], codes: {cvx: [03, 94]}}
- {name: measles, also: [rubeola], includes: [MMR]}
- {name: mumps, includes: [MMR]}
- {name: rubella, includes: [MMR]}
- {name: varicella, also: [chickenpox, Varivax], codes: {cvx: [21, 94]}, unlike: [zoster]}
- {name: zoster, also: [shingles, herpes zoster], codes: {cvx: [188]}, includes: [recombinant zoster, live zoster]}
- {name: recombinant zoster, also: [Shingrix, RZV], codes: {cvx: [187]}}
- {name: live zoster, also: [Zostavax], codes: {cvx: [121]}}
- {name: hepatitis A, also: [hep A, HAV, Havrix, Vaqta], codes: {cvx: [31, 52, 83, 85, 104]}}
- {name: hepatitis B, also: [hep B, HBV, Engerix, Recombivax, Heplisav], codes: {cvx: [08, 43, 44, 45, 51, 104, 110, 146, 189]}, unlike: [globulin]}
- {name: HPV, also: [human papillomavirus, Gardasil, Cervarix], codes: {cvx: [62, 118, 137, 165]}}
- {name: meningococcal, also: [meningitis, meningococcus], codes: {cvx: [32, 167]}, includes: [meningococcal ACWY, meningococcal B]}
- {name: meningococcal ACWY, also: [MenACWY, MCV4, Menactra, Menveo], codes: {cvx: [108, 114, 136, 147, 203]}}
- {name: meningococcal B, also: [MenB, Bexsero, Trumenba], codes: {cvx: [162, 163, 164]}}
- {name: Hib, also: [Haemophilus influenzae type b, Haemophilus], codes: {cvx: [17, 46, 47, 48, 49, 51, 120, 146]}}
- {name: polio, also: [IPV, OPV, poliovirus], codes: {cvx: [10, 89, 110, 120, 130, 146]}}
- {name: rotavirus, also: [Rotarix, RotaTeq], codes: {cvx: [116, 119, 122]}}
- {name: RSV, also: [respiratory syncytial virus, Arexvy, Abrysvo], codes: {cvx: [303, 305]}}
- {name: BCG, also: [tuberculosis], codes: {cvx: [19]}}
- {name: rabies, codes: {cvx: [18, 90, 175, 176]}, unlike: [globulin]}
- {name: typhoid, codes: {cvx: [25, 91, 101]}}
- {name: yellow fever, codes: {cvx: [37]}}
- {name: mpox, also: [monkeypox, Jynneos], codes: {cvx: [206]}}
