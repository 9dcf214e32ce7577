"""Where the rows come from: the study's file, a generator, or the user's table."""
