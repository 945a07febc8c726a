"""Delimited text: its separator, its layout and its cells."""
