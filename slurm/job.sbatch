#!/bin/bash
# Runs any Rankfold job, Streaming included. Give the site's settings to sbatch:
#
#   sbatch --nodes 4 --ntasks-per-node 32 --time 30 job.sbatch wordcount corpus/ -o counts.tsv
#
# With --checkpoint DIR, the job saves and requeues itself five minutes before each time limit.
# RANKFOLD_REQUEUES bounds the restarts (10). RANKFOLD names the program, which may be your own.
#SBATCH --job-name=rankfold
#SBATCH --signal=USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
set -uo pipefail
trap : USR1 # meant for the ranks, should it reach this shell too

if [[ " $* " != *" -o "* && " $* " != *" -output "* && " $* " != *" --output"[\ =]* ]]; then
  echo "job.sbatch: give an output path; results do not belong in Slurm's log" >&2
  exit 2
fi

rankfold=${RANKFOLD:-rankfold}
# Slurm's plugin for this program's MPI, if the site has it and the user has chosen none.
plugin=${SLURM_MPI_TYPE:-$("$rankfold" --slurm-plugin || true)}
[[ -z $plugin || $(srun --mpi=list 2>&1) != *"$plugin"* ]] || export SLURM_MPI_TYPE=$plugin

# Spills go to TMPDIR. The memory budget follows the allocation.
export TMPDIR=${SLURM_TMPDIR:-${TMPDIR:-/tmp}}

# --kill-on-bad-exit could hide the ranks' 75 behind a task that it kills, so --wait ends a broken step.
step=(srun --kill-on-bad-exit)
[[ " $* " != *" --checkpoint"[\ =]* ]] || step=(srun --kill-on-bad-exit=0 --wait=30)
step+=(${SLURM_CPUS_PER_TASK:+"--cpus-per-task=$SLURM_CPUS_PER_TASK"})
# An early signal must wait until the program has loaded. env replaces itself, so the ranks are still
# the step's own tasks: under proctrack/cgroup, Slurm signals no process below those.
! env --block-signal=USR1 true 2>/dev/null || step+=(env --block-signal=USR1)
"${step[@]}" "$rankfold" "$@"
status=$?

if ((status == 128 + $(kill -l USR1))); then
  echo "job.sbatch: SIGUSR1 came before the job had started; the time limit must be well above its margin" >&2
fi
((status == 75)) || exit "$status"

if ((${SLURM_RESTART_COUNT:-0} >= ${RANKFOLD_REQUEUES:-10})); then
  echo "job.sbatch: no requeues are left; submit it again to carry on" >&2
  exit 75
fi
scontrol requeue "$SLURM_JOB_ID" || exit
sleep 600 # until Slurm ends this attempt, which must not look finished
exit 75
