/* Runs instructions on the operands that arrive on standard input, and prints what they did.
   The generator defines the constants, and `routines`: one for each instruction. */
#include <fenv.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

extern void (*const routines[])(unsigned char *);

int main(void) {
    if (!(REQUIRES)) return UNSUPPORTED;
    unsigned char *memory = mmap((void *)MEMORY_START, MEMORY_BYTES, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    if (memory == MAP_FAILED || fread(memory, MEMORY_BYTES, 1, stdin) != 1) return 1;
    /* The routine, the size of its operands, and where it may store. */
    uint32_t head[3];
    while (fread(head, sizeof head, 1, stdin) == 1) {
        _Alignas(64) unsigned char slots[8 * SLOT] = {0}, saved[WINDOW];
        if (head[1] && fread(slots + SLOT, head[1], 1, stdin) != 1) return 1;
        memcpy(saved, memory + head[2], WINDOW);
        feclearexcept(FE_ALL_EXCEPT);
        routines[head[0]](slots);
        putchar(fetestexcept(FE_INVALID) != 0);
        fwrite(slots, SLOT, 1, stdout);
        if (head[2]) fwrite(memory + head[2], WINDOW, 1, stdout);
        memcpy(memory + head[2], saved, WINDOW);
    }
    return 0;
}
