/* SST/macro's MPI and compute calls, without the rewritten system headers that its compilers add. */
#include <sstmac/common/sstmac_config.h>
#include <sumi-mpi/mpi_wrapper.h>

#ifdef __cplusplus
extern "C"
#endif
void sstmac_compute(double seconds);
