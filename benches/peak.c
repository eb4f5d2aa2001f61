// Prints how many 8-bit products a second one core can sum, with everything in registers.
// Compile it with -O2 -march=native. It prints 0 if the processor has no instruction for that.

#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <time.h>

#if defined(__AVX512VNNI__)
#define BYTES 64
#define DOT(sum, x) __asm__ volatile("vpdpbusd %1, %1, %0" : "+v"(sum) : "v"(x))
#elif defined(__AVXVNNI__)
#define BYTES 32
#define DOT(sum, x) __asm__ volatile("%{vex%} vpdpbusd %1, %1, %0" : "+x"(sum) : "x"(x))
#elif defined(__ARM_FEATURE_DOTPROD)
#define BYTES 16
#define DOT(sum, x) __asm__ volatile("sdot %0.4s, %1.16b, %1.16b" : "+w"(sum) : "w"(x))
#endif

enum { SUMS = 14, STEPS = 100000, TRIALS = 1000 };

int main(void) {
    double best = 0;
#ifdef BYTES
    typedef int vector __attribute__((vector_size(BYTES)));
    vector sums[SUMS] = {{0}}, x = {1, 2, 3, 4};
    for (int trial = 0; trial < TRIALS; trial++) {
        struct timespec start, end;
        clock_gettime(CLOCK_MONOTONIC, &start);
        for (int step = 0; step < STEPS; step++) {
#pragma GCC unroll 14
            for (int sum = 0; sum < SUMS; sum++) {
                DOT(sums[sum], x);
            }
        }
        clock_gettime(CLOCK_MONOTONIC, &end);
        double seconds = end.tv_sec - start.tv_sec + 1e-9 * (end.tv_nsec - start.tv_nsec);
        double rate = (double)BYTES * SUMS * STEPS / seconds;
        best = rate > best ? rate : best;
    }
#endif
    printf("%g\n", best);
    return 0;
}
