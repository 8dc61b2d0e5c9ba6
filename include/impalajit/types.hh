/* Part of Oribi's drop-in for ImpalaJIT. */
#ifndef ORIBI_IMPALAJIT_TYPES_HH
#define ORIBI_IMPALAJIT_TYPES_HH

/* A compiled function. Every argument must be a double: write 2.0, not 2. */
#if defined(__cplusplus) || (defined(__STDC_VERSION__) && __STDC_VERSION__ >= 202311L)
typedef double (*dasm_gen_func)(...);
#else
typedef double (*dasm_gen_func)();
#endif

#endif
