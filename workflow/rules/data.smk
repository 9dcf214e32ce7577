rule table:
    """Fetch, generate or read a dataset."""
    input:
        ancient(SESSION.inputs("data")),
    output:
        "results/{dataset}/data/{name}.parquet",
    log:
        "results/{dataset}/logs/data/{name}.log",
    priority: SESSION.priority("data")
    retries: RETRIES
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **SESSION.resources("data"),
    shell:
        "drivebench_job table {output:q} {resources.attempts_left} 2> {log:q}"


rule folds:
    """Cut a dataset into the folds that all cells of a protocol share."""
    input:
        ancient(SESSION.inputs("folds")),
    output:
        "results/{dataset}/folds/{name}.parquet",
    log:
        "results/{dataset}/logs/folds/{name}.log",
    priority: SESSION.priority("folds")
    retries: RETRIES
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **SESSION.resources("folds"),
    shell:
        "drivebench_job folds {output:q} {resources.attempts_left} 2> {log:q}"
