# Names for the phrasebook's views, calculators and bedside charting. Model-written; grammar.py describes the format.

tube:
  - "(central line|central line|CVC|PICC|picc|a-line|art line|arterial line|foley|Foley|urinary catheter|chest tube|NG tube|NGT|ETT|PIV)"
  - "(midline|dialysis catheter|JP drain|EVD|feeding tube|OG tube|IJ line|femoral line|PA catheter|pigtail drain|rectal tube|epidural catheter)"
anti_infective:
  - "(vanc|vancomycin|zosyn|pip-tazo|cefepime|meropenem|ceftriaxone|cefazolin|flagyl|azithromycin|linezolid|daptomycin|micafungin|acyclovir|unasyn|levofloxacin)"
pressor_class: ["(pressors|pressors|vasopressors)"]
blood_unit: ["(PRBCs|pRBC|PRBC|RBCs|packed cells|packed red cells|red cells|blood|blood|FFP|plasma|platelets|cryo|cryoprecipitate)"]
controlled_problem:
  - "(diabetes|diabetes|DM|T2DM|hypertension|HTN|blood pressure|BP|hyperlipidemia|cholesterol|hypothyroidism|afib|asthma|COPD|gout|HIV|depression|anxiety|heart failure|pain)"
tolerated_drug:
  - {say: "{ward_drug}", weight: 2}
  - "(cephalosporins|penicillins|beta-lactams|carbapenems|cefazolin|ceftriaxone|statins|opioids|NSAIDs|ACE inhibitors|beta blockers|sulfa drugs|quinolones)"
consultant:
  - {say: "{service}", weight: 2}
  - "(cards|ID|infectious disease|pulm|heme|oncology|neuro|neurosurgery|urology|vascular surgery|rheum|ENT|IR|hepatology|anesthesia|derm|EP|geriatrics|podiatry|psychiatry)"
therapist: ["(PT|OT|physical therapy|occupational therapy|speech therapy|SLP|nutrition|social work|case management|wound care|pharmacy|respiratory therapy|nursing|physio)"]
note_author:
  - "(Adeyemi|Bauer|Castillo|Chen|Dubois|Eriksen|Farouk|Goldberg|Haddad|Ivanov|Kaplan|Kim|Lindqvist|Mehta|Moreno|Nakamura|Novak|Osei|Petrov|Quinn|Rahman|Silva|Tran|Walsh|Yilmaz|Zhang)"
note_type: ["(progress note|progress note|discharge summary|H&P|admission note|consult note|op note|operative report|procedure note|transfer note|clinic note|discharge letter)"]
note_section:
  - {say: "(plan|plan|assessment|assessment and plan|A&P|A/P|impression|recommendations)", weight: 2}
  - "(HPI|exam|physical exam|hospital course|social history|family history|ROS|chief complaint|subjective|findings|interval history)"
reported_procedure: ["(EGD|colonoscopy|bronchoscopy|bronch|cath|cardiac cath|ERCP|cystoscopy|endoscopy|angiogram|laparoscopy|sigmoidoscopy|EUS|right heart cath|biopsy)"]
major_operation: ["(CABG|colectomy|craniotomy|ex lap|laparotomy|lap chole|Whipple|hip replacement|valve replacement|transplant|appendectomy|lobectomy|ORIF|c-section|TAVR)"]

vent_setting: ["(PEEP|peep|FiO2|fio2|tidal volume|Vt|plateau pressure|peak pressure|PIP|pressure support|minute ventilation|set respiratory rate|mean airway pressure|O2 flow)"]
monitored: ["(CVP|ICP|CPP|cardiac index|cardiac output|wedge pressure|SvO2|EtCO2|bladder pressure|SVR|PA pressure|cuff pressure|abdominal girth)"]
bedside_finding:
  - "(pupil size|pupil response|skin integrity|skin color|skin condition|lung sounds|breath sounds|bowel sounds|heart rhythm|edema|capillary refill|pedal pulses|orientation|level of consciousness)"
  - "(cough reflex|gag reflex|sputum color|urine color|stool consistency|diet type|activity tolerance|head of bed|oral care|grip strength|abdominal assessment|speech|ectopy|pain location|dressing status)"
bedside_score: ["(RASS|RASS|GCS|CIWA|CPOT|pain score|Braden score|sedation score|COWS|NIHSS|Morse score|GCS motor|SAS)"]
qualified_vital:
  - "(standing|sitting|supine|lying|orthostatic|manual|arterial|non-invasive|left arm|right arm) (blood pressure|BP)"
  - "((standing|resting|apical|orthostatic) (heart rate|pulse)|(oral|rectal|axillary|core|tympanic) (temperature|temp)|(dry|standing|dosing|birth) weight|spontaneous respiratory rate)"
drained: ["(chest tube|JP|JP drain|drain|NG|NG tube|ostomy|ileostomy|foley|EVD|nephrostomy|hemovac|rectal tube|wound vac)"]
