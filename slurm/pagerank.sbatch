#!/bin/bash
# Runs PageRank across time limits: five minutes before one, the job saves and requeues itself.
#
#   sbatch --nodes 8 --ntasks-per-node 32 --time 60 pagerank.sbatch scores.tsv links/ --top 1000
#
# Checkpoints go beside the output. RANKFOLD_REQUEUES bounds the restarts (10).
#SBATCH --job-name=pagerank
#SBATCH --signal=USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
set -uo pipefail

if (($# < 2)) || [[ $1 == -* ]]; then
  echo "usage: sbatch [options] pagerank.sbatch OUTPUT INPUT... [pagerank's options]" >&2
  exit 2
fi
output=$1
shift

rankfold=${RANKFOLD:-rankfold}
# Slurm's plugin for this program's MPI, if the site has it and the user has chosen none.
plugin=${SLURM_MPI_TYPE:-$("$rankfold" --slurm-plugin || true)}
[[ -z $plugin || $(srun --mpi=list 2>&1) != *"$plugin"* ]] || export SLURM_MPI_TYPE=$plugin

trap : USR1 # meant for the ranks, should it reach this shell too
export TMPDIR=${SLURM_TMPDIR:-${TMPDIR:-/tmp}}
# The ranks must be the step's own tasks, since Slurm signals no process below those. And
# --kill-on-bad-exit could hide their 75 behind a task that it kills, so --wait ends a broken step.
srun --kill-on-bad-exit=0 --wait=30 ${SLURM_CPUS_PER_TASK:+"--cpus-per-task=$SLURM_CPUS_PER_TASK"} \
  "$rankfold" pagerank -o "$output" --checkpoint "${output%/}.checkpoint" "$@"
status=$?
((status == 75)) || exit "$status"

if ((${SLURM_RESTART_COUNT:-0} >= ${RANKFOLD_REQUEUES:-10})); then
  echo "pagerank.sbatch: no requeues are left; submit it again to carry on" >&2
  exit 75
fi
scontrol requeue "$SLURM_JOB_ID" || exit
sleep 600 # until Slurm ends this attempt, which must not look finished
exit 75
