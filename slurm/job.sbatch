#!/bin/bash
# Runs any Rankfold job, Streaming included. Give the site's settings to sbatch:
#
#   sbatch --nodes 4 --ntasks-per-node 32 --time 30 job.sbatch wordcount corpus/ -o counts.tsv
#
# RANKFOLD names the program, which may be a job of your own.
#SBATCH --job-name=rankfold
set -euo pipefail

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
exec srun --kill-on-bad-exit ${SLURM_CPUS_PER_TASK:+"--cpus-per-task=$SLURM_CPUS_PER_TASK"} "$rankfold" "$@"
