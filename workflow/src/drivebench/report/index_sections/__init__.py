"""The sections of the index page: as in `sections`, but `blocks` gets a list of results."""
