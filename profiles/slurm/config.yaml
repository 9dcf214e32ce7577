# snakemake --profile profiles/slurm. docs/cluster.md says what to set for your site.
executor: slurm
jobs: 100
# The most CPUs that one group of small jobs asks for. Its jobs take turns on them.
cores: 2
group-components:
  small: 8
# Memory and run time come from the rules. No job needs scratch space.
default-resources:
  disk_mb: 0
latency-wait: 60
# Unlike `sbatch --wrap`, a script is not expanded by a second shell.
slurm-pass-command-as-script: true
