#!/bin/sh
# mpirun.sh RANKS PROGRAM...: runs Open MPI on this machine alone, even as root or with more ranks than cores.
export OMP_NUM_THREADS=1
ranks=$1
shift
exec "${MPIEXEC:-mpirun}" --allow-run-as-root --oversubscribe --host "localhost:$ranks" -np "$ranks" --bind-to none \
  --mca plm isolated --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1 "$@"
