"""Tables on disk: reading them as typed Polars frames, and writing results."""
