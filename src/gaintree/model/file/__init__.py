"""The model file: versioned JSON, which docs/model-file.md describes."""
