"""From a config to the jobs of a run. All validation happens here, before any job starts."""
