"""Suites of questions with known answers, and their grading. Nothing here is used to answer."""
