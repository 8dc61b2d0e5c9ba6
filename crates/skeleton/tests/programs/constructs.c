/* Each function sends a message whose tag comes by a path that a slicer could miss.
   Usage: constructs -s SEED -d SCRATCH_FOLDER */
#include <math.h>
#include <mpi.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int rank, ranks, seed;
static const char *scratch;
static double waste[64];

static void show(int tag) { MPI_Send(NULL, 0, MPI_DOUBLE, MPI_PROC_NULL, tag, MPI_COMM_WORLD); }

struct pair {
    int first, second;
};
struct node {
    struct node *next;
    int value;
    double weight;
};
struct outer {
    int count;
    struct pair inner;
};

static void pointers(void) {
    int a = 1, b = 2, *p = seed % 2 ? &a : &b, **pp = &p;
    **pp += seed;
    show(a * 100 + b);

    struct node *list = NULL;
    for (int i = 0; i < 3; i++) {
        struct node *head = malloc(sizeof *head);
        head->next = list;
        head->value = seed + i;
        head->weight = sin(i); /* goes */
        list = head;
    }
    show(list->next->value);

    struct pair x = {seed, 7}, y, z = {.second = seed + 3};
    y = x;
    show(y.first + z.second);
    memcpy(&y, &z, sizeof y);
    show(y.second);

    struct pair adjacent;
    adjacent.first = 0;
    adjacent.second = seed + 5;
    show((&adjacent.first)[1]);

    struct outer whole;
    whole.count = seed + 6;
    struct pair *part = &whole.inner;
    show(((struct outer *)((char *)part - offsetof(struct outer, inner)))->count);

    union {
        int number;
        unsigned char bytes[4];
    } pun;
    pun.number = 0;
    pun.bytes[0] = seed;
    show(pun.number & 0x7fff);

    int hidden = 0;
    uintptr_t address = (uintptr_t)&hidden;
    *(int *)address = seed + 8;
    show(hidden);

    int *grown = malloc(sizeof(int));
    grown[0] = seed + 9;
    grown = realloc(grown, 1000 * sizeof(int));
    show(grown[0]);
}

static int first_factor(int n) {
    for (int d = 2; d < n; d++)
        if (n % d == 0) return d;
    return n;
}

static void maybe_show(int n) {
    if (n % 3 == 0) return;
    waste[n % 64] = n; /* goes */
    show(n);
}

static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

static int next_ticket(void) {
    static int ticket = 40;
    return ticket++;
}

static void control(void) {
    int i, n = 0;
    for (i = 0; i < 64; i++) waste[i] = i * 0.5; /* goes */
    for (i = 0; i < 20; i++) {
        if (i == seed) continue;
        if (i > seed + 4) break;
        n += i;
    }
    show(n + i);
    show(first_factor(seed + 30) + fibonacci(seed));
    for (i = 0; i < 4; i++) maybe_show(seed + i);
    switch (seed % 3) {
    case 0: n = 5; /* falls through */
    case 1: n += 6; break;
    default: waste[0] = 1; n = 9;
    }
    show(n);
    n = 0;
again:
    n += 2;
    if (n < seed) goto again;
    if (seed % 2) goto over;
    n += 100;
over:
    waste[1] = n; /* goes */
    show(n);
    next_ticket();
    if (seed > 3 && next_ticket() > 0) waste[2] = 0;
    show(next_ticket());
    if (seed % 2)
        if (seed > 100) show(1);
        else waste[3] = 1;
    else show(2);
}

#define SWAP(a, b) do { int kept = a; a = b; b = kept; } while (0)
#define BOTH(x) x += 1; waste[4] += x
#define EACH(i, n) for (int i = 0; i < (n); i++)
#define CHECKED(call) if ((call) != MPI_SUCCESS) exit(3)

static void macros(void) {
    int a = seed, b = 1;
    SWAP(a, b);
    BOTH(b);
    EACH(k, 3) {
        a += k * b;
        waste[k] *= 2; /* goes */
    }
#pragma GCC ivdep
    for (int k = 0; k < 64; k++) { /* goes */
#define LATE 3
#if LATE > 2
        waste[k] += 1;
#endif
    }
    show(({ int twice = 2 * a; twice + LATE; }));
    CHECKED(MPI_Barrier(MPI_COMM_WORLD));
}

static int sum(int count, ...) {
    va_list list;
    int total = 0;
    va_start(list, count);
    while (count--) total += va_arg(list, int);
    va_end(list);
    return total;
}

static int descending(const void *a, const void *b) { return *(const int *)b - *(const int *)a; }
static int triple(int n) { return 3 * n; }

static void library(void) {
    int values[3] = {2, seed + 10, 5}, parsed;
    qsort(values, 3, sizeof *values, descending);
    show(values[0] + sum(2, seed, 4));
    static const struct {
        int (*apply)(int);
    } table[] = {{triple}, {abs}};
    show(table[seed % 2].apply(seed));
    srand(seed);
    waste[5] = rand();
    show(rand() % 1000 + (int)sqrt(seed * 10.0));
    char text[4096], *end;
    snprintf(text, sizeof text, "%d,%d", seed, seed + 1);
    strtol(text, &end, 10);
    show(atoi(end + 1));

    snprintf(text, sizeof text, "%s/note.%d", scratch, rank);
    FILE *file = fopen(text, "w");
    fprintf(file, "%d\n", seed + 11);
    fclose(file);
    file = fopen(text, "r");
    if (fscanf(file, "%d", &parsed) != 1) exit(4);
    fclose(file);
    unlink(text); /* stays */
    show(parsed);
}

static void add_twice(void *in, void *out, int *count, MPI_Datatype *type) {
    for (int i = 0; i < *count; i++) ((int *)out)[i] += ((int *)in)[i] + 2;
}

static void messages(void) {
    int mine = seed + rank, theirs = 0;
    if (rank == 0) MPI_Bcast(&mine, 1, MPI_INT, 0, MPI_COMM_WORLD);
    else MPI_Bcast(&theirs, 1, MPI_INT, 0, MPI_COMM_WORLD);
    show(theirs);

    long total = rank + seed;
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    show(total);

    struct pair both = {0, 0};
    if (rank == 0) both.second = seed + 12;
    MPI_Bcast(&both.first, 2, MPI_INT, 0, MPI_COMM_WORLD);
    show(both.second);

    int near = 0, far = rank ? 0 : seed + 13, lengths[2] = {1, 1};
    MPI_Aint places[2];
    MPI_Datatype scattered;
    MPI_Get_address(&near, &places[0]);
    MPI_Get_address(&far, &places[1]);
    MPI_Type_create_hindexed(2, lengths, places, MPI_INT, &scattered);
    MPI_Type_commit(&scattered);
    MPI_Bcast(MPI_BOTTOM, 1, scattered, 0, MPI_COMM_WORLD);
    show(far);

    char packet[32];
    int position = 0, packed = seed + 14 + rank, unpacked;
    MPI_Pack(&packed, 1, MPI_INT, packet, sizeof packet, &position, MPI_COMM_WORLD);
    MPI_Sendrecv_replace(packet, position, MPI_PACKED, (rank + 1) % ranks, 9, (rank + ranks - 1) % ranks, 9,
                         MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    position = 0;
    MPI_Unpack(packet, sizeof packet, &position, &unpacked, 1, MPI_INT, MPI_COMM_WORLD);
    show(unpacked);

    MPI_Op twice;
    int part = seed, combined;
    MPI_Op_create(add_twice, 1, &twice);
    MPI_Allreduce(&part, &combined, 1, MPI_INT, twice, MPI_COMM_WORLD);
    show(combined);

    MPI_Request requests[2];
    int early = seed + 15, late, index, flag = 0;
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Irecv(&late, 1, MPI_INT, MPI_ANY_SOURCE, 77, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(&early, 1, MPI_INT, (rank + 1) % ranks, 77, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
    while (!flag) MPI_Test(&requests[1 - index], &flag, MPI_STATUS_IGNORE);
    show(late);
}

/* Inheritance, as C writes it. */
struct shape {
    int (*sides)(struct shape *);
};
struct polygon {
    int (*sides)(struct shape *);
    int corners;
    double area;
};
struct disc {
    int (*sides)(struct shape *);
    short left, right;
};
struct base {
    int tag;
};
struct derived {
    struct base base;
    int extra;
    double mass;
};

static int polygon_sides(struct shape *shape) { return ((struct polygon *)shape)->corners; }

static void families(void) {
    struct polygon *polygon = malloc(sizeof *polygon);
    struct shape *shape = (struct shape *)polygon;
    polygon->sides = polygon_sides;
    polygon->corners = seed + 16;
    polygon->area = waste[5]; /* goes */
    ((struct disc *)shape)->right = 0; /* stays */
    show(shape->sides(shape));

    struct derived whole;
    struct base *base = (struct base *)&whole;
    whole.base.tag = seed + 17;
    whole.extra = seed + 18;
    whole.mass = waste[6]; /* goes */
    show(base->tag + ((struct derived *)base)->extra);
}

static void steps(void) {
    /* Rank 0 is one call ahead, so its first meets the others' second. */
    short early = seed + 19, middle = 0, late = 0, none = 0, leads = 0;
    if (rank == 0) leads = 1;
    if (leads) MPI_Scan(&early, &late, 1, MPI_SHORT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Scan(&none, &middle, 1, MPI_SHORT, MPI_SUM, MPI_COMM_WORLD);
    if (!leads) MPI_Scan(&none, &late, 1, MPI_SHORT, MPI_SUM, MPI_COMM_WORLD);
    show(middle);

    /* All ranks go through this loop alike, so its two sums never meet. */
    double energy, load = seed, sum;
    for (int step = 0; step < seed; step++) {
        energy = waste[step] * 2; /* goes */
        MPI_Allreduce(MPI_IN_PLACE, &energy, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        MPI_Allreduce(&load, &sum, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        show(sum);
    }
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int option; (option = getopt(argc, argv, "s:d:")) != -1;) {
        if (option == 's') seed = atoi(optarg);
        else scratch = optarg;
    }
    pointers();
    control();
    macros();
    library();
    messages();
    families();
    steps();
    MPI_Finalize();
}
