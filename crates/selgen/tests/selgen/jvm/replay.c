/* Repeats on the compiled methods the calls that Cases.java printed, and counts those that agree. */
#include <dlfcn.h>
#include <math.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static jmp_buf thrown;
static char symbol[99] = "java_";
static int calls;

static __attribute__((used)) void unwind(void) { longjmp(thrown, 1); }
/* The methods leave r2 alone, so their jump may go to the local entry. */
__asm__(".globl java_throw\n.hidden java_throw\njava_throw: b unwind");

static void require(int holds) {
    if (!holds) printf("%s disagrees in line %d\n", symbol, calls + 1), exit(1);
}

static size_t size_of(char type) {
    return type == 'B' ? 1 : strchr("CS", type) ? 2 : strchr("IF", type) ? 4 : 8;
}

static char next_type(void) {
    char type;
    require(scanf(" %c", &type) == 1);
    return type;
}

static int64_t next_number(void) {
    long number;
    require(scanf("%ld", &number) == 1);
    return number;
}

static int64_t read_value(char type) {
    if (type != '[') return type == 'N' ? 0 : next_number();
    size_t size = size_of(next_type());
    int32_t length = next_number();
    char *array = calloc(1 + length, 8);
    memcpy(array, &length, 4);
    for (int i = 0; i < length; i++) memcpy(array + 8 + size * i, &(int64_t){read_value(next_type())}, size);
    return (int64_t)array;
}

static int is_nan(char type, const void *bits) {
    union { float single; double wide; } value;
    memcpy(&value, bits, size_of(type));
    return type == 'F' ? isnan(value.single) : type == 'D' && isnan(value.wide);
}

static void compare_value(char type, const void *found) {
    if (type == '[') {
        const char *array = *(char *const *)found;
        size_t size = size_of(next_type());
        for (int i = 0, length = next_number(); i < length; i++) compare_value(next_type(), array + 8 + size * i);
    } else {
        int64_t wanted = read_value(type);
        require(!memcmp(&wanted, found, size_of(type)) || (is_nan(type, &wanted) && is_nan(type, found)));
    }
}

int main(void) {
    static int64_t frame[512], arrays[9], result;
    static int count, array_count;
    for (; scanf("%90s %d", symbol + 5, &count) == 2; calls++) {
        memset(frame, 0xa5, sizeof frame);
        array_count = 0;
        for (int i = 0, slot = 0; i < count; i++) {
            char type = next_type();
            int64_t value = read_value(type);
            memcpy(frame + slot, &value, size_of(type));
            slot += strchr("JD", type) ? 2 : 1;
            if (strchr("[N", type)) arrays[array_count++] = value;
        }
        int64_t (*method)(int64_t *) = dlsym(RTLD_DEFAULT, symbol);
        if (setjmp(thrown)) {
            require(next_type() == 'T');
        } else {
            result = method(frame);
            compare_value(next_type(), &result);
        }
        for (int i = 0; i < array_count; i++) compare_value(next_type(), arrays + i);
    }
    printf("%d calls agree\n", calls);
    return 0;
}
