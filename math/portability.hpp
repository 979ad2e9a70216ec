#pragma once

// The arithmetic is one source for g++ and nvcc. These macros are all that tells the two apart.

#ifdef __CUDACC__
#define PM_INLINE __host__ __device__ __forceinline__
#define PM_FUNCTION __host__ __device__ __forceinline__
#else
/// A few instructions: always inlined.
#define PM_INLINE __attribute__((always_inline)) inline
/// Larger: the host's compiler decides, while a kernel inlines it to keep its operands in registers.
#define PM_FUNCTION inline
#endif

#ifdef __CUDA_ARCH__
#define PM_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define PM_UNROLL
#else
#define PM_UNROLL _Pragma("GCC unroll 16")
#endif
