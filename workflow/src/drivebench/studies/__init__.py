"""All that is particular to one published study, a folder each."""
