"""The search for a compact tree. docs/compact.md describes its stages."""
