#!/usr/bin/env bash
# Runs `table`, `sweep` or `experiment` as a Slurm job array, one shard a task:
#
#   sbatch --gpus=1 examples/shards.sbatch table --out results --seed 1
#   cipherlens table --out results --merge 8
#
# For another count, give both: SHARDS=20 sbatch --array=1-20 ...
# To repeat the shards that a merge names: sbatch --array=2,5 ...
#
#SBATCH --job-name=cipherlens
#SBATCH --array=1-8
#SBATCH --cpus-per-task=2
#SBATCH --requeue
exec cipherlens "$@" --shard "$SLURM_ARRAY_TASK_ID/${SHARDS:-8}"
