"""A tree's leaves as a table of segments, checked on later rows and saved for a committee."""
