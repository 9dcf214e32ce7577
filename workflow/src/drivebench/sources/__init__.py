"""Where samples come from: the user's files, downloads and generators."""
