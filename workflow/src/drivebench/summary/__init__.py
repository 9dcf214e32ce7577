"""From the jobs' files to the tables of `results/<dataset>`. Nothing here trains."""
