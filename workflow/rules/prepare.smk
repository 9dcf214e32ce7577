rule configure:
    """Check the config against the estimators that it names, and store it for the jobs."""
    output:
        f"results/.settings/{SESSION.key}.json",
    log:
        "results/.logs/configure.log",
    localrule: True
    params:
        settings=settings,
    shell:
        "{JOB} configure {output:q} {output:q} --settings {params.settings:q} 2> {log:q}"


checkpoint table:
    """Fetch, generate or read a dataset, check it, and plan its jobs.

    The plan names the file under data/ into which this job puts the samples.
    """
    input:
        settings=rules.configure.output[0],
        sources=source_files,
    output:
        PLAN,
    log:
        "results/{dataset}/logs/prepare.log",
    resources:
        mem_mb=lambda wildcards, input: requests.reading_memory(input.size_mb),
        runtime=60,
    params:
        attempt=lambda wildcards: SESSION.plan_attempt(prefix(), wildcards.dataset),
    shell:
        "{JOB} prepare {input.settings:q} {output:q} --attempt {params.attempt} 2> {log:q}"


rule folds:
    """Cut a dataset into the folds that all cells of a protocol share."""
    input:
        inputs_of("folds"),
        plan=ancient(PLAN),
    output:
        "results/{dataset}/folds/{name}.parquet",
    log:
        "results/{dataset}/logs/folds/{name}.log",
    priority: priority_of("folds")
    retries: RETRIES
    resources:
        **resources_of("folds"),
    shell:
        "{JOB} folds {input.plan:q} {output:q} 2> {log:q}"
