// A native program whose work and allocations are known. Run it as `shop cpu ROUNDS` or `shop heap`.
#include <cstdlib>
#include <cstring>

#define KEPT __attribute__((noinline))

static volatile long result;
static void *volatile last;

KEPT void read_side(long n) { for (long i = 0; i < 3 * n; i++) result = result + i; }
KEPT void write_side(long n) { for (long i = 0; i < n; i++) result = result + i; }
KEPT long fib(long n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
KEPT void pong(int n);
KEPT void ping(int n) { write_side(20); if (n) pong(n - 1); }
KEPT void pong(int n) { read_side(20); if (n) ping(n - 1); }

namespace store {
template <class Key> struct Cache {
    KEPT void grow(int entries) { while (entries--) last = new char[1024]; }
};
} // namespace store

static inline __attribute__((always_inline)) void inlined_alloc() { last = malloc(2048); }
KEPT void via_inline() { for (int i = 0; i < 1000; i++) inlined_alloc(); }
KEPT void leak_large() { for (int i = 0; i < 8; i++) last = malloc(1 << 20); }
KEPT void churn() { for (int i = 0; i < 5000; i++) free(last = malloc(4096)); }

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "cpu") == 0) {
        for (long round = atol(argv[2]); round > 0; round--) {
            read_side(2000);
            write_side(2000);
            result = fib(12);
            ping(6);
        }
        return 0;
    }
    store::Cache<int>().grow(3000);
    via_inline();
    leak_large();
    churn();
}
