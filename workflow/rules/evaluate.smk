rule cross_validate:
    """Train and test one cell on every fold. A model's failure is recorded in the output."""
    input:
        ancient(SESSION.inputs("cells")),
    output:
        "results/{dataset}/cells/{name}.parquet",
    log:
        "results/{dataset}/logs/cells/{name}.log",
    priority: SESSION.priority("cells")
    retries: RETRIES
    group:
        SESSION.group("cells")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **SESSION.resources("cells"),
    shell:
        "drivebench_job cell {output:q} {resources.attempts_left} 2> {log:q}"


rule analyse:
    """Run one analysis on one model."""
    input:
        SESSION.inputs("analyses"),
    output:
        "results/{dataset}/analyses/{name}.parquet",
    log:
        "results/{dataset}/logs/analyses/{name}.log",
    priority: SESSION.priority("analyses")
    retries: RETRIES
    group:
        SESSION.group("analyses")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **SESSION.resources("analyses"),
    shell:
        "drivebench_job analyse {output:q} {resources.attempts_left} 2> {log:q}"


rule summarise:
    """Derive every metric and comparison from the predictions."""
    input:
        lambda wildcards: [job.file for job in SESSION.studies[wildcards.dataset].jobs()],
    output:
        run="results/{dataset}/run.json",
        metrics="results/{dataset}/metrics.csv",
        leaderboard="results/{dataset}/leaderboard.csv",
        folds="results/{dataset}/folds.parquet",
    log:
        "results/{dataset}/logs/summarise.log",
    retries: RETRIES
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **SESSION.resources(),
    params:
        key=lambda wildcards: SESSION.summary_key(wildcards.dataset),
    message:
        "Summarising {wildcards.dataset}"
    shell:
        "drivebench_job summarise {output.run:q} 2> {log:q}"
