# Conversations about the demo hospital, each turn with the query that answers it. Model-written, and never
# trained on. null stands for a decline.
- patient: 1
  turns:
    - ["last potassium?", 'labs("potassium").last()']
    - ["and sodium?", 'labs("sodium").last()']
    - ["when was that?", 'labs("sodium").last().time']
    - ["and creatinine?", 'labs("creatinine").last().time', 'labs("creatinine").last()']
    - ["and the highest?", 'labs("creatinine").max()', 'labs("creatinine").max().time']
- patient: 1
  turns:
    - ["highest creatinine this admission?", 'labs("creatinine").during("this admission").max()']
    - ["what about the admission before?", 'labs("creatinine").during("previous admission").max()']
    - ["and sodium?", 'labs("sodium").during("previous admission").max()']
    - ["when was that?", 'labs("sodium").during("previous admission").max().time']
- patient: 1
  turns:
    - ["lowest potassium this admission", 'labs("potassium").during("this admission").min()']
    - ["when was that?", 'labs("potassium").during("this admission").min().time']
    - ["what about the admission before?", 'labs("potassium").during("previous admission").min().time', 'labs("potassium").during("previous admission").min()']
- patient: 1
  turns:
    - ["first BNP this admission?", 'labs("BNP").during("this admission").first()']
    - ["and the previous admission?", 'labs("BNP").during("previous admission").first()']
    - ["and BUN?", 'labs("BUN").during("previous admission").first()']
    - ["what about this admission?", 'labs("BUN").during("this admission").first()']
- patient: 1
  turns:
    - ["last weight?", 'vitals("weight").last()']
    - ["what about the admission before?", 'vitals("weight").during("previous admission").last()']
- patient: 1
  turns:
    - ["last creatinine?", 'labs("creatinine").last()']
    - ["and the one before?", 'labs("creatinine").nth(-2)']
    - ["when was that?", 'labs("creatinine").nth(-2).time']
- patient: 1
  turns:
    - ["last BUN?", 'labs("BUN").last()']
    - ["before that?", 'labs("BUN").nth(-2)']
    - ["and before that?", 'labs("BUN").nth(-3)']
- patient: 1
  turns:
    - ["is he on furosemide?", 'orders("furosemide").active().any()']
    - ["and warfarin?", 'orders("warfarin").active().any()']
    - ["has he ever been?", 'orders("warfarin").any()']
    - ["when was it started?", 'orders("warfarin").first().time']
- patient: 1
  turns:
    - ["allergic to penicillin?", 'allergies("penicillin").any()']
    - ["what about lisinopril?", 'allergies("lisinopril").any()']
    - ["what reaction?", 'allergies("lisinopril").reaction']
    - ["last magnesium?", 'labs("magnesium").last()']
    - ["when was that?", 'labs("magnesium").last().time']
- patient: 1
  turns:
    - ["last potassium?", 'labs("potassium").last()']
    - ["should I replete it?", null]
    - ["when was that?", null]
- patient: 0
  turns:
    - ["highest lactate in the last 3 days?", 'labs("lactate").during("last 3 days").max()']
    - ["and creatinine?", 'labs("creatinine").during("last 3 days").max()']
    - ["what about yesterday?", 'labs("creatinine").during("yesterday").max()']
    - ["and the lowest?", 'labs("creatinine").during("yesterday").min()']
    - ["and sodium?", 'labs("sodium").during("yesterday").min()']
- patient: 0
  turns:
    - ["did she get vancomycin this admission?", 'given("vancomycin").during("this admission").any()']
    - ["how many doses?", 'given("vancomycin").during("this admission").count()']
    - ["when was the last one?", 'given("vancomycin").during("this admission").last().time']
- patient: 0
  turns:
    - ["last heart rate?", 'vitals("heart rate").last()']
    - ["and temperature?", 'vitals("temperature").last()']
    - ["and WBC?", 'labs("WBC").last()']
    - ["trend it", 'labs("WBC").trend()']
