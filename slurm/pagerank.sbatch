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

trap : USR1 # meant for the ranks, should it reach this shell too
export TMPDIR=${SLURM_TMPDIR:-${TMPDIR:-/tmp}}
# With --kill-on-bad-exit, a task that Slurm kills could hide the others' 75. So a task that has
# saved leaves a mark and exits 0.
saved=${output%/}.checkpoint/stopped-$SLURM_JOB_ID
rm -f "$saved"
# shellcheck disable=SC2016
task='trap : USR1; "${@:2}"; status=$?; ((status == 75)) || exit "$status"; touch "$1"'
srun --mpi=pmix --kill-on-bad-exit ${SLURM_CPUS_PER_TASK:+"--cpus-per-task=$SLURM_CPUS_PER_TASK"} \
  bash -c "$task" task "$saved" \
  "${RANKFOLD:-rankfold}" pagerank -o "$output" --checkpoint "${output%/}.checkpoint" "$@" || exit

[[ -e $saved ]] || exit 0
rm -f "$saved"
if ((${SLURM_RESTART_COUNT:-0} >= ${RANKFOLD_REQUEUES:-10})); then
  echo "pagerank.sbatch: no requeues are left; submit it again to carry on" >&2
  exit 75
fi
scontrol requeue "$SLURM_JOB_ID" || exit
sleep 600 # until Slurm ends this attempt, which must not look finished
exit 75
