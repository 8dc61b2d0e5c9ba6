/* Runs routines that another processor generated. Each request on standard input is an image, its
   entry, a number of arrays and the arrays. The answer is the routine's result and the arrays again.
   Every block of bytes follows its size, and ends at a guard page while the routine runs. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { BLOCKS = 8, ROOM = 1 << 20 };

static size_t number(void) {
    size_t number;
    if (fread(&number, sizeof number, 1, stdin) != 1) exit(0);
    return number;
}

static void receive(char *bytes, size_t size) {
    if (size > ROOM || fread(bytes, 1, size, stdin) != size) abort();
}

static char *guarded(void) {
    size_t page = sysconf(_SC_PAGESIZE);
    char *start = mmap(NULL, ROOM + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED || mprotect(start + ROOM, page, PROT_NONE)) abort();
    return start;
}

int main(void) {
    char *image = guarded(), *rooms[BLOCKS];
    for (int i = 0; i < BLOCKS; i++) rooms[i] = guarded();
    for (;;) {
        size_t size = number(), sizes[BLOCKS];
        if (mprotect(image, size, PROT_READ | PROT_WRITE)) abort();
        receive(image, size);
        if (mprotect(image, size, PROT_READ | PROT_EXEC)) abort();
        __builtin___clear_cache(image, image + size);
        size_t (*routine)(char **) = (size_t (*)(char **))(image + number());

        char *arrays[BLOCKS];
        size_t count = number();
        for (size_t i = 0; i < count; i++) {
            sizes[i] = number();
            arrays[i] = rooms[i] + ROOM - sizes[i];
            receive(arrays[i], sizes[i]);
        }
        size_t result = routine(arrays);
        fwrite(&result, sizeof result, 1, stdout);
        for (size_t i = 0; i < count; i++) fwrite(arrays[i], 1, sizes[i], stdout);
        fflush(stdout);
    }
}
