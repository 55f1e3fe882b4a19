"""Joins the settings to the agent's `evals` and `training`. Nothing here is used to answer.

suites.py     the suites by name
judge.py      the model judge
order.py      what the flags of `chartside bench` ask for
bench.py      the run itself
published.py  the parts that one of the paper's agents needs
workbench.py  the items and the model of `bench workbench`
rewards.py    the questions and the parts of `train rl`
"""
