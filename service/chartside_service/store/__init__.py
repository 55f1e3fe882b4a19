"""What outlasts a request: in Redis, or for the demo in this process.

keyring.py      encryption, under keys that can rotate
records.py      versioned records, each sealed and under a name that reveals nothing
journal.py      records in the order in which they were written: audit events, and feedback
opening.py      the store that the settings name
"""
