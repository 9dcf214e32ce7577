rule summarise:
    """Derive every metric, comparison and decision from the out-of-fold predictions."""
    input:
        job_files,
        plan=PLAN,
    output:
        run="results/{dataset}/run.json",
        metrics="results/{dataset}/metrics.csv",
        leaderboard=report("results/{dataset}/leaderboard.csv", category="{dataset}"),
        folds="results/{dataset}/folds.parquet",
    log:
        "results/{dataset}/logs/summarise.log",
    retries: RETRIES
    resources:
        **resources_of_table(),
    params:
        job=job_command,
    message:
        "Summarising {wildcards.dataset}"
    shell:
        "{params.job} summarise {input.plan:q} {output.run:q} 2> {log:q}"
