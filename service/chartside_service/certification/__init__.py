"""A deployment proves itself, and each answer says whether it has.

examination.py  start here: one run, from its first check to its verdict
conclusion.py   its verdict and its certificate, written in one step
worker.py       takes runs from the queue, one at a time
run.py          a run as callers see it         runs.py      runs in the store and the queue
dossier.py      all else that a run keeps       report/      the page and its JSON
policy.py       the verdict on the model        delivery.py  did the benchmark's server send everything?
site.py         the verdict on the site         census.py, panel.py  its charts' counts, and their drift
fingerprint.py  what a certificate is for       certificates.py, standing.py  what an answer is told
precedence.py   clinicians' questions go first
"""
