#!/bin/sh
# Runs a script's sweeps as a Slurm job array, one shard a task:
#
#   sbatch --array=1-8 sweep.sbatch demand.game [gamesh flags]
#
# Set GAMESH if gamesh is not on the nodes' PATH. To repeat some tasks, say how
# many shards there are in all: SHARDS=8 sbatch --array=3,5 sweep.sbatch ...
#
#SBATCH --job-name=gamesh
#SBATCH --output=gamesh-%A-%a.log
set -eu

shard=${SLURM_ARRAY_TASK_ID:?submit this with sbatch --array=1-N}
if [ -z "${SHARDS:-}" ] && [ "$SLURM_ARRAY_TASK_MIN-$SLURM_ARRAY_TASK_MAX" != "1-$SLURM_ARRAY_TASK_COUNT" ]; then
	echo "the array is not 1-N: set SHARDS to the number of shards" >&2
	exit 2
fi

export GOMAXPROCS="${SLURM_CPUS_PER_TASK:-1}"
exec "${GAMESH:-gamesh}" --shard "$shard/${SHARDS:-$SLURM_ARRAY_TASK_COUNT}" "$@"
