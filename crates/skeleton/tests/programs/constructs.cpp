// Each function sends messages whose tags come by paths that a slicer could miss.
// Usage: constructs SEED
#include <mpi.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <numeric>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

static int seed;
static double waste[64];

static void show(int tag) { MPI_Send(nullptr, 0, MPI_INT, MPI_PROC_NULL, tag, MPI_COMM_WORLD); }

struct Counted {
    static int alive;
    Counted() { alive += 1; }
    Counted(const Counted &) { alive += 10; }
    ~Counted() { alive += 100; }
};
int Counted::alive = 0;

struct Holder {
    Counted member;
    int base = seed + 1, derived = base * 2;
};

struct Guard {
    int tag;
    explicit Guard(int tag = 5) : tag(tag) {}
    ~Guard() { show(tag); }
};

struct Shape {
    virtual ~Shape() = default;
    virtual int sides() const = 0;
};
struct Polygon : Shape {
    Polygon(int sides) : sides_(sides) {}
    ~Polygon() { show(sides_ + 1); }
    int sides() const override { return sides_; }
    int sides_;
};
struct Inherited : Polygon {
    using Polygon::Polygon;
};
template <int N> struct Fixed : Shape {
    int extra = 0;
    int sides() const override { return N + extra; }
};

template <class T> struct Announcer {
    T value;
    Announcer() { value = seed + 20; }
    ~Announcer() { show(value); }
};

struct View {
    std::vector<int> values;
    int *first;
    View() : values(4), first(values.data()) {}
};
static View make_view() {
    View view;
    return view;
}

static void objects() {
    {
        Holder holder, copy = holder;
        show(copy.derived);
    }
    show(Counted::alive);
    {
        Guard plain, changed(1);
        changed.tag = seed + 2;
        if (seed % 2) return;
        waste[0] = 1; // goes
    }
    std::vector<std::unique_ptr<Shape>> shapes;
    shapes.push_back(std::make_unique<Polygon>(seed + 3));
    shapes.emplace_back(new Inherited(seed + 4));
    auto fixed = std::make_unique<Fixed<3>>();
    fixed->extra = seed;
    shapes.push_back(std::move(fixed));
    for (const auto &shape : shapes) show(shape->sides());
    Shape *raw = new Polygon(seed + 30);
    delete raw;
    struct Wrapper {
        Announcer<int> announcer;
    } wrapper;
    View view = make_view();
    view.values[0] = seed + 5;
    show(*view.first);
}

static void bump(int &n, int by = seed) { n += by; }
static int &larger(int &a, int &b) { return a > b ? a : b; }
template <class T> static T twice(T value) {
    T result = value + value;
    return result;
}
template <class F> static void repeat(int times, F &&action) {
    for (int i = 0; i < times; i++) action(i);
}
static constexpr int square(int n) {
    int result = n * n;
    return result;
}

struct Cell {
    int owner;
    double density;
    bool operator<(const Cell &other) const { return owner > other.owner; }
    Cell &operator+=(int n) {
        owner += n;
        return *this;
    }
};

static void calls() {
    int a = 1, b = 2;
    bump(a);
    larger(a, b) += 7;
    show(a * 50 + b);
    show(twice(seed) + twice(std::string(seed, 'x')).size());
    waste[1] = twice(1.5); // goes
    int total = 0, table[square(2)] = {seed};
    repeat(seed, [&](int i) {
        total += i;
        waste[i % 64] = std::sqrt(i); // goes
    });
    show(total + table[0]);
    auto counter = [n = seed + 6]() mutable { return n++; };
    counter();
    show(counter());
    std::function<int(int)> scale = [=](int n) { return n * total; };
    show(scale(2));
    auto entry = [&](int i) -> int & { return table[i]; };
    entry(1) = seed + 7;
    show(table[1]);
    auto generic = [](auto n) { return n + seed; };
    show(generic(3));
    void (*pointer)(int &, int) = bump;
    pointer(b, 4);
    show(b);
    Cell cell{seed, 0.5};
    (cell += 1) += 2;
    auto [owner, density] = cell;
    show(owner);
    int Cell::*field = &Cell::owner;
    cell.*field += 9;
    show(cell.owner);
}

static void containers() {
    std::vector<double> field(seed + 1000, 1.0);
    for (double &value : field) value = std::exp(value); // goes
    std::fill(field.begin(), field.end(), 2.0); // goes
    show(field.size());

    std::vector<int> numbers(5), other;
    std::iota(numbers.begin(), numbers.end(), seed);
    int *third = &numbers[2];
    other.swap(numbers);
    other[2] += 3;
    show(*third + std::accumulate(other.begin(), other.end(), 0));
    std::copy_if(other.begin(), other.end(), std::back_inserter(numbers), [](int n) { return n % 2; });
    numbers.erase(numbers.begin());
    show(numbers.size() + numbers.back());

    std::vector<Cell> cells;
    for (int i = 0; i < 4; i++) cells.push_back({(i * seed) % 5, 0.0});
    std::sort(cells.begin(), cells.end());
    show(cells.front().owner);

    std::vector<std::vector<int>> rows(3);
    rows[seed % 3].resize(seed);
    show(rows[0].size() + 2 * rows[1].size());

    std::map<int, std::vector<int>> lists;
    for (int i = 0; i < seed; i++) lists[i % 3].push_back(i);
    for (auto it = lists.begin(); it != lists.end(); ++it) show(it->first + it->second.size());
    for (const auto &[key, list] : lists) show(key + list.back());
    std::set<int> unique{seed, 4, 4};
    show(unique.size());
    std::vector<bool> marks(10);
    marks[seed % 10] = true;
    show(std::find(marks.begin(), marks.end(), true) - marks.begin());

    int low, high;
    std::tie(low, high) = std::make_pair(seed, seed + 8);
    show(high);
    std::stringstream stream;
    stream << seed + 9 << ' ' << 2;
    stream >> low;
    std::cout << low << std::endl; // goes
    show(low);
}

static void check(int n) {
    if (n % 2) throw std::runtime_error(std::string(n, '!'));
}

static void exceptions() {
    int stage = 1;
    try {
        check(seed);
        stage = 2;
        std::vector<int>(3).at(seed);
        stage = 3;
    } catch (const std::runtime_error &error) {
        stage += 10 * std::string(error.what()).size();
    } catch (...) {
        stage += 500;
    }
    show(stage);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    seed = std::stoi(argv[1]);
    objects();
    calls();
    containers();
    exceptions();
    MPI_Finalize();
}
