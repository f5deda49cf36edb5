"""Verdicts and change points, free of web and database code."""
