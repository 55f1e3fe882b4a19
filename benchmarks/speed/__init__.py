"""How fast is Chartside, beside the ways that it replaces? `python -m benchmarks.speed --help`"""
