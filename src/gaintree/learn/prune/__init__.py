"""Cutting a grown tree back, and counting rows through it."""
