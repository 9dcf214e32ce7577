rule report:
    """Write one dataset's page, with its figures and tables beside it."""
    input:
        rules.summarise.output.run,
    output:
        page=report("reports/{dataset}.html", category="{dataset}"),
        # Snakemake empties a folder that it owns, and users keep files of their own beside the page.
        figures=report(
            directory("results/{dataset}/figures"),
            patterns=["{figure}.svg"],
            category="{dataset}",
            subcategory="Figures",
        ),
    log:
        "results/{dataset}/logs/report.log",
    retries: RETRIES
    resources:
        **resources_of_table(),
    params:
        job=job_command,
        code=SESSION.report_key,
    shell:
        "{params.job} report {input:q} {output.page:q} 2> {log:q}"


rule index:
    """Write the page that compares the datasets, and names any that could not be read."""
    input:
        expand(PLAN, dataset=SESSION.datasets),
        of_readable_datasets(rules.summarise.output.run),
        settings=settings_file,
    output:
        "reports/index.html",
    log:
        "results/.logs/index.log",
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        job=job_command,
        code=SESSION.report_key,
    shell:
        "{params.job} index {input.settings:q} {output:q} 2> {log:q}"
