"""The day's-work set: what doctors, nurses and pharmacists ask, with golds from the raw JSON."""
