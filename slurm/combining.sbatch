#!/bin/bash
# The combining study on the whole allocation.
#
#   sbatch --nodes 2 --ntasks-per-node 32 combining.sbatch study/ corpus.txt --sizes 1G,2G,4G
#SBATCH --job-name=rankfold-combining
set -euo pipefail

if (($# < 2)) || [[ $1 == -* ]]; then
  echo "usage: sbatch [options] combining.sbatch DIRECTORY CORPUS [the study's options]" >&2
  exit 2
fi

# Slurm's plugin for this program's MPI, if the site has it and the user has chosen none.
plugin=${SLURM_MPI_TYPE:-$(rankfold --slurm-plugin || true)}
[[ -z $plugin || $(srun --mpi=list 2>&1) != *"$plugin"* ]] || export SLURM_MPI_TYPE=$plugin

export TMPDIR=${SLURM_TMPDIR:-${TMPDIR:-/tmp}}
exec rankfold-combining -o "$1" --ranks "${SLURM_NTASKS:-$SLURM_JOB_NUM_NODES}" --launcher \
  "srun --kill-on-bad-exit ${SLURM_CPUS_PER_TASK:+--cpus-per-task=$SLURM_CPUS_PER_TASK}" "${@:2}"
