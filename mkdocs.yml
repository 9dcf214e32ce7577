site_name: drivebench
theme: readthedocs
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - index.md
  - tutorial.md
  - How to:
      - own-data.md
      - recordings.md
      - diagnose.md
      - detect.md
      - decisions.md
      - shipping.md
      - gateway.md
      - mlflow.md
      - workflow.md
  - Studies:
      - study.md
      - bearings.md
  - Reference:
      - config.md
      - tables.md
      - features.md
      - checks.md
      - protocols.md
      - classifiers.md
      - statistics.md
      - analyses.md
      - report.md
      - results.md
  - Inside:
      - validation.md
      - architecture.md
