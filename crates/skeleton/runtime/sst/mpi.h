/* SST/macro's MPI and compute calls, without the rewritten system headers that its compilers add. */
#include <sstmac/common/sstmac_config.h>
#include <sumi-mpi/mpi_wrapper.h>

#ifdef __cplusplus
extern "C"
#endif
void sstmac_compute(double seconds);

/* A receive from MPI_PROC_NULL writes its status even where that is to be ignored. */
static MPI_Status oribi_ignored_status __attribute__((unused));
#undef MPI_STATUS_IGNORE
#define MPI_STATUS_IGNORE (&oribi_ignored_status)
