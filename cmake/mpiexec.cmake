# Writes plesio_mpiexec, which the tests and the perf suite call with a number of ranks and a program.
# Open MPI 4 and 5 must be told that root may run it, and on more ranks than there are cores.
set(plesio_mpiexec ${PROJECT_BINARY_DIR}/plesio_mpiexec)
list(JOIN MPIEXEC_PREFLAGS " " flags)
file(GENERATE OUTPUT ${plesio_mpiexec} CONTENT
"#!/bin/sh
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMP_NUM_THREADS=1 OMP_PROC_BIND=false
exec '${MPIEXEC_EXECUTABLE}' ${flags} ${MPIEXEC_NUMPROC_FLAG} \"$@\"
" FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
