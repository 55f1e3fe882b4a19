"""A run's report: `contents.py` is its JSON form, and `page.py` makes the page from that alone."""
