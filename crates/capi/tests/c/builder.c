/* The builder. The first function is the sample in docs/builder.md. */
#include "check.h"

/* The dot product of `rounds` times `width` elements of any type. */
oribi_routine *dot(oribi_elem elem, size_t rounds, size_t width) {
    oribi_builder *b = oribi_builder_new(NULL);
    oribi_place x = oribi_build_input(b, elem, rounds * width);
    oribi_place y = oribi_build_input(b, elem, rounds * width);
    oribi_place result = oribi_build_output(b, elem, 1);
    oribi_vector sums = oribi_build_splat(b, oribi_build_number(b, elem, 0), width);

    oribi_index i = oribi_build_loop(b, oribi_build_fixed_index(b, 0), oribi_build_fixed_index(b, rounds), 1, &sums);
    oribi_vector xs = oribi_build_load(b, oribi_build_advance(b, x, i, width), width);
    oribi_vector ys = oribi_build_load(b, oribi_build_advance(b, y, i, width), width);
    sums = oribi_build_fma(b, xs, ys, sums);
    oribi_build_end_loop(b, 1, &sums);

    oribi_build_store(b, result, oribi_build_sum(b, sums));
    return oribi_builder_finish(b); /* NULL if any step was wrong */
}

static void one_compilette_serves_two_types(void) {
    float x[] = {1, 2, 3, 4, 5, 6}, real = 0;
    int64_t n[] = {1, 2, 3, 4, 5, 1 << 30}, whole = 0;
    oribi_routine *of_floats = dot(ORIBI_F32, 2, 3), *of_integers = dot(ORIBI_I64, 3, 2);
    CHECK(oribi_routine_run(of_floats, 3, (void *[]){x, x, &real}) == 0 && real == 91);
    CHECK(oribi_routine_run(of_integers, 3, (void *[]){n, n, &whole}) == 0 && whole == 55 + (1LL << 60));
    CHECK(oribi_routine_run(of_floats, 2, (void *[]){x, x}) != 0 && strstr(oribi_error(), "3 arrays"));
    CHECK(SAME(oribi_routine_fallback(of_floats), ""));
    oribi_routine_free(of_floats);
    oribi_routine_free(of_integers);
}

static void every_step_takes_its_arguments_in_order(void) {
    oribi_builder *b = oribi_builder_new("");
    CHECK(oribi_build_parts(b, ORIBI_F64, 2 * oribi_build_lanes(b, ORIBI_F64)) == 2);
    CHECK(oribi_build_registers(b) >= 16);
    oribi_build_keep_order(b);
    oribi_place in = oribi_build_input(b, ORIBI_F64, 4), out = oribi_build_output(b, ORIBI_F64, 24);
    oribi_vector x = oribi_build_load_strided(b, in, 2, 2); /* 9, -4 */
    oribi_vector y = oribi_build_gather(b, in, oribi_build_constants(b, ORIBI_I32, (int32_t[]){3, 1}, 2)); /* 2, 1 */
    oribi_vector both[] = {x, y}, first = oribi_build_slice(b, x, 0, 1);
    oribi_complex p = {first, first}, q = {oribi_build_least(b, x), oribi_build_greatest(b, y)};
    oribi_build_butterfly(b, &p, &q, (oribi_complex){oribi_build_number(b, ORIBI_F64, 0), oribi_build_number(b, ORIBI_F64, 1)});
    oribi_vector results[] = {
        oribi_build_sub(b, x, y), oribi_build_div(b, x, y), oribi_build_min(b, x, oribi_build_neg(b, y)),
        oribi_build_max(b, oribi_build_add(b, x, y), oribi_build_mul(b, x, y)), oribi_build_sqrt(b, oribi_build_abs(b, x)),
        oribi_build_product(b, x), oribi_build_sad(b, x, y), oribi_build_mma(b, 1, 1, 2, x, y, first),
        oribi_build_shuffle(b, 2, both, 1, (size_t[]){3}), p.re, p.im, q.re, q.im,
    };
    oribi_build_store(b, out, oribi_build_concat(b, sizeof results / sizeof *results, results));
    out.offset += 18;
    oribi_build_store_strided(b, out, x, 2);
    oribi_vector one = oribi_build_number(b, ORIBI_I64, 1);
    out = oribi_build_advance(b, out, oribi_build_index(b, one, 1), 3);
    oribi_build_scatter(b, out, oribi_build_constants(b, ORIBI_I64, (int64_t[]){2, 0}, 2), y);

    oribi_routine *routine = oribi_builder_finish(b);
    double input[] = {9, 1, -4, 2}, output[24] = {0};
    const double expected[24] = {7, -5, 4.5, -4, -2, -4, 18, -3, 3, 2, -36, 12, 23, 1, 7, 5, 11, 13, 9, 0, -4, 1, 0, 2};
    CHECK(oribi_routine_run(routine, 2, (void *[]){input, output}) == 0);
    CHECK(memcmp(output, expected, sizeof expected) == 0);
    oribi_routine_free(routine);
}

static void refused(oribi_builder *b, const char *cause) {
    CHECK(!oribi_builder_finish(b) && strstr(oribi_error(), cause));
}

static void misuse_is_an_error(void) {
    oribi_builder *b = oribi_builder_new(NULL), *other = oribi_builder_new(NULL);
    oribi_vector foreign = oribi_build_number(other, ORIBI_F64, 1);
    oribi_build_neg(b, foreign);
    refused(b, "step 1 of the compilette, `neg`: a vector does not come from this builder");
    foreign.handle += 7;
    oribi_build_neg(other, foreign);
    refused(other, "does not come from this builder");

    oribi_build_input(b = oribi_builder_new(NULL), 17, 1);
    refused(b, "17 is no type of element");
    oribi_build_concat(b = oribi_builder_new(NULL), 2, NULL);
    refused(b, "is NULL");
    oribi_build_end_loop(b = oribi_builder_new(NULL), 0, NULL);
    refused(b, "no loop is open");
    oribi_index two = oribi_build_fixed_index(b = oribi_builder_new(NULL), 2);
    oribi_build_loop(b, two, two, 0, NULL);
    refused(b, "a loop has not been ended");

    CHECK(!oribi_builder_new("isa=z80") && strstr(oribi_error(), "z80"));
    oribi_build_keep_order(NULL);
    refused(NULL, "the builder is NULL");
    CHECK(oribi_routine_run(NULL, 0, NULL) != 0);
    oribi_builder_free(oribi_builder_new(NULL));
}

static void code_is_emitted_for_another_target(void) {
    oribi_image *image = oribi_builder_emit(oribi_builder_new("isa=neon"));
    CHECK(image && image->entry < image->size);
    CHECK(memcmp(image->bytes + image->size - 4, "\xc0\x03\x5f\xd6", 4) == 0); /* ret */
    oribi_image_free(image);
}

int main(void) {
    one_compilette_serves_two_types();
    every_step_takes_its_arguments_in_order();
    misuse_is_an_error();
    code_is_emitted_for_another_target();
    return 0;
}
