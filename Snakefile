# The case study. A file given with --configfile is laid over config/config.yaml.
configfile: Path(str(workflow.current_basedir), "config", "config.yaml")


include: "workflow/Snakefile"


rule default:
    default_target: True
    input:
        rules.all.input,
    message:
        "The study is complete."
