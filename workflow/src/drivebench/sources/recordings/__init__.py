"""Raw recordings. See docs/recordings.md.

One file: formats, preamble -> layouts -> clock, bookkeeping -> contents -> rate, units -> source
All of them: listing -> channels, selection, window -> survey
"""
