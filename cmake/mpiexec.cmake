# Sets plesio_mpiexec, to which the tests and the perf suite append a number of ranks and a program.
# Open MPI 4 and 5 must be told that root may run it, and on more ranks than there are cores.
set(plesio_mpiexec env OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    OMP_NUM_THREADS=1 OMP_PROC_BIND=false
    ${MPIEXEC_EXECUTABLE} ${MPIEXEC_PREFLAGS} ${MPIEXEC_NUMPROC_FLAG})
list(JOIN plesio_mpiexec " " plesio_mpiexec_line)
