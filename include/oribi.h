/* Oribi's C interface. Generated from crates/capi: UPDATE=1 cargo test -p oribi-capi header
 *
 * A call that fails returns NULL or a value other than 0, and oribi_error then says why.
 * Strings are UTF-8. Those that belong to a kernel are valid until oribi_free. */

#ifndef ORIBI_H
#define ORIBI_H

#include <stddef.h>

/**
 * The type of an array of doubles.
 */
#define ORIBI_DOUBLE 0

/**
 * The type of an array of floats, which are converted on the way in and out.
 */
#define ORIBI_FLOAT 1

/**
 * What a call returns if some points met a fault, such as an index out of range. Their outputs are NaN, and
 * all other points have their results.
 */
#define ORIBI_FAULT 2

/**
 * A compiled function. It is immutable, and any number of threads may use it at once.
 */
typedef struct oribi_kernel oribi_kernel;

/**
 * A host's function of one point. `args` holds its arguments in declared order.
 */
typedef double (*oribi_function)(void *user, const double *args);

/**
 * Frees the `user` of a host's function.
 */
typedef void (*oribi_release)(void *user);

/**
 * A host's function of n points, at least one. Argument k of point i is `args[k * n + i]`.
 * It fills the n results and returns NULL, or returns a reason, which is copied and ends the call.
 */
typedef const char *(*oribi_batch_function)(void *user,
                                            size_t n,
                                            const double *args,
                                            double *results);

/**
 * The values of one parameter. They need not be aligned.
 */
typedef struct oribi_input {
  /**
   * The first point's value.
   */
  const void *data;
  /**
   * The bytes from one point's value to the next. It may be negative, or 0 to repeat one value.
   */
  ptrdiff_t stride;
  /**
   * ORIBI_DOUBLE or ORIBI_FLOAT.
   */
  int type;
} oribi_input;

/**
 * Room for the values of one output, described as in oribi_input.
 */
typedef struct oribi_output {
  void *data;
  ptrdiff_t stride;
  int type;
} oribi_output;

/**
 * A function pointer, to be cast to its real type.
 */
typedef void (*oribi_fn)(void);

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * A new kernel, in which a `param` has this value. Like every oribi_bind function, it compiles nothing
 * and leaves `kernel` as it is. The two share their code, and each needs its own oribi_free.
 */
struct oribi_kernel *oribi_bind_param(const struct oribi_kernel *kernel,
                                      const char *name,
                                      double value);

/**
 * A new kernel with an array in row-major order, whose `rank` lengths are in `shape`. The values are not
 * copied: they must outlast the calls, and may change between them.
 */
struct oribi_kernel *oribi_bind_array(const struct oribi_kernel *kernel,
                                      const char *name,
                                      const double *values,
                                      size_t rank,
                                      const size_t *shape);

/**
 * A new kernel with a function of `arity` arguments for an `extern`. It is called for just the points that
 * reach it, from every thread that runs the kernel, and must return normally. Unless `release` is NULL, it
 * gets `user` once: when the last kernel with the function is freed, or at once if binding fails.
 */
struct oribi_kernel *oribi_bind_function(const struct oribi_kernel *kernel,
                                         const char *name,
                                         size_t arity,
                                         oribi_function function,
                                         void *user,
                                         oribi_release release);

/**
 * As oribi_bind_function, for a function that takes a few points at a time, and that can fail.
 */
struct oribi_kernel *oribi_bind_batch_function(const struct oribi_kernel *kernel,
                                               const char *name,
                                               size_t arity,
                                               oribi_batch_function function,
                                               void *user,
                                               oribi_release release);

/**
 * Compiles a new kernel, in which `param`s and arrays are fixed to their present values. `names` is a
 * list such as "taps,order", or NULL for all that have a value. Fixed arrays are copied.
 */
struct oribi_kernel *oribi_specialise(const struct oribi_kernel *kernel,
                                      const char *names);

/**
 * Compiles a new kernel without this input, which is fixed to `value`.
 */
struct oribi_kernel *oribi_specialise_input(const struct oribi_kernel *kernel,
                                            const char *name,
                                            double value);

/**
 * This thread's last error, with its marked source line if it has one; empty if there was none.
 * The text is valid until the thread's next failure.
 */
const char *oribi_error(void);

/**
 * The point, counted from 0, at which this thread's last error arose; -1 if its cause lay with none.
 */
ptrdiff_t oribi_error_point(void);

/**
 * Evaluates n points. There is one array of n values for each parameter and each output, in declared
 * order. Outputs may overlap inputs. The call never traps, and leaves the floating-point state as it was.
 */
int oribi_eval(const struct oribi_kernel *kernel,
               size_t n,
               const double *const *inputs,
               double *const *outputs);

/**
 * As oribi_eval, for arrays of any layout. A field of an array of structs is
 * `{&nodes[0].x, sizeof nodes[0], ORIBI_DOUBLE}`.
 */
int oribi_eval_strided(const struct oribi_kernel *kernel,
                       size_t n,
                       const struct oribi_input *inputs,
                       const struct oribi_output *outputs);

/**
 * A kernel with one output, as a plain function: cast it to `double (*)(double, double)`, with a double
 * for each parameter. It is valid until oribi_free, and runs in the caller's floating-point state.
 * A call that fails returns NaN and sets oribi_error.
 */
oribi_fn oribi_scalar(const struct oribi_kernel *kernel);

/**
 * Compiles a new kernel with a grid in memory, and keeps whatever else is bound. Along argument k there
 * are `shape[k]` nodes, at the coordinates `axes[k]`, and `strides[k]` bytes apart; NULL `strides` are those of
 * row-major order. `type` is ORIBI_DOUBLE or ORIBI_FLOAT. The values are read as points come near them, so they
 * must stay as they are until the last kernel with the grid is freed. The other arrays are copied.
 */
struct oribi_kernel *oribi_bind_grid(const struct oribi_kernel *kernel,
                                     const char *name,
                                     size_t rank,
                                     const size_t *shape,
                                     const double *const *axes,
                                     const void *values,
                                     int type,
                                     const ptrdiff_t *strides);

/**
 * The bytes that have been read so far from the files of the kernel's grids.
 */
unsigned long long oribi_grid_bytes(const struct oribi_kernel *kernel);

/**
 * The number of reads that brought those bytes.
 */
unsigned long long oribi_grid_reads(const struct oribi_kernel *kernel);

/**
 * Compiles a function of a text. `function` may be NULL or empty where there is only one.
 * `options` is a text such as "isa=avx2,math=fast", or NULL; ORIBI_OPTIONS gives those it leaves out.
 */
struct oribi_kernel *oribi_compile(const char *source,
                                   const char *function,
                                   const char *options);

/**
 * As oribi_compile, for the text of a file. One that ends in .yaml or .yml is an easi model.
 */
struct oribi_kernel *oribi_load(const char *path, const char *function, const char *options);

/**
 * Frees a kernel, with its code and strings. NULL is ignored.
 */
void oribi_free(struct oribi_kernel *kernel);

/**
 * The function's name.
 */
const char *oribi_name(const struct oribi_kernel *kernel);

/**
 * How many parameters the function has. This and the other counts are 0 for NULL.
 */
size_t oribi_input_count(const struct oribi_kernel *kernel);

/**
 * The name of a parameter, counted from 0.
 */
const char *oribi_input_name(const struct oribi_kernel *kernel, size_t index);

/**
 * How many outputs the kernel has.
 */
size_t oribi_output_count(const struct oribi_kernel *kernel);

/**
 * The name of an output, counted from 0. An unnamed output has the function's name.
 */
const char *oribi_output_name(const struct oribi_kernel *kernel, size_t index);

/**
 * How many `param`s, `extern`s and grids the function mentions, apart from those that are fixed.
 */
size_t oribi_declaration_count(const struct oribi_kernel *kernel);

/**
 * The name of one of them, counted from 0.
 */
const char *oribi_declaration_name(const struct oribi_kernel *kernel, size_t index);

/**
 * How many warnings the source gave. Those that points raise in an easi model join the end.
 */
size_t oribi_warning_count(const struct oribi_kernel *kernel);

/**
 * A warning, counted from 0, with its marked source line.
 */
const char *oribi_warning(const struct oribi_kernel *kernel, size_t index);

/**
 * The target that runs the kernel, such as "avx512" or "interp".
 */
const char *oribi_isa(const struct oribi_kernel *kernel);

/**
 * Why the interpreter runs the kernel, if that was not asked for; otherwise empty.
 */
const char *oribi_fallback(const struct oribi_kernel *kernel);

/**
 * The library's version, such as "0.1.0".
 */
const char *oribi_version(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* ORIBI_H */
