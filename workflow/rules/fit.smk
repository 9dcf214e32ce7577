rule rank_features:
    """Rank the columns within each training fold, once for every classifier and size."""
    input:
        inputs_of("rankings"),
        plan=ancient(PLAN),
    output:
        "results/{dataset}/rankings/{name}.parquet",
    log:
        "results/{dataset}/logs/rankings/{name}.log",
    priority: priority_of("rankings")
    retries: RETRIES
    resources:
        **resources_of("rankings"),
    params:
        job=job_command,
    shell:
        "{params.job} rank_features {input.plan:q} {output:q} --left {resources.attempts_left} 2> {log:q}"


rule cross_validate:
    """Train and test one cell on every fold. A model's failure is recorded in the output."""
    input:
        inputs_of("cells"),
        plan=ancient(PLAN),
    output:
        "results/{dataset}/cells/{name}.parquet",
    log:
        "results/{dataset}/logs/cells/{name}.log",
    priority: priority_of("cells")
    retries: RETRIES
    group:
        group_of("cells")
    resources:
        **resources_of("cells"),
    params:
        job=job_command,
    shell:
        "{params.job} cross_validate {input.plan:q} {output:q} --left {resources.attempts_left} 2> {log:q}"


rule analyse:
    """Run one analysis."""
    input:
        inputs_of("analyses"),
        plan=ancient(PLAN),
    output:
        "results/{dataset}/analyses/{name}.parquet",
    log:
        "results/{dataset}/logs/analyses/{name}.log",
    priority: priority_of("analyses")
    retries: RETRIES
    group:
        group_of("analyses")
    resources:
        **resources_of("analyses"),
    params:
        job=job_command,
    shell:
        "{params.job} analyse {input.plan:q} {output:q} --left {resources.attempts_left} 2> {log:q}"
