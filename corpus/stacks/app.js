// Spends most of its time in one recursive function.
function fib(n) {
  return n < 2 ? n : fib(n - 1) + fib(n - 2);
}
fib(Number(process.argv[2] ?? 33));
