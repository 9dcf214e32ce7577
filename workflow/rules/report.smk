rule report:
    """Write one dataset's page, with its figures and tables beside it."""
    input:
        rules.summarise.output.run,
    output:
        "reports/{dataset}.html",
    log:
        "results/{dataset}/logs/report.log",
    retries: RETRIES
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **SESSION.resources(),
    params:
        key=SESSION.plan.stage_code["report"],
    shell:
        "drivebench_job report {output:q} 2> {log:q}"


rule index:
    """Write the page that compares the datasets."""
    input:
        expand(rules.summarise.output.run, dataset=SESSION.studies),
    output:
        "reports/index.html",
    log:
        "results/.logs/index.log",
    retries: RETRIES
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **SESSION.resources(),
    params:
        key=SESSION.plan.stage_code["report"],
    shell:
        "drivebench_job index {output:q} 2> {log:q}"
