# Epic. It follows what Epic's clients have published of its behaviour, and was not run against Epic.
format: 1
name: epic
server:
  unsupported: [_offset, _sort, _summary, _total]
  categories:
    # Epic searches these types only by category. The standard categories are always tried too.
    Observation: [core-characteristics, LDA, smartdata, labor-delivery, obstetrics-gynecology]
    Condition: [medical-history, reason-for-visit, infection]
