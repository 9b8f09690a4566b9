#!/bin/bash
# Runs one job on 1, 2, 4 and so on of the allocation's nodes, and checks that the outputs agree.
#
#   sbatch --nodes 16 --ntasks-per-node 32 scaling.sbatch sweep/ wordcount corpus/
#   rankfold-scaling sweep/*.json -o scaling.png
#SBATCH --job-name=rankfold-scaling
set -euo pipefail

if (($# < 2)) || [[ $1 == -* ]]; then
  echo "usage: sbatch [options] scaling.sbatch DIRECTORY JOB INPUT... [options]" >&2
  exit 2
fi
directory=$1
shift
mkdir -p "$directory"
output_option=-o
[[ $1 != streaming ]] || output_option=-output

rankfold=${RANKFOLD:-rankfold}
# Slurm's plugin for this program's MPI, if the site has it and the user has chosen none.
plugin=${SLURM_MPI_TYPE:-$("$rankfold" --slurm-plugin || true)}
[[ -z $plugin || $(srun --mpi=list 2>&1) != *"$plugin"* ]] || export SLURM_MPI_TYPE=$plugin

export TMPDIR=${SLURM_TMPDIR:-${TMPDIR:-/tmp}}
most=$SLURM_JOB_NUM_NODES
per_node=${SLURM_NTASKS_PER_NODE:-$((${SLURM_NTASKS:-$most} / most))}
for ((nodes = 1; ; nodes = 2 * nodes < most ? 2 * nodes : most)); do
  srun --kill-on-bad-exit ${SLURM_CPUS_PER_TASK:+"--cpus-per-task=$SLURM_CPUS_PER_TASK"} \
    --nodes="$nodes" --ntasks=$((nodes * per_node)) --ntasks-per-node="$per_node" \
    "$rankfold" "$@" "$output_option" "$directory/output-$nodes" \
    --report "$directory/nodes-$nodes.json"
  if ((nodes > 1)); then
    diff -rq "$directory/output-1" "$directory/output-$nodes"
    rm -r "$directory/output-$nodes"
  fi
  ((nodes < most)) || break
done
