"""The HTML pages, made from `results/` alone. See docs/report.md."""
