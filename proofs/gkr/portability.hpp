#pragma once

#include "math/portability.hpp"

#ifdef __CUDACC__
/// Before a template that calls a machine, which may be the host's or the card's.
#define PM_EITHER_SIDE _Pragma("nv_exec_check_disable")
/// Long, and not the most of any common step: a kernel calls it, and compiles sooner.
#define PM_CALLED_ON_CARD __host__ __device__ __noinline__
#else
#define PM_EITHER_SIDE
#define PM_CALLED_ON_CARD PM_INLINE
#endif

#ifdef __CUDA_ARCH__
#define PM_NO_UNROLL _Pragma("unroll 1")
#else
#define PM_NO_UNROLL
#endif
