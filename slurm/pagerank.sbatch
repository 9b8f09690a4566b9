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
trap : USR1

if (($# < 2)) || [[ $1 == -* ]]; then
  echo "usage: sbatch [options] pagerank.sbatch OUTPUT INPUT... [pagerank's options]" >&2
  exit 2
fi
output=$1
shift

# Slurm runs a copy of this file, so job.sbatch is beside the one that was submitted, or installed.
submitted=$(scontrol show job "$SLURM_JOB_ID" | sed -n 's/^ *Command=//p')
program=$(command -v "${RANKFOLD:-rankfold}")
for script in "${submitted%/*.sbatch*}/job.sbatch" "${program%/*}/../share/rankfold/slurm/job.sbatch"; do
  # shellcheck source=slurm/job.sbatch
  [[ ! -f $script ]] || source "$script" pagerank -o "$output" --checkpoint "${output%/}.checkpoint" "$@"
done
echo "pagerank.sbatch: keep job.sbatch beside this script" >&2
exit 2
