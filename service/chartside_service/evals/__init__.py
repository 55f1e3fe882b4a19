"""Joins the settings to the agent's `evals` and `training`. Nothing here is used to answer.

suites.py     the suites by name        judge.py      the model judge
bench.py      `chartside bench`         published.py  the same, with one of the paper's agents
workbench.py  `bench workbench`         rewards.py    `train rl`
"""
