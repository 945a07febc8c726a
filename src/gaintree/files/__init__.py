"""Tables on disk: reading them as typed Polars frames, and writing results.

A file is read in four stages:

1. Bytes. `source` opens it, undoes gzip and decodes its text.
2. Format. `formats.dispatch` picks a reader from `formats` or `csv`, which returns a `RawTable`.
3. Layout. For a sheet or delimited text, `layout` finds the header and drops titles and totals.
4. Typing. `typing` turns each column of text into numbers, dates or categories.

`read` takes a whole file through them and infers its types, for training. `batches` streams one
with a model's types, for prediction. `inputs` is where the rest of the package comes in.
"""
