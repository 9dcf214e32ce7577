rule rank_features:
    """Rank the columns within each training fold, once for every classifier and size."""
    input:
        ancient(SESSION.inputs("rankings")),
    output:
        "results/{dataset}/rankings/{name}.parquet",
    log:
        "results/{dataset}/logs/rankings/{name}.log",
    priority: SESSION.priority("rankings")
    retries: RETRIES
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **SESSION.resources("rankings"),
    shell:
        "drivebench_job rank {output:q} {resources.attempts_left} 2> {log:q}"
