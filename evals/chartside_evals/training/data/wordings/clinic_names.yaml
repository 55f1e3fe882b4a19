# Names in the long forms that primary-care records use, and the subjects of full sentences about them.
# Model-written; grammar.py describes the format.

person: [{say: the patient, weight: 5}, {say: "(this patient|he|she)", weight: 4}, "(patient|patient|my patient|our patient)"]
persons: [{say: "the patient's", weight: 4}, {say: "(his|her|the|this patient's)", weight: 5}, "(their|patient's)"]

tracked:  # a measurement that is followed over years
  - {code: 'labs("{lab}")', say: "{lab}", weight: 7}
  - {code: 'vitals("{vital}")', say: "{vital}", weight: 3}
  - {code: 'scores("{score}")', say: "{score}", weight: 0.5}
lab_unit: ["(mg/dL|mg/dL|mg/dl|mmol/L|g/dL|%|U/L|kU/L|ng/mL|mg/g|fL|mL/min|mEq/L|pg/mL)"]

care_plan:
  - "(fracture care|wound care|burn care|postoperative care|antenatal care|routine antenatal care|postnatal care|palliative care|hospice care|terminal care)"
  - "(respiratory therapy|physical therapy|occupational therapy|speech therapy|physiotherapy|diet therapy|behavioral therapy|anticoagulation therapy|exercise therapy|home oxygen therapy)"
  - "(diabetes self management plan|asthma self management|asthma action plan|heart failure self management plan|COPD management plan|self-care interventions|seizure action plan|sick day plan|anaphylaxis action plan|migraine management plan)"
  - "(cancer care plan|dementia management|mental health care plan|depression care management|chronic pain management|major surgery care management|inpatient care plan|survivorship care plan|dialysis care plan|chronic care management)"
  - "(cardiac rehabilitation|pulmonary rehabilitation|stroke rehabilitation|head injury rehabilitation|spinal cord injury rehabilitation|musculoskeletal care|vestibular rehabilitation|pelvic floor training|gait training|cardiac rehab)"
  - "(weight management program|smoking cessation therapy|lifestyle education regarding hypertension|hyperlipidemia management plan|falls prevention program|alcohol reduction program|nutrition counseling|diabetes prevention program|low sodium diet plan|relapse prevention plan)"
  - "(skin condition care|urinary tract infection care|minor surgery care management|allergic disorder monitoring|infectious disease care plan|pressure ulcer prevention|ostomy care|diabetic foot care|catheter care|continence care)"
  - "(overactivity behavior management|psychiatry care plan|suicide safety plan|sleep hygiene program|early intervention program|home health care|medication therapy management|transitional care plan|concussion recovery protocol|kidney disease clinical management plan)"
visit:
  - "(prenatal visit|prenatal initial visit|postnatal visit|postpartum visit|well child visit|well baby visit|newborn check|well woman exam|obstetric emergency encounter|family planning visit)"
  - "(general examination|annual physical|wellness visit|annual wellness visit|check up|encounter for check up|routine physical examination|sports physical|school physical|pre-employment examination)"
  - "(follow-up visit|follow-up encounter|postoperative follow-up visit|asthma follow-up|diabetes follow-up|hospital follow-up visit|medication review visit|cancer surveillance visit|chronic disease review|wound check visit)"
  - "(encounter for symptom|encounter for problem|sick visit|urgent care visit|urgent care clinic visit|walk-in visit|outpatient visit|office visit|same-day appointment|consultation for treatment)"
  - "(telemedicine consultation|telephone encounter|video visit|home visit|nurse visit|nursing home visit|new patient visit|screening visit|vaccination visit|outpatient procedure encounter)"
  - "(cardiology consultation|allergy initial assessment|allergy follow-up assessment|psychiatric evaluation|preoperative assessment|gynecology visit|dental visit|dietitian appointment|ophthalmology encounter|counseling session)"

condition:
  - weight: 1.5
    say: |
      (fracture of forearm|fracture of ankle|fracture of clavicle|fracture of rib|closed fracture of hip|fracture subluxation of wrist|compression fracture of lumbar vertebra|stress fracture of metatarsal|sprain of ankle|sprain of wrist)
      (laceration of hand|laceration of foot|laceration of thigh|facial laceration|second degree burn|first degree burn of forearm|whiplash injury to neck|concussion with no loss of consciousness|contusion of chest wall|dog bite of lower leg)
      (tear of meniscus of knee|rupture of Achilles tendon|injury of anterior cruciate ligament|injury of tendon of the rotator cuff|dislocation of elbow|osteoarthritis of knee|osteoarthritis of hip|chronic low back pain|chronic neck pain|bursitis of shoulder)
      (acute viral pharyngitis|viral sinusitis|acute bacterial sinusitis|chronic sinusitis|streptococcal sore throat|acute bronchitis|otitis media|seasonal allergic rhinitis|childhood asthma|recurrent urinary tract infection)
      (essential hypertension|coronary heart disease|chronic congestive heart failure|chronic kidney disease stage 3|neuropathy due to type 2 diabetes mellitus|nonproliferative diabetic retinopathy|iron deficiency anemia|metabolic syndrome|pulmonary emphysema|obstructive sleep apnea syndrome)
      (polyp of colon|malignant neoplasm of breast|carcinoma in situ of prostate|basal cell carcinoma of skin|normal pregnancy|miscarriage in first trimester|major depression single episode|chronic migraine without aura|contact dermatitis|impacted molars)
procedure:
  - weight: 1.5
    say: |
      (suture of open wound|bone immobilization|application of cast to forearm|closed reduction of fracture|removal of foreign body from ear|incision and drainage of abscess|excision of skin lesion|punch biopsy of skin|debridement of wound|cryotherapy of wart)
      (insertion of intrauterine device|removal of intrauterine device|insertion of subcutaneous contraceptive|bilateral tubal ligation|cesarean section|epidural anesthesia|induction of labor|fetal anatomy study|auscultation of the fetal heart|ultrasound scan for fetal viability)
      (medication reconciliation|measurement of respiratory function|screening mammography|digital examination of rectum|hearing examination|allergy screening test|assessment of anxiety|screening for drug abuse|diabetic retinal eye exam|review of systems)
      (subcutaneous immunotherapy|intramuscular injection|injection of steroid into knee|nebulizer treatment|renal dialysis|electrical cardioversion|catheter ablation of heart|percutaneous coronary intervention|coronary artery bypass grafting|implantation of cardiac pacemaker)
      (laparoscopic removal of gallbladder|total replacement of hip|total knee arthroplasty|arthroscopy of shoulder|repair of inguinal hernia|extraction of wisdom tooth|extraction of cataract|partial resection of colon|lumpectomy of breast|release of carpal tunnel)
      (biopsy of prostate|biopsy of breast|rectal polypectomy|nasal sinus endoscopy|irrigation of ear canal|cognitive and behavioral therapy|combined chemotherapy and radiation therapy|surgical manipulation of joint of knee|dental scaling and polishing|cardiovascular stress testing)
lab:
  - weight: 0.7
    say: |
      (peanut IgE antibody in serum|cat dander IgE Ab in serum|house dust mite IgE antibody|cow milk IgE in serum|egg white IgE Ab|ragweed IgE antibody in serum|latex IgE antibody|walnut IgE level in serum|shrimp IgE Ab in serum|total IgE in serum)
      (hepatitis C antibody in serum|rubella IgG antibody in serum|varicella IgG antibody|hepatitis B surface antigen in serum|thyroid peroxidase antibody|tissue transglutaminase IgA in serum|rheumatoid factor in serum|HIV antibody in serum or plasma|prostate specific antigen in serum|cyclic citrullinated peptide antibody)
      (low density lipoprotein cholesterol|high density lipoprotein cholesterol|total cholesterol|triglycerides in serum|hemoglobin A1c in blood|fasting glucose in plasma|urea nitrogen|carbon dioxide in blood|estimated glomerular filtration rate|microalbumin creatinine ratio)
      (leukocytes in blood|erythrocytes in blood|platelet mean volume|platelet distribution width|erythrocyte distribution width|hematocrit by automated count|mean corpuscular hemoglobin concentration|mean corpuscular volume|neutrophils in blood|reticulocyte count)
      (alanine aminotransferase in serum|aspartate aminotransferase|alkaline phosphatase in serum or plasma|total bilirubin in serum|globulin in serum|total protein in serum|thyrotropin in serum|free thyroxine|25-hydroxyvitamin D|iron binding capacity)
      (protein in urine by test strip|glucose in urine|ketones in urine|specific gravity of urine|pH of urine|leukocyte esterase in urine|occult blood in stool|lead in capillary blood|urate in serum|natriuretic peptide B in plasma)
drug:
  - weight: 1.2
    say: |
      (albuterol inhaler|albuterol inhalation solution|fluticasone metered dose inhaler|fluticasone/salmeterol dry powder inhaler|budesonide inhalation suspension|tiotropium inhalation capsule|mometasone nasal spray|epinephrine auto-injector|nitroglycerin mucosal spray|naloxone nasal spray)
      (acetaminophen 325 mg oral tablet|ibuprofen 200 mg tablet|naproxen sodium 220 mg oral tablet|acetaminophen chewable tablet|ibuprofen oral suspension|acetaminophen/hydrocodone tablets|oxycodone extended release tablet|fentanyl transdermal system|lidocaine patch|diclofenac topical gel)
      (amoxicillin 500 mg oral capsule|amoxicillin/clavulanate oral tablet|penicillin V potassium tablet|cefuroxime 250 mg tablet|nitrofurantoin oral capsule|azithromycin oral suspension|ciprofloxacin ear drops|mupirocin ointment|hydrocortisone topical cream|latanoprost eye drops)
      (metformin extended release tablet|insulin glargine pen injector|insulin lispro injectable solution|isophane insulin suspension|liraglutide pen|simvastatin 20 mg oral tablet|amlodipine 5 mg tablet|hydrochlorothiazide 25 MG Oral Tablet|metoprolol succinate extended release|warfarin sodium 5 mg tablet)
      (levonorgestrel intrauterine system|etonogestrel implant|medroxyprogesterone injection|ethinyl estradiol vaginal ring|norethindrone 28 day pack|estradiol transdermal patch|nicotine transdermal patch|leuprolide prefilled syringe|epoetin alfa injection|vitamin B12 injectable solution)
      (loratadine chewable tablet|cetirizine hydrochloride tablet|diphenhydramine hydrochloride 25 mg|fexofenadine oral tablet|levothyroxine sodium tablet|ferrous sulfate 325 mg tablet|alendronic acid tablet|donepezil hydrochloride tablet|omeprazole delayed release capsule|methylphenidate oral tablet)
vaccine:
  - weight: 1.2
    say: |
      (seasonal influenza|injectable influenza|preservative free influenza|high-dose influenza|quadrivalent influenza|intranasal influenza|recombinant influenza|adjuvanted flu|H1N1 influenza|seasonal flu)
      (adult Td|preservative free Td|tetanus and diphtheria|tetanus toxoid|diphtheria, tetanus and pertussis|whooping cough|acellular pertussis|DTaP-IPV|inactivated polio|IPV)
      (pneumococcal conjugate|pneumococcal conjugate PCV 13|pneumococcal polysaccharide|23 valent pneumococcal|PCV20|meningococcal conjugate|meningococcal MCV4P|meningococcal B|Haemophilus influenzae type b|Hib)
      (adult hepatitis A|pediatric hepatitis A|adult hepatitis B|adolescent or pediatric Hep B|combined hepatitis A and B|human papillomavirus|quadrivalent HPV|9-valent HPV|monovalent rotavirus|oral rotavirus)
      (measles, mumps and rubella|measles|rubella|MMRV|chickenpox|live zoster|recombinant zoster|herpes zoster|respiratory syncytial virus|BCG)
      (COVID-19 mRNA|bivalent COVID-19|SARS-CoV-2|Moderna COVID-19|Pfizer COVID|yellow fever|oral typhoid|rabies|Japanese encephalitis|mpox)
allergen:
  - weight: 1.5
    say: |
      (grass pollen|tree pollen|ragweed pollen|birch pollen|weed pollen|mold|mould spores|house dust mite|dust mites|cockroach)
      (animal dander|cat dander|dog dander|horse hair|feathers|bee venom|wasp venom|fire ant stings|insect bites|wool)
      (tree nuts|cashew nuts|walnuts|peanut butter|sesame seeds|soy|soya bean|wheat|gluten|mustard)
      (cow's milk|dairy products|egg white|fish|shrimp|crustaceans|strawberries|kiwi fruit|red food dye|sulfites)
      (natural rubber latex|adhesive tape|nickel|fragrance|hair dye|chlorhexidine|povidone iodine|iodinated contrast media|gadolinium|poison ivy)
      (penicillin V|sulfonamide antibiotics|sulfamethoxazole/trimethoprim|macrolide antibiotics|cefdinir|ibuprofen|lisinopril|local anesthetics|codeine phosphate|neomycin ointment)
