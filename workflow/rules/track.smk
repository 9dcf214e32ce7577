rule track:
    """Log every cell to MLflow. This is the store's only writer."""
    input:
        expand(rules.summarise.output.run, dataset=SESSION.studies),
    output:
        "results/mlflow.json",
    log:
        "results/.logs/track.log",
    retries: RETRIES
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **SESSION.resources(),
    params:
        key=SESSION.tracking_key(),
    shell:
        "drivebench_job track {output:q} 2> {log:q}"
