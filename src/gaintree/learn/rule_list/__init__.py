"""The search for a short, ordered list of rules. docs/rule-sets.md describes its stages."""
