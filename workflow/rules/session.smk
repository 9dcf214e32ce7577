# Validates the config and plans the jobs, before any of them starts.
from drivebench.plan.session import RETRIES
from drivebench.plan.session import Session
from drivebench.plan.session import refusing

with refusing():
    SESSION = Session(config, project=Path(workflow.basedir))
if workflow.output_settings.dryrun:
    SESSION.announce()
elif workflow.is_main_process:
    with refusing():
        SESSION.forget_outdated()

# The command names the plan's file. In `params`, every new plan would rerun every job.
shell.prefix('set -euo pipefail; drivebench_job() {{ {SESSION.command} "$@"; }}; ')

# A job's file name holds the fingerprint of its inputs, so rules mark those as `ancient`: their
# time stamps mean nothing.

# Inside a cluster job, another attempt would get no more memory.
RETRIES = RETRIES if workflow.is_main_process else 0
# No rule gets an environment of its own, even with --sdm conda. Jobs run in Snakemake's, which
# environment.yml describes and whose versions are in their fingerprints.
ENVIRONMENT = lambda wildcards: None


wildcard_constraints:
    dataset="|".join(map(re.escape, SESSION.studies)),
    name="[^/]+",


onstart:
    with refusing():
        SESSION.start()


onsuccess:
    SESSION.finish()


onerror:
    with refusing():
        SESSION.fail()
