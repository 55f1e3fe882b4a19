"""What is kept of answers, so that they can be read again, followed up and judged.

answers.py      each answer, which opens only for the caller who asked
evidence.py     its evidence, past what a reply holds
follow_ups.py   what a question takes from the one that it follows
feedback.py     clinicians' verdicts, which outlast the answers
"""
