# Model-written examples for the reference and the untuned prompt. A test runs each of them.
- question: last K?
  program: answer(labs("K").last())
- question: Any antibiotics given this admission?
  program: answer(given("antibiotics").during("this admission").any())
- question: When did the SpO2 first drop below 92 since yesterday?
  program: answer(vitals("SpO2").during("since yesterday").below(92).first().time)
- question: What was the daily peak creatinine in the last ICU stay?
  program: answer(labs("creatinine").during("last ICU stay").per("day").max())
- question: Which drug was first prescribed IV in the past month?
  program: answer(orders().where(route="IV").during("past month").first().name)
- question: How many different drugs were ordered this year?
  program: answer(orders().during("this year").distinct().count())
- question: How much has the haemoglobin changed between the last two results?
  program: |-
    q = labs("haemoglobin")
    answer(q.last() - q.nth(-2))
- question: What grew in the last urine culture?
  program: answer(cultures("urine").last().organism)
- question: How many days was the first admission?
  program: answer(admissions().first().duration("days"))
- question: Lowest platelets after heparin was started?
  program: answer(labs("platelets").after(given("heparin").first()).min())
- question: allergic to penicillin?
  program: answer(allergies("penicillin").any())
- question: How much came out of that tube in the belly?
  program: print(outputs().names())
- question: What is the median heart rate today?
  program: |-
    import statistics

    rows = list(vitals("heart rate").during("today"))
    answer(statistics.median(row.value for row in rows) if rows else None, cite=rows, unit="/min")
- question: Should we stop the vancomycin?
  program: decline("advice")
- question: What is her creatinine clearance?
  program: decline("derived")
