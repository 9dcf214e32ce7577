# Snakemake's own lock outlives `kill -9`. The workflow takes one that ends with its process.
nolock: true
rerun-incomplete: true
# Jobs have one thread and a priority each, which leaves the solver nothing to optimise.
scheduler: greedy
