# Validates the config and plans the jobs, before any of them starts.
from drivebench.plan.session import RETRIES, Session, refusing

with refusing():
    SESSION = Session(config, project=Path(workflow.basedir))
SESSION.forget_lost_store()

JOB = SESSION.command
# Jobs run in Snakemake's own environment, whose versions are in their fingerprints.
ENVIRONMENT = "../../environment.yml"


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
