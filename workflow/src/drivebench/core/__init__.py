"""The config, names, plans and errors. Importing these loads no numerical library."""
