rule track:
    """Log every cell and the report to MLflow. This is the store's only writer."""
    input:
        expand(PLAN, dataset=SESSION.datasets),
        of_readable_datasets(rules.summarise.output.run),
        of_readable_datasets(rules.report.output.page),
        settings=settings_file,
    output:
        "results/mlflow.json",
    log:
        "results/.logs/track.log",
    localrule: True
    params:
        job=job_command,
        code=SESSION.tracking_key,
        attempt=lambda wildcards: SESSION.tracking_attempt(prefix()),
    shell:
        "{params.job} track {input.settings:q} {output:q} --attempt {params.attempt} 2> {log:q}"
