"""Delimited text: finding its separator, and splitting its lines into cells."""
