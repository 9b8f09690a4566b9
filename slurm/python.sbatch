#!/bin/bash
# Runs a Python script that uses Rankfold. Give the site's settings to sbatch:
#
#   sbatch --nodes 4 --ntasks-per-node 32 --time 30 python.sbatch words.py corpus/
#
# The script runs once, and not under srun: it starts a rank for each task itself.
#SBATCH --job-name=rankfold
export TMPDIR=${SLURM_TMPDIR:-${TMPDIR:-/tmp}} # for spills
exec python3 "$@"
