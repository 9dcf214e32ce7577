"""Raw recordings. See docs/recordings.md.

formats -> contents, clock -> channels -> source (one file); listing -> survey (all of them)
"""
