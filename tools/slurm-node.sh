#!/bin/sh
# A SLURM cluster of this one machine, on loopback, to try profiles/slurm.
#
#   tools/slurm-node.sh start DIR    then:  . DIR/env
#   tools/slurm-node.sh stop DIR
#
# It needs Debian's slurmctld, slurmd, slurm-client and munge, and keeps all its state in DIR.
set -eu
PATH="$PATH:/usr/sbin"

fail() {
    echo "$1" >&2
    exit 2
}

configure() {
    user=$(id -un)
    port=${SLURM_NODE_PORT:-16817}
    cat >"$SLURM_CONF" <<CONF
ClusterName=drivebench
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$user
SlurmdUser=$user
AuthInfo=socket=$dir/munge.socket
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool
SlurmctldPidFile=$dir/slurmctld.pid
SlurmdPidFile=$dir/slurmd.pid
SlurmctldLogFile=$dir/slurmctld.log
SlurmdLogFile=$dir/slurmd.log
MailProg=/bin/true
MinJobAge=86400
SchedulerParameters=batch_sched_delay=0
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
# No cgroups: a job's memory is polled, and the job is killed when it is over its request.
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherFrequency=1
JobAcctGatherParams=OverMemoryKill,UsePss
SlurmdParameters=config_overrides
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=$(getconf _NPROCESSORS_ONLN) \
RealMemory=$(awk '/^MemTotal/ { print int($2 / 1024) }' /proc/meminfo)
PartitionName=local Nodes=node Default=YES MaxTime=INFINITE State=UP
CONF
    # Snakemake drops SLURM_CONF from a job's environment before it calls srun.
    printf '#!/bin/sh\nSLURM_CONF=%s exec /usr/bin/srun "$@"\n' "$SLURM_CONF" >"$dir/bin/srun"
    chmod +x "$dir/bin/srun"
    printf 'export SLURM_CONF=%s PATH="%s:$PATH"\n' "$SLURM_CONF" "$dir/bin" >"$dir/env"
}

start() {
    for program in munged slurmctld slurmd sbatch; do
        command -v $program >/dev/null ||
            fail "No $program. Run: apt-get install slurmctld slurmd slurm-client munge"
    done
    ! running munged || fail "A node is already running in $dir."
    mkdir -p "$dir/bin" "$dir/state" "$dir/spool"
    configure
    trap stop EXIT
    mungekey --create --force --keyfile "$dir/munge.key"
    munged --force --socket "$dir/munge.socket" --key-file "$dir/munge.key" \
        --pid-file "$dir/munged.pid" --log-file "$dir/munged.log" --seed-file "$dir/munge.seed"
    slurmctld -c
    slurmd -N node
    for _ in $(seq 30); do
        if [ "$(sinfo --noheader --format %T 2>/dev/null)" = idle ]; then
            trap - EXIT
            echo "SLURM is running. To use it in this shell:  . $dir/env"
            return
        fi
        sleep 1
    done
    fail "SLURM did not start. Its logs are in $dir."
}

# A pid file can outlive its process, so the name must match too.
running() {
    [ -s "$dir/$1.pid" ] && grep -qs "^[0-9]* ($1) [^Z]" "/proc/$(cat "$dir/$1.pid" 2>/dev/null)/stat"
}

stop() {
    if running slurmctld && scancel --user "$(id -un)"; then
        for _ in $(seq 40); do
            [ -n "$(squeue --noheader)" ] || break
            sleep 1
        done
    fi
    for daemon in slurmd slurmctld munged; do
        ! running $daemon || kill "$(cat "$dir/$daemon.pid")"
        while running $daemon; do sleep 0.2; done
    done
}

case "$#:${1:-}" in
2:start | 2:stop) ;;
*) fail "Usage: $0 start|stop DIR" ;;
esac
dir=$(realpath --canonicalize-missing -- "$2")
case "$dir" in
*[!A-Za-z0-9/._-]*) fail "SLURM's config cannot hold this path. Use letters, digits and / . _ -" ;;
esac
export SLURM_CONF="$dir/slurm.conf"
"$1"
